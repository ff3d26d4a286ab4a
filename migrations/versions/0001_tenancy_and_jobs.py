"""Create the tables of tenants, jobs, feeds and syncs."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.columns import KEY, MOMENT, NOW, tenant_id

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "feed_events",
        tenant_id(),
        sa.Column("feed", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("item_id", KEY, nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("occurred_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "feed", "position"),
    )
    op.create_table(
        "feed_heads",
        tenant_id(),
        sa.Column("feed", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "feed"),
    )
    op.create_table(
        "idempotency_keys",
        tenant_id(),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text()),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "user_id", "key"),
    )
    op.create_table(
        "outbox",
        tenant_id(),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", KEY),
        sa.Column("lock", KEY, nullable=False),
        sa.Column("lane", KEY),
        sa.Column("queued_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("state", sa.Text(), server_default="pending", nullable=False),
        sa.Column("run_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("sent_at", MOMENT),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lease", sa.Uuid()),
        sa.Column("lease_expires_at", MOMENT),
        sa.Column("progressed_at", MOMENT),
        sa.Column("last_error", sa.Text()),
        sa.Column("traceparent", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("outbox_by_lane", "outbox", ["tenant_id", "lane", "queued_at"])
    op.create_index(
        "outbox_one_running",
        "outbox",
        ["tenant_id", "lock"],
        unique=True,
        postgresql_where=sa.text("state = 'running'"),
    )
    op.create_table(
        "pending_evaluations",
        tenant_id(),
        sa.Column("changed_at", MOMENT, nullable=False),
        sa.Column("entity_ids", sa.ARRAY(sa.Text())),
        sa.Column("changed", JSONB),
        sa.PrimaryKeyConstraint("tenant_id", "changed_at"),
    )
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
    op.create_table(
        "schedules",
        tenant_id(),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("interval_seconds", sa.Integer(), nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "kind"),
    )
    op.create_index("schedules_by_time", "schedules", ["due_at"])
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
    op.create_table(
        "tenants",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("slug", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domains", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("settings", JSONB, server_default="{}", nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("slug"),
    )
    op.create_table(
        "memberships",
        tenant_id(),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("hidden", sa.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"]),
        sa.PrimaryKeyConstraint("tenant_id", "user_id"),
    )
    op.create_table(
        "sync_parts",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("hints", JSONB, nullable=False),
        sa.ForeignKeyConstraint(["tenant_id", "sync_id"], ["syncs.tenant_id", "syncs.id"]),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id", "position"),
    )
    op.create_table(
        "sync_sightings",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("keys", sa.Text()),
        sa.ForeignKeyConstraint(["tenant_id", "sync_id"], ["syncs.tenant_id", "syncs.id"]),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id"),
    )
    op.create_table(
        "sync_stages",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("finished_at", MOMENT),
        sa.ForeignKeyConstraint(["tenant_id", "sync_id"], ["syncs.tenant_id", "syncs.id"]),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id", "stage"),
    )


def downgrade() -> None:
    for table in (
        "sync_stages",
        "sync_sightings",
        "sync_parts",
        "memberships",
        "tenants",
        "syncs",
        "schedules",
        "quarantine",
        "pending_evaluations",
        "outbox",
        "idempotency_keys",
        "feed_heads",
        "feed_events",
    ):
        op.drop_table(table)
