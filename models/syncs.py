"""Syncs: their payloads, checkpoints and rejected records."""

from sqlalchemy import ARRAY, Column, Index, Integer, LargeBinary, Text, text

from models.base import NOW, Json, Key, Moment, belongs_to, required, tenant_table

syncs = tenant_table(
    "syncs",
    Column("id", Key, primary_key=True),
    required("connector_id", Key),
    required("external_id", Text),
    required("importer", Text),
    required("mode", Text),
    required("content_hash", Text),
    required("scanned_at", Moment),
    required("submitted_at", Moment, server_default=NOW),
    required("submitted_by", Text),
    required("trace_id", Text),
    Column("origin_id", Key),  # the sync that it undoes or replays
    required("status", Text),
    Column("applied_at", Moment),
    Column("written_at", Moment),  # the same, or later if its removals were approved
    Column("evaluated_at", Moment),
    Column("scope", Json),  # where its scan was complete
    Column("peak_count", Integer),  # of the connector's entities; cleared when people accept a fall
    Column("payload_expired_at", Moment),
    Column("superseded_by", Key),
    Column("rolled_back_by", Key),
    required("violations", Json, server_default="[]"),
    Column("finished_at", Moment),
    Column("failed_stage", Text),
    Column("last_error", Text),
    Column("error_code", Text),
    required("metrics", Json, server_default="{}"),
    required("report", Json, server_default="{}"),
    Index("syncs_by_time", "tenant_id", "submitted_at", "id"),
    Index("syncs_by_connector", "tenant_id", "connector_id", "submitted_at", "id"),
    Index("syncs_by_scan", "tenant_id", "connector_id", "scanned_at"),
    Index("syncs_unfinished", "tenant_id", postgresql_where=text("finished_at IS NULL")),
    Index(
        "syncs_good",
        "tenant_id",
        "connector_id",
        "scanned_at",
        postgresql_where=text(
            "status = 'COMPLETED' AND content_hash <> '' AND rolled_back_by IS NULL"
        ),
    ),
    Index("syncs_by_write", "tenant_id", "written_at"),
)

sync_parts = tenant_table(
    "sync_parts",
    Column("sync_id", Key, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    required("name", Text),
    required("content", LargeBinary),  # zlib
    required("hints", Json),
    belongs_to("syncs", "sync_id"),
)

sync_stages = tenant_table(
    "sync_stages",
    Column("sync_id", Key, primary_key=True),
    Column("stage", Text, primary_key=True),
    required("attempts", Integer),
    required("started_at", Moment),
    Column("finished_at", Moment),
    belongs_to("syncs", "sync_id"),
)

quarantine = tenant_table(
    "quarantine",
    Column("id", Key, primary_key=True),
    required("connector_id", Key),
    required("sync_id", Key),
    required("trace_id", Text),
    required("status", Text),
    required("quarantined_at", Moment),
    required("type", Key),
    required("source_system", Key),
    Column("source_id", Text),
    required("entity_id", Key),
    Column("origin", Text),
    Column("line", Integer),
    required("stage", Text),
    required("reason", Text),
    required("message", Text),
    required("payload", Text),  # JSON, but it may hold what jsonb refuses
    Column("private_to", Key),
    Column("verdict", Json),  # of the language model, if that is what held it back
    Index("quarantine_by_time", "tenant_id", "quarantined_at", "id"),
    Index("quarantine_by_connector", "tenant_id", "connector_id", "status"),
)

# The entities whose findings and signals are out of date, a row for each write to the Spine.
pending_evaluations = tenant_table(
    "pending_evaluations",
    Column("changed_at", Moment, primary_key=True),
    Column("entity_ids", ARRAY(Text)),  # null for all
    Column("changed", Json),  # by type: the ids of those that have a new version
    Column("sync_id", Key),  # that changed them, if one did
)

# Every entity and edge that a sync spoke of, changed or not, for when an older scan arrives late.
sync_sightings = tenant_table(
    "sync_sightings",
    Column("sync_id", Key, primary_key=True),
    Column("keys", Text),  # separated by spaces; null once they have expired
    belongs_to("syncs", "sync_id"),
)
