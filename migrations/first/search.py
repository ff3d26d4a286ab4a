"""The indexes of names and of prose. Adds pgvector, where that is allowed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import BIT, JSONB, TSVECTOR

from migrations.access import ALL, APPEND, READ, TENANT, grant, open_to_owner, protect
from migrations.columns import KEY, belongs_to, tenant_id


def create() -> None:
    op.create_table(
        "search_entries",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("private_to", KEY),
        sa.Column("name_length", sa.Integer(), nullable=False),
        sa.Column("fingerprint", KEY, nullable=False),
        sa.Column("terms", TSVECTOR, nullable=False),
        sa.Column("aliases", JSONB),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("search_entries_by_term", "search_entries", ["terms"], postgresql_using="gin")
    protect("search_entries", pipeline=ALL)
    open_to_owner("search_entries")
    _create_own_view("search_entries")

    op.create_table(
        "search_words",
        tenant_id(),
        sa.Column("ending", KEY, nullable=False),
        sa.Column("word", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("private_to", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "ending", "word", "type", "private_to"),
    )
    protect("search_words", api=READ, pipeline=APPEND)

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
        belongs_to("documents", "document_id", ondelete="CASCADE"),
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
    open_to_owner("search_excerpts")
    _create_own_view("search_excerpts")
    op.execute(
        "DO $$ BEGIN CREATE EXTENSION IF NOT EXISTS vector;"
        " EXCEPTION WHEN OTHERS THEN RAISE NOTICE 'no pgvector: %', SQLERRM; END $$"
    )


def _create_own_view(table: str) -> None:
    """Through a view, `@@` can use its index."""
    # Unlike `=`, this comparison cannot tempt the planner to read all of a tenant by primary key.
    op.execute(
        f"CREATE VIEW own_{table} AS"
        f" SELECT * FROM {table} WHERE tenant_id IS NOT DISTINCT FROM {TENANT}"
    )
    grant(f"own_{table}", api=READ)
