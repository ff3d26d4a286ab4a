"""Documents and memories."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, READ, WRITE, protect
from migrations.columns import IS_CURRENT, KEY, MOMENT, NEVER, NOW, belongs_to, tenant_id


def create() -> None:
    op.create_table(
        "document_files",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("document_files", api=f"{APPEND}, DELETE", pipeline=READ)

    op.create_table(
        "documents",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("title_key", KEY, nullable=False),
        sa.Column("file_id", KEY, nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("added_by", KEY, nullable=False),
        sa.Column("private_to", KEY),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        belongs_to("document_files", "file_id"),
    )
    op.create_index("documents_by_time", "documents", ["tenant_id", "created_at", "id"])
    op.create_index("documents_by_file", "documents", ["tenant_id", "file_id"])
    op.create_index("documents_by_title", "documents", ["tenant_id", "title_key"])
    protect("documents", api=ALL, pipeline=f"{READ}, UPDATE (status, error)")

    op.create_table(
        "document_links",
        tenant_id(),
        sa.Column("document_id", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("hidden_with", KEY),
        sa.Column("linked_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "document_id", "entity_id"),
        belongs_to("documents", "document_id", ondelete="CASCADE"),
    )
    op.create_index("document_links_by_entity", "document_links", ["tenant_id", "entity_id"])
    protect("document_links", api=f"{APPEND}, DELETE", pipeline=READ)

    op.create_table(
        "passages",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("document_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("heading", sa.Text()),
        sa.Column("page", sa.Integer()),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        belongs_to("documents", "document_id", ondelete="CASCADE"),
    )
    op.create_index(
        "passages_in_order", "passages", ["tenant_id", "document_id", "position"], unique=True
    )
    protect("passages", api=READ, pipeline=APPEND)

    op.create_table(
        "memories",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("entity_id", KEY),
        sa.Column("source_id", KEY),
        sa.Column("claim", JSONB),
        sa.Column("reveals", JSONB, nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("request_id", KEY),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("stated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id", "expired_at"),
    )
    op.create_index(
        "memories_by_time",
        "memories",
        ["tenant_id", "created_at", "id"],
        postgresql_where=IS_CURRENT,
    )
    op.create_index("memories_by_entity", "memories", ["tenant_id", "entity_id"])
    op.create_index(
        "memories_with_shared_claims",
        "memories",
        ["tenant_id"],
        postgresql_where=sa.text(f"{IS_CURRENT} AND shared AND claim IS NOT NULL"),
    )
    protect("memories", api=ALL, pipeline=WRITE)
