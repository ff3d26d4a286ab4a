"""The Spine. Only the pipeline writes these tables, in bulk, so they have no foreign keys."""

from sqlalchemy import Boolean, Column, Computed, Double, Index, Integer, Text, false, text

from models.base import IS_CURRENT, Json, Key, Moment, required, tenant_table, version_columns

ACCOUNT_COLUMNS = ("arr", "health_score", "renewal_date", "owner")
UNICODE = "und-x-icu"  # under the locale C, `lower` knows only A to Z


def _of_accounts(value: str) -> Computed:
    return Computed(f"CASE WHEN type = 'account' THEN {value} END", persisted=True)


# What one connector says of one entity.
assertions = tenant_table(
    "assertions",
    Column("entity_id", Key, primary_key=True),
    Column("connector_id", Key, primary_key=True),
    *version_columns(),
    required("type", Key),
    required("source_system", Key),
    required("source_id", Key),
    required("fingerprint", Key),
    required("observed_at", Moment),
    required("placeholder", Boolean),
    required("fields", Json),
    Column("notes", Json),
    Column("flags", Json),
    Column("document", Json),
    Column("private_to", Key),  # the member whose personal record it is
    Index("assertions_by_connector", "tenant_id", "connector_id"),
)

# Computed from the assertions. Each version is also the event that made it; a removal is one too.
entities = tenant_table(
    "entities",
    Column("id", Key, primary_key=True),
    *version_columns(),
    required("version", Integer),
    required("change", Text),
    Column("changed_fields", Json),
    required("type", Key),
    required("source_system", Key),
    required("source_id", Key),
    required("name", Text),
    required("sort_name", Key),
    Column("natural_key", Key),
    required("placeholder", Boolean),
    required("fields", Json),
    Column("notes", Json),
    Column("flags", Json),
    required("created_at", Moment),
    Column("removed_at", Moment),
    Column("merged_into", Key),  # the survivor, which is never itself merged into another
    Column("private_to", Key),
    # Row-level security keeps JSON operators from using an index, so these are columns as well.
    Column("arr", Double, _of_accounts("(fields #>> '{arr,amount}')::float8")),
    Column("health_score", Double, _of_accounts("(fields ->> 'health_score')::float8")),
    Column("renewal_date", Key, _of_accounts("fields ->> 'renewal_date'")),
    Column(
        "owner",
        Key,
        _of_accounts(f"""left(lower((fields ->> 'owner') COLLATE "{UNICODE}"), 200)"""),
    ),
    required("undone", Boolean, server_default=false()),  # by a rollback: it was never true
    Index("entities_by_name", "tenant_id", "type", "sort_name", "id", postgresql_where=IS_CURRENT),
    Index("entities_by_change", "tenant_id", "type", "valid_at", "id", postgresql_where=IS_CURRENT),
    Index("entities_by_source_id", "tenant_id", "source_id", postgresql_where=IS_CURRENT),
    Index(
        "entities_by_natural_key",
        "tenant_id",
        "natural_key",
        postgresql_where=text(f"{IS_CURRENT} AND natural_key IS NOT NULL"),
    ),
    Index("entities_by_sync", "tenant_id", "sync_id"),
    Index(
        "entities_by_survivor",
        "tenant_id",
        "merged_into",
        postgresql_where=text("merged_into IS NOT NULL"),
    ),
    *(
        Index(
            f"accounts_by_{name}",
            "tenant_id",
            name,
            "id",
            postgresql_where=text(f"{IS_CURRENT} AND {name} IS NOT NULL"),
        )
        for name in ACCOUNT_COLUMNS
    ),
)

# An edge of the access graph, as one connector asserts it. Either end may not exist yet.
edges = tenant_table(
    "edges",
    Column("source_id", Key, primary_key=True),
    Column("type", Key, primary_key=True),
    Column("target_id", Key, primary_key=True),
    Column("connector_id", Key, primary_key=True),
    *version_columns(),
    required("properties", Json),
    required("undone", Boolean, server_default=false()),
    Index("edges_by_target", "tenant_id", "target_id"),
    Index("edges_by_connector", "tenant_id", "connector_id"),
    Index("edges_to_accounts", "tenant_id", postgresql_where=text("type = 'HOLDS_DATA_OF'")),
)

# A record's mention of another, and the entity that it leads to.
links = tenant_table(
    "links",
    Column("entity_id", Key, primary_key=True),
    Column("field", Key, primary_key=True),
    *version_columns(),
    Column("awaits", Key),  # with no target: the name that an entity could come to have
    Column("target_id", Key),
    Index(
        "links_waiting",
        "tenant_id",
        "awaits",
        postgresql_where=text(f"{IS_CURRENT} AND awaits IS NOT NULL"),
    ),
    Index(
        "links_by_target", "tenant_id", "target_id", postgresql_where=text("target_id IS NOT NULL")
    ),
)

paths = tenant_table(
    "paths",
    Column("id", Key, primary_key=True),
    *version_columns(),
    required("workload_id", Key),
    required("identity_id", Key),
    required("resource_id", Key),
    required("lineage_id", Key),
    required("composition_hash", Key),
    required("actions", Json),
    required("conditional", Boolean),
    required("grants", Json),
    required("effective_from", Moment),
    required("builder_version", Integer),
    Index("paths_by_workload", "tenant_id", "workload_id"),
    Index("paths_by_identity", "tenant_id", "identity_id"),
    Index("paths_by_resource", "tenant_id", "resource_id"),
)

chains = tenant_table(
    "chains",
    Column("id", Key, primary_key=True),
    *version_columns(),
    required("workload_id", Key),
    required("fingerprint", Key),
    required("members", Json),
    required("builder_version", Integer),
    Index("chains_by_workload", "tenant_id", "workload_id"),
)

# Logged uses of authority: append-only, once each.
executions = tenant_table(
    "executions",
    Column("id", Key, primary_key=True),
    required("source_system", Key),
    required("source_id", Key),
    required("actor_id", Key),
    Column("resource_id", Key),
    Column("target", Text),
    required("action", Text),
    required("outcome", Text),
    required("occurred_at", Moment),
    required("recorded_at", Moment),
    required("sync_id", Key),
    Index("executions_by_actor", "tenant_id", "actor_id", "occurred_at"),
)

# The periods that usage logs span. Outside them, no use is no evidence.
coverage = tenant_table(
    "coverage",
    Column("actor_id", Key, primary_key=True),  # empty for all of the system's identities
    Column("source_system", Key, primary_key=True),
    Column("detailed", Boolean, primary_key=True),
    Column("starts_at", Moment, primary_key=True),
    Column("ends_at", Moment, primary_key=True),
    required("recorded_at", Moment),
    required("sync_id", Key),
)
