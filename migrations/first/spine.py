"""Assertions, and the entities, edges and links that follow from them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import READ, WRITE, protect
from migrations.columns import IS_CURRENT, KEY, MOMENT, NEVER, tenant_id


def create() -> None:
    op.create_table(
        "assertions",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("type", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.Column("source_id", KEY, nullable=False),
        sa.Column("fingerprint", KEY, nullable=False),
        sa.Column("observed_at", MOMENT, nullable=False),
        sa.Column("placeholder", sa.Boolean(), nullable=False),
        sa.Column("fields", JSONB, nullable=False),
        sa.Column("notes", JSONB),
        sa.Column("flags", JSONB),
        sa.Column("document", JSONB),
        sa.Column("private_to", KEY),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id", "connector_id", "expired_at"),
    )
    op.create_index("assertions_by_connector", "assertions", ["tenant_id", "connector_id"])
    protect("assertions", api=READ, pipeline=WRITE)

    op.create_table(
        "entities",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("changed_fields", JSONB),
        sa.Column("type", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.Column("source_id", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sort_name", KEY, nullable=False),
        sa.Column("natural_key", KEY),
        sa.Column("placeholder", sa.Boolean(), nullable=False),
        sa.Column("fields", JSONB, nullable=False),
        sa.Column("notes", JSONB),
        sa.Column("flags", JSONB),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("removed_at", MOMENT),
        sa.Column("merged_into", KEY),
        sa.Column("private_to", KEY),
        sa.Column("arr", sa.Double(), _of_accounts("(fields #>> '{arr,amount}')::float8")),
        sa.Column("health_score", sa.Double(), _of_accounts("(fields ->> 'health_score')::float8")),
        sa.Column("renewal_date", KEY, _of_accounts("fields ->> 'renewal_date'")),
        sa.Column(
            "owner",
            KEY,
            _of_accounts("""left(lower((fields ->> 'owner') COLLATE "und-x-icu"), 200)"""),
        ),
        sa.Column("undone", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id", "expired_at"),
    )
    op.create_index(
        "entities_by_name",
        "entities",
        ["tenant_id", "type", "sort_name", "id"],
        postgresql_where=IS_CURRENT,
    )
    op.create_index(
        "entities_by_change",
        "entities",
        ["tenant_id", "type", "valid_at", "id"],
        postgresql_where=IS_CURRENT,
    )
    op.create_index(
        "entities_by_natural_key",
        "entities",
        ["tenant_id", "natural_key"],
        postgresql_where=sa.text(f"{IS_CURRENT} AND natural_key IS NOT NULL"),
    )
    op.create_index(
        "entities_by_source_id", "entities", ["tenant_id", "source_id"], postgresql_where=IS_CURRENT
    )
    op.create_index("entities_by_sync", "entities", ["tenant_id", "sync_id"])
    op.create_index(
        "entities_by_survivor",
        "entities",
        ["tenant_id", "merged_into"],
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    for name in ("arr", "health_score", "renewal_date", "owner"):
        op.create_index(
            f"accounts_by_{name}",
            "entities",
            ["tenant_id", name, "id"],
            postgresql_where=sa.text(f"{IS_CURRENT} AND {name} IS NOT NULL"),
        )
    protect("entities", api=READ, pipeline=WRITE)

    op.create_table(
        "edges",
        tenant_id(),
        sa.Column("source_id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("target_id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("properties", JSONB, nullable=False),
        sa.Column("undone", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint(
            "tenant_id", "source_id", "type", "target_id", "connector_id", "expired_at"
        ),
    )
    op.create_index("edges_by_connector", "edges", ["tenant_id", "connector_id"])
    op.create_index("edges_by_target", "edges", ["tenant_id", "target_id"])
    op.create_index(
        "edges_to_accounts",
        "edges",
        ["tenant_id"],
        postgresql_where=sa.text("type = 'HOLDS_DATA_OF'"),
    )
    protect("edges", api=READ, pipeline=WRITE)

    op.create_table(
        "links",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("field", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("awaits", KEY),
        sa.Column("target_id", KEY),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id", "field", "expired_at"),
    )
    op.create_index(
        "links_by_target",
        "links",
        ["tenant_id", "target_id"],
        postgresql_where=sa.text("target_id IS NOT NULL"),
    )
    op.create_index(
        "links_waiting",
        "links",
        ["tenant_id", "awaits"],
        postgresql_where=sa.text(f"{IS_CURRENT} AND awaits IS NOT NULL"),
    )
    protect("links", api=READ, pipeline=WRITE)


def _of_accounts(value: str) -> sa.Computed:
    return sa.Computed(f"CASE WHEN type = 'account' THEN {value} END", persisted=True)
