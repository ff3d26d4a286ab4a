"""Syncs, their payloads and what they leave to do."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, belongs_to, tenant_id

IS_GOOD = "status = 'COMPLETED' AND content_hash <> '' AND rolled_back_by IS NULL"
RESET_BY_API = "status, finished_at, failed_stage, last_error, error_code, trace_id"


def create() -> None:
    op.create_table(
        "syncs",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("importer", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("scanned_at", MOMENT, nullable=False),
        sa.Column("submitted_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("submitted_by", sa.Text(), nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=False),
        sa.Column("origin_id", KEY),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("applied_at", MOMENT),
        sa.Column("written_at", MOMENT),
        sa.Column("evaluated_at", MOMENT),
        sa.Column("scope", JSONB),
        sa.Column("peak_count", sa.Integer()),
        sa.Column("payload_expired_at", MOMENT),
        sa.Column("superseded_by", KEY),
        sa.Column("rolled_back_by", KEY),
        sa.Column("violations", JSONB, server_default="[]", nullable=False),
        sa.Column("finished_at", MOMENT),
        sa.Column("failed_stage", sa.Text()),
        sa.Column("last_error", sa.Text()),
        sa.Column("error_code", sa.Text()),
        sa.Column("metrics", JSONB, server_default="{}", nullable=False),
        sa.Column("report", JSONB, server_default="{}", nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "syncs_by_connector", "syncs", ["tenant_id", "connector_id", "submitted_at", "id"]
    )
    op.create_index("syncs_by_scan", "syncs", ["tenant_id", "connector_id", "scanned_at"])
    op.create_index("syncs_by_time", "syncs", ["tenant_id", "submitted_at", "id"])
    op.create_index("syncs_by_write", "syncs", ["tenant_id", "written_at"])
    op.create_index(
        "syncs_unfinished", "syncs", ["tenant_id"], postgresql_where=sa.text("finished_at IS NULL")
    )
    op.create_index(
        "syncs_good",
        "syncs",
        ["tenant_id", "connector_id", "scanned_at"],
        postgresql_where=sa.text(IS_GOOD),
    )
    protect("syncs", api=f"{APPEND}, UPDATE ({RESET_BY_API})", pipeline=WRITE)

    op.create_table(
        "sync_parts",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("hints", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id", "position"),
        belongs_to("syncs", "sync_id"),
    )
    protect("sync_parts", api=APPEND, pipeline=f"{APPEND}, DELETE")

    op.create_table(
        "sync_sightings",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("keys", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id"),
        belongs_to("syncs", "sync_id"),
    )
    protect("sync_sightings", api=READ, pipeline=WRITE)

    op.create_table(
        "sync_stages",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("finished_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id", "stage"),
        belongs_to("syncs", "sync_id"),
    )
    protect("sync_stages", api=READ, pipeline=ALL)

    op.create_table(
        "sync_expectations",
        tenant_id(),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("interval_minutes", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "connector_id"),
    )
    protect("sync_expectations", api=ALL, pipeline=READ)

    op.create_table(
        "quarantine",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("quarantined_at", MOMENT, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.Column("source_id", sa.Text()),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("origin", sa.Text()),
        sa.Column("line", sa.Integer()),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("private_to", KEY),
        sa.Column("verdict", JSONB),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "quarantine_by_connector", "quarantine", ["tenant_id", "connector_id", "status"]
    )
    op.create_index("quarantine_by_time", "quarantine", ["tenant_id", "quarantined_at", "id"])
    protect("quarantine", api=f"{READ}, UPDATE (status)", pipeline=WRITE)

    op.create_table(
        "pending_evaluations",
        tenant_id(),
        sa.Column("changed_at", MOMENT, nullable=False),
        sa.Column("entity_ids", sa.ARRAY(sa.Text())),
        sa.Column("changed", JSONB),
        sa.Column("sync_id", KEY),
        sa.PrimaryKeyConstraint("tenant_id", "changed_at"),
    )
    # The API reads enough for a dashboard to say whether changes are waiting to be counted.
    protect(
        "pending_evaluations", api="INSERT, SELECT (tenant_id, changed_at, changed)", pipeline=ALL
    )
