"""Jobs, schedules and feeds."""

import sqlalchemy as sa
from alembic import op

from migrations.access import ALL, APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "outbox",
        tenant_id(),
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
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
    protect("outbox", api=f"{APPEND}, DELETE", pipeline=ALL, dispatcher=WRITE)
    op.execute("CREATE POLICY every_tenant ON outbox TO spine_dispatcher USING (true)")
    op.execute(
        "CREATE POLICY only_dead ON outbox AS RESTRICTIVE FOR DELETE TO spine_api"
        " USING (state = 'dead')"
    )

    op.create_table(
        "schedules",
        tenant_id(),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("interval_seconds", sa.Integer(), nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "kind"),
    )
    op.create_index("schedules_by_time", "schedules", ["due_at"])
    protect("schedules", api=APPEND, pipeline=ALL, dispatcher=f"{READ}, UPDATE")
    op.execute("CREATE POLICY every_tenant ON schedules TO spine_dispatcher USING (true)")

    op.create_table(
        "feed_heads",
        tenant_id(),
        sa.Column("feed", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "feed"),
    )
    protect("feed_heads", api=WRITE, pipeline=WRITE)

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
    protect("feed_events", api=APPEND, pipeline=f"{APPEND}, DELETE")
