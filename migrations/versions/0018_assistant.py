"""Create the tables of conversations, saved insights and drafts."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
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
    op.create_table(
        "conversation_turns",
        tenant_id(),
        sa.Column("conversation_id", KEY, nullable=False),
        sa.Column("position", sa.SmallInteger(), nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("key", KEY),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("answer", JSONB(), nullable=False),
        sa.Column("hidden", JSONB(), nullable=False),
        sa.Column("asked_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "conversation_id", "position"),
        sa.ForeignKeyConstraint(
            ["tenant_id", "conversation_id"],
            ["conversations.tenant_id", "conversations.id"],
            name="conversation_turns_conversations_fkey",
            ondelete="CASCADE",
        ),
    )
    op.create_table(
        "saved_insights",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("insight", JSONB(), nullable=False),
        sa.Column("hidden", JSONB(), nullable=False),
        sa.Column("saved_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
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
    by_key = ["tenant_id", "author_id", "key"]
    op.create_index("conversation_turns_by_key", "conversation_turns", by_key, unique=True)
    protect("conversation_turns", api=APPEND, pipeline=None)
    for table, time in (
        ("conversations", "updated_at"),
        ("saved_insights", "saved_at"),
        ("drafts", "updated_at"),
    ):
        op.create_index(f"{table}_by_author", table, ["tenant_id", "author_id", time])
        protect(table, api=ALL, pipeline=None)


def downgrade() -> None:
    for table in ("drafts", "saved_insights", "conversation_turns", "conversations"):
        op.drop_table(table)
