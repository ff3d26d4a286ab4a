"""Live connectors, Slack among them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, READ, USER, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, belongs_to, tenant_id


def create() -> None:
    op.create_table(
        "connectors",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("vendor", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("settings", JSONB, nullable=False),
        sa.Column("types", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("account_id", sa.Text()),
        sa.Column("account_name", sa.Text()),
        sa.Column("installation", KEY),
        sa.Column("credentials", sa.Text()),
        sa.Column("webhook_secret", sa.Text()),
        sa.Column("interval_minutes", sa.Integer(), nullable=False),
        sa.Column("due_at", MOMENT),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("retry_at", MOMENT),
        sa.Column("last_error", sa.Text()),
        sa.Column("connected_by", sa.Text(), nullable=False),
        sa.Column("connected_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("connectors_by_installation", "connectors", ["installation"])
    protect("connectors", api=ALL, pipeline=WRITE)
    op.execute(
        "CREATE POLICY own_installation ON connectors FOR SELECT TO spine_api"
        f" USING (installation = {USER})"
    )

    op.create_table(
        "authorizations",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("request", JSONB, nullable=False),
        sa.Column("return_to", sa.Text(), nullable=False),
        sa.Column("verifier", sa.Text(), nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("authorizations", api=ALL)

    op.create_table(
        "loads",
        tenant_id(),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("steps", JSONB, nullable=False),
        sa.Column("pages", sa.Integer(), server_default="0", nullable=False),
        sa.Column("setbacks", sa.Integer(), server_default="0", nullable=False),
        sa.Column("progressed_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("fetched_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "sync_id"),
        belongs_to("syncs", "sync_id"),
    )
    op.create_index("loads_by_connector", "loads", ["tenant_id", "connector_id", "started_at"])
    protect("loads", api=APPEND, pipeline=WRITE)

    op.create_table(
        "record_hints",
        tenant_id(),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("noted_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "connector_id", "type", "key"),
        belongs_to("connectors", "connector_id", ondelete="CASCADE"),
    )
    protect("record_hints", api=ALL, pipeline=ALL)

    op.create_table(
        "webhook_deliveries",
        tenant_id(),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("signature_hash", KEY, nullable=False),
        sa.Column("received_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "connector_id", "signature_hash"),
        belongs_to("connectors", "connector_id", ondelete="CASCADE"),
    )
    op.create_index(
        "webhook_deliveries_by_time", "webhook_deliveries", ["tenant_id", "received_at"]
    )
    protect("webhook_deliveries", api=APPEND, pipeline=f"{READ}, DELETE")

    op.create_table(
        "slack_posts",
        tenant_id(),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("subject_id", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("unsure_since", MOMENT),
        sa.Column("attempted_at", MOMENT),
        sa.Column("setbacks", sa.Integer(), server_default="0", nullable=False),
        sa.Column("ts", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "connector_id", "subject_id", "revision"),
        belongs_to("connectors", "connector_id", ondelete="CASCADE"),
    )
    protect("slack_posts", pipeline=ALL)

    op.create_table(
        "slack_links",
        tenant_id(),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("slack_user_id", KEY),
        sa.Column("signer_hash", KEY),
        sa.Column("code_hash", KEY),
        sa.Column("code_expires_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "connector_id", "user_id"),
        belongs_to("connectors", "connector_id", ondelete="CASCADE"),
    )
    op.create_index(
        "slack_links_once",
        "slack_links",
        ["tenant_id", "connector_id", "slack_user_id"],
        unique=True,
    )
    protect("slack_links", api=ALL)
