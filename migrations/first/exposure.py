"""Data links and exposure."""

import sqlalchemy as sa
from alembic import op

from migrations.access import ALL, READ, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "data_claims",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("origin", KEY, nullable=False),
        sa.Column("source", KEY),
        sa.Column("line", sa.Integer()),
        sa.Column("resource", sa.Text()),
        sa.Column("source_system", KEY),
        sa.Column("account", sa.Text()),
        sa.Column("tag", sa.Text()),
        sa.Column("stated_by", sa.Text(), nullable=False),
        sa.Column("stated_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("data_claims_by_source", "data_claims", ["tenant_id", "source"])
    protect("data_claims", api=ALL, pipeline=READ)

    op.create_table(
        "data_links",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("resource_id", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("record_id", KEY, nullable=False),
        sa.Column("named", sa.Text(), nullable=False),
        sa.Column("origin", KEY, nullable=False),
        sa.Column("basis", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("data_links_by_resource", "data_links", ["tenant_id", "resource_id"])
    op.create_index("data_links_by_account", "data_links", ["tenant_id", "account_id"])
    op.create_index("data_links_by_basis", "data_links", ["tenant_id", "basis"])
    protect("data_links", api=READ, pipeline=ALL)

    op.create_table(
        "holder_sets",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("holds_everyone", sa.Boolean(), nullable=False),
        sa.Column("account_count", sa.Integer(), nullable=False),
        sa.Column("own_arr", sa.Double(), nullable=False),
        sa.Column("other_arr", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("holder_sets", api=READ, pipeline=ALL)

    op.create_table(
        "holder_set_members",
        tenant_id(),
        sa.Column("set_id", KEY, nullable=False),
        sa.Column("resource_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "set_id", "resource_id"),
    )
    op.create_index(
        "holder_set_members_by_resource", "holder_set_members", ["tenant_id", "resource_id"]
    )
    protect("holder_set_members", api=READ, pipeline=ALL)

    op.create_table(
        "reached_sets",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("set_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("reached_sets_by_entity", "reached_sets", ["tenant_id", "entity_id"])
    op.create_index("reached_sets_by_set", "reached_sets", ["tenant_id", "set_id"])
    protect("reached_sets", api=READ, pipeline=ALL)

    op.create_table(
        "exposing_automations",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("ownerless", sa.Boolean(), nullable=False),
        sa.Column("calls_model", sa.Boolean(), nullable=False),
        sa.Column("calls_outside", sa.Boolean(), nullable=False),
        sa.Column("platform_managed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("exposing_automations", api=READ, pipeline=ALL)
