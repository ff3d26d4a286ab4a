"""Conversations, saved insights and drafts."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, protect
from migrations.columns import KEY, MOMENT, NOW, belongs_to, tenant_id


def create() -> None:
    op.create_table(
        "conversations",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("entity_id", KEY),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("updated_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "conversations_by_author", "conversations", ["tenant_id", "author_id", "updated_at"]
    )
    protect("conversations", api=ALL)

    op.create_table(
        "conversation_turns",
        tenant_id(),
        sa.Column("conversation_id", KEY, nullable=False),
        sa.Column("position", sa.SmallInteger(), nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("key", KEY),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("answer", JSONB, nullable=False),
        sa.Column("hidden", JSONB, nullable=False),
        sa.Column("asked_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "conversation_id", "position"),
        belongs_to("conversations", "conversation_id", ondelete="CASCADE"),
    )
    op.create_index(
        "conversation_turns_by_key",
        "conversation_turns",
        ["tenant_id", "author_id", "key"],
        unique=True,
    )
    protect("conversation_turns", api=APPEND)

    op.create_table(
        "saved_insights",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("insight", JSONB, nullable=False),
        sa.Column("hidden", JSONB, nullable=False),
        sa.Column("saved_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "saved_insights_by_author", "saved_insights", ["tenant_id", "author_id", "saved_at"]
    )
    protect("saved_insights", api=ALL)

    op.create_table(
        "drafts",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("entity_id", KEY),
        sa.Column("updated_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("drafts_by_author", "drafts", ["tenant_id", "author_id", "updated_at"])
    protect("drafts", api=ALL)
