"""Onboarding, saved views and the dashboards' rollups."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "onboardings",
        tenant_id(),
        sa.Column("signed_up", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("dismissed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("use_case", sa.Text()),
        sa.Column("industry", sa.Text()),
        sa.Column("size", sa.Text()),
        sa.Column("department", sa.Text()),
        sa.Column("goal", sa.Text()),
        sa.Column("sources", sa.ARRAY(sa.Text())),
        sa.PrimaryKeyConstraint("tenant_id"),
    )
    protect("onboardings", api=WRITE)

    op.create_table(
        "saved_views",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("author_id", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sort_name", KEY, nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("definition", JSONB, nullable=False),
        sa.Column("reveals", JSONB, nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("updated_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "saved_views_by_author", "saved_views", ["tenant_id", "author_id", "sort_name"], unique=True
    )
    protect("saved_views", api=ALL)

    op.create_table(
        "rollup_cells",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("rollup", KEY, nullable=False),
        sa.Column("private_to", KEY),
        sa.Column("label", KEY),
        sa.Column("key", KEY),
        sa.Column("unit", KEY),
        sa.Column("records", sa.Integer(), nullable=False),
        sa.Column("total", sa.Numeric(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("rollup_cells_by_rollup", "rollup_cells", ["tenant_id", "rollup"])
    protect("rollup_cells", api=READ, pipeline=ALL)

    op.create_table(
        "rollup_heads",
        tenant_id(),
        sa.Column("definitions", sa.Text(), nullable=False),
        sa.Column("counted_through", MOMENT),
        sa.Column("counted_at", MOMENT, nullable=False),
        sa.Column("rebuilt_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id"),
    )
    protect("rollup_heads", api=READ, pipeline=WRITE)
