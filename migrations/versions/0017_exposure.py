"""Create the tables of data links and exposure."""

import sqlalchemy as sa
from alembic import op

from migrations.access import ALL, READ, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id

revision = "0017"
down_revision = "0016"

_DERIVED = (
    "data_links",
    "holder_sets",
    "holder_set_members",
    "reached_sets",
    "exposing_automations",
)
_INDEXES = (
    ("data_claims_by_source", "data_claims", "source"),
    ("data_links_by_resource", "data_links", "resource_id"),
    ("data_links_by_account", "data_links", "account_id"),
    ("data_links_by_basis", "data_links", "basis"),
    ("holder_set_members_by_resource", "holder_set_members", "resource_id"),
    ("reached_sets_by_entity", "reached_sets", "entity_id"),
    ("reached_sets_by_set", "reached_sets", "set_id"),
)


def upgrade() -> None:
    _create(
        "data_claims",
        sa.Column("origin", KEY, nullable=False),
        sa.Column("source", KEY),
        sa.Column("line", sa.Integer()),
        sa.Column("resource", sa.Text()),
        sa.Column("source_system", KEY),
        sa.Column("account", sa.Text()),
        sa.Column("tag", sa.Text()),
        sa.Column("stated_by", sa.Text(), nullable=False),
        sa.Column("stated_at", MOMENT, server_default=NOW, nullable=False),
    )
    _create(
        "data_links",
        sa.Column("resource_id", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("record_id", KEY, nullable=False),
        sa.Column("named", sa.Text(), nullable=False),
        sa.Column("origin", KEY, nullable=False),
        sa.Column("basis", KEY, nullable=False),
    )
    _create(
        "holder_sets",
        sa.Column("holds_everyone", sa.Boolean(), nullable=False),
        sa.Column("account_count", sa.Integer(), nullable=False),
        sa.Column("own_arr", sa.Double(), nullable=False),
        sa.Column("other_arr", sa.Double(), nullable=False),
    )
    op.create_table(
        "holder_set_members",
        tenant_id(),
        sa.Column("set_id", KEY, nullable=False),
        sa.Column("resource_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "set_id", "resource_id"),
    )
    _create(
        "reached_sets",
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("set_id", KEY, nullable=False),
    )
    _create(
        "exposing_automations",
        sa.Column("ownerless", sa.Boolean(), nullable=False),
        sa.Column("calls_model", sa.Boolean(), nullable=False),
        sa.Column("calls_outside", sa.Boolean(), nullable=False),
        sa.Column("platform_managed", sa.Boolean(), nullable=False),
    )
    for name, table, column in _INDEXES:
        op.create_index(name, table, ["tenant_id", column])
    to_accounts = sa.text("type = 'HOLDS_DATA_OF'")
    op.create_index("edges_to_accounts", "edges", ["tenant_id"], postgresql_where=to_accounts)
    protect("data_claims", ALL, READ)
    for table in _DERIVED:
        protect(table, READ, ALL)


def downgrade() -> None:
    op.drop_index("edges_to_accounts", "edges")
    for table in ("data_claims", *_DERIVED):
        op.drop_table(table)


def _create(table: str, *columns: sa.schema.SchemaItem) -> None:
    key = sa.PrimaryKeyConstraint("tenant_id", "id")
    op.create_table(table, tenant_id(), sa.Column("id", KEY, nullable=False), *columns, key)
