"""Create the tables of documents, and the index of prose. Add pgvector, where that is allowed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import BIT, TSVECTOR

from migrations.access import ALL, APPEND, READ, TENANT, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id

revision = "0016"
down_revision = "0015"

_NO_CHANGES = "SELECT, INSERT, DELETE"


def upgrade() -> None:
    _create_documents()
    _create_parts()
    _create_excerpts()
    op.execute(
        "DO $$ BEGIN CREATE EXTENSION IF NOT EXISTS vector;"
        " EXCEPTION WHEN OTHERS THEN RAISE NOTICE 'no pgvector: %', SQLERRM; END $$"
    )


def _create_documents() -> None:
    op.create_table(
        "document_files",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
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
        sa.ForeignKeyConstraint(
            ["tenant_id", "file_id"], ["document_files.tenant_id", "document_files.id"]
        ),
    )
    op.create_index("documents_by_time", "documents", ["tenant_id", "created_at", "id"])
    op.create_index("documents_by_file", "documents", ["tenant_id", "file_id"])
    op.create_index("documents_by_title", "documents", ["tenant_id", "title_key"])
    protect("document_files", api=_NO_CHANGES, pipeline=READ)
    protect("documents", api=ALL, pipeline="SELECT, UPDATE (status, error)")


def _create_parts() -> None:
    op.create_table(
        "document_links",
        tenant_id(),
        sa.Column("document_id", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("hidden_with", KEY),
        sa.Column("linked_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "document_id", "entity_id"),
        _of_document(),
    )
    op.create_index("document_links_by_entity", "document_links", ["tenant_id", "entity_id"])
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
        _of_document(),
    )
    op.create_index(
        "passages_in_order", "passages", ["tenant_id", "document_id", "position"], unique=True
    )
    protect("document_links", api=_NO_CHANGES, pipeline=READ)
    protect("passages", api=READ, pipeline=APPEND)


def _create_excerpts() -> None:
    op.create_table(
        "search_excerpts",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("subject_id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("field", KEY, nullable=False),
        sa.Column("private_to", KEY),
        sa.Column("document_id", KEY),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("terms", TSVECTOR, nullable=False),
        sa.Column("model", KEY, server_default="", nullable=False),
        sa.Column("vector", sa.ARRAY(sa.REAL())),
        sa.Column("signature", BIT(varying=True)),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        _of_document(),
    )
    op.create_index("search_excerpts_by_term", "search_excerpts", ["terms"], postgresql_using="gin")
    op.create_index("search_excerpts_by_subject", "search_excerpts", ["tenant_id", "subject_id"])
    op.create_index("search_excerpts_by_document", "search_excerpts", ["tenant_id", "document_id"])
    op.create_index(
        "search_excerpts_by_model",
        "search_excerpts",
        ["tenant_id", "model", "type"],
        postgresql_include=["id", "field", "private_to", "document_id", "signature"],
    )
    protect("search_excerpts", api=READ, pipeline=ALL)
    # As for `own_search_entries`: through a view, `@@` can use its index.
    op.execute(
        "CREATE POLICY every_tenant ON search_excerpts FOR SELECT TO CURRENT_USER USING (true)"
    )
    op.execute(
        "CREATE VIEW own_search_excerpts AS"
        f" SELECT * FROM search_excerpts WHERE tenant_id IS NOT DISTINCT FROM {TENANT}"
    )
    op.execute("GRANT SELECT ON own_search_excerpts TO spine_api")


def _of_document() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["tenant_id", "document_id"], ["documents.tenant_id", "documents.id"], ondelete="CASCADE"
    )


def downgrade() -> None:
    op.execute("DROP VIEW own_search_excerpts")
    for table in ("search_excerpts", "passages", "document_links", "documents", "document_files"):
        op.drop_table(table)
