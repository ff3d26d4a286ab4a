"""Create the table of memories."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, WRITE, protect
from migrations.columns import IS_CURRENT, KEY, MOMENT, NEVER, tenant_id

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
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
        sa.Column("claim", JSONB()),
        sa.Column("reveals", JSONB(), nullable=False),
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


def downgrade() -> None:
    op.drop_table("memories")
