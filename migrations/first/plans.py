"""Plans, usage and support requests."""

import sqlalchemy as sa
from alembic import op

from migrations.access import APPEND, READ, WRITE, open_to_owner, protect, share
from migrations.columns import KEY, MOMENT, NOW, belongs_to, tenant_id


def create() -> None:
    op.create_table(
        "plans",
        sa.Column("name", KEY, nullable=False),
        sa.Column("max_connectors", sa.Integer()),
        sa.Column("max_members", sa.Integer()),
        sa.Column("max_records_per_sync", sa.Integer()),
        sa.Column("min_sync_interval_minutes", sa.Integer()),
        sa.PrimaryKeyConstraint("name"),
    )
    share("plans", api=READ, pipeline=READ)

    op.create_table(
        "plan_changes",
        tenant_id(),
        sa.Column("source", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("plan", KEY, sa.ForeignKey("plans.name")),
        sa.Column("occurred_at", MOMENT, nullable=False),
        sa.Column("recorded_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "source", "id"),
    )
    protect("plan_changes", api=APPEND, pipeline=READ)
    _keep_api_to("plan_changes", "source <> 'operator' AND plan IS NOT NULL")
    open_to_owner("plan_changes")

    op.create_table(
        "monthly_usage",
        tenant_id(),
        sa.Column("month", sa.Date(), nullable=False),
        sa.Column("syncs", sa.BigInteger(), nullable=False),
        sa.Column("records", sa.BigInteger(), nullable=False),
        sa.Column("executions", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "month"),
    )
    protect("monthly_usage", api=READ, pipeline=WRITE)
    open_to_owner("monthly_usage")

    op.create_table(
        "support_requests",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("opened_by", KEY, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("opened_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("updated_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "support_requests_by_time", "support_requests", ["tenant_id", "opened_at", "id"]
    )
    protect("support_requests", api=f"{APPEND}, UPDATE (status, updated_at)")
    open_to_owner("support_requests")

    op.create_table(
        "support_messages",
        tenant_id(),
        sa.Column("request_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("author_id", KEY),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("sent_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "request_id", "position"),
        belongs_to("support_requests", "request_id"),
    )
    protect("support_messages", api=APPEND)
    _keep_api_to("support_messages", "author_id IS NOT NULL")


def _keep_api_to(table: str, rows: str) -> None:
    op.execute(
        f"CREATE POLICY not_as_operator ON {table} AS RESTRICTIVE FOR INSERT TO spine_api"
        f" WITH CHECK ({rows})"
    )
