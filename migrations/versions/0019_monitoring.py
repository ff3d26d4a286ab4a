"""Create what metrics, readiness and sync health are read from."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE
from migrations.columns import MOMENT

revision = "0019"
down_revision = "0018"

IS_GOOD = "status = 'COMPLETED' AND content_hash <> '' AND rolled_back_by IS NULL"
READ_BY_GAUGES = ("outbox", "syncs", "sync_expectations")

# A connector that has never had a good sync is measured from its first try.
CONNECTOR_FRESHNESS = f"""
CREATE VIEW connector_freshness WITH (security_invoker) AS
SELECT tenant_id, connector_id, interval_minutes, last_good_at,
    extract(epoch FROM now() - since)::float AS age_seconds,
    now() > since + 2 * make_interval(mins => interval_minutes) AS is_late
FROM sync_expectations AS expected,
LATERAL (
    SELECT max(scanned_at) AS last_good_at FROM syncs
    WHERE tenant_id = expected.tenant_id AND connector_id = expected.connector_id AND {IS_GOOD}
) AS good,
LATERAL (
    SELECT coalesce(last_good_at, min(submitted_at), now()) AS since FROM syncs
    WHERE tenant_id = expected.tenant_id AND connector_id = expected.connector_id
) AS tried
"""

# The API's only sight of other tenants' work: totals, which name none of them.
MEASURE_GAUGES = """
CREATE FUNCTION measure_gauges() RETURNS TABLE (name text, label text, value float)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
    WITH queues AS (
        SELECT lock,
            count(*) FILTER (WHERE state = 'pending' AND run_at <= now()) AS due,
            count(*) FILTER (WHERE state = 'dead') AS dead,
            min(run_at) FILTER (WHERE state = 'pending' AND run_at <= now()) AS due_since,
            min(progressed_at) FILTER (WHERE state = 'running') AS quiet_since
        FROM outbox GROUP BY lock
    ), scheduled AS (
        SELECT count(*) AS total, count(*) FILTER (WHERE is_late) AS late, max(age_seconds) AS age
        FROM connector_freshness JOIN tenants ON id = tenant_id WHERE suspended_at IS NULL
    )
    SELECT name, lock, value FROM queues, LATERAL (VALUES
        ('queue_depth', due::float),
        ('dead_letters', dead),
        ('queue_wait_seconds', extract(epoch FROM now() - due_since)),
        ('checkpoint_age_seconds', extract(epoch FROM now() - quiet_since))
    ) AS gauge (name, value)
    UNION ALL
    SELECT name, '', value FROM scheduled, LATERAL (VALUES
        ('connectors_scheduled', total::float), ('connectors_late', late), ('sync_age_seconds', age)
    ) AS gauge (name, value)
    UNION ALL
    SELECT 'heartbeat_age_seconds', duty, extract(epoch FROM now() - beat_at) FROM worker_heartbeats
$$
"""


def upgrade() -> None:
    op.create_table(
        "metric_counts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("counts", JSONB, nullable=False),
    )
    op.create_table(
        "worker_heartbeats",
        sa.Column("duty", sa.Text(), primary_key=True),
        sa.Column("beat_at", MOMENT, nullable=False),
    )
    for table in ("metric_counts", "worker_heartbeats"):
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY every_tenant ON {table} USING (true)")
    op.execute(f"GRANT {APPEND} ON metric_counts TO spine_api")
    op.execute("GRANT INSERT ON metric_counts TO spine_pipeline")
    op.execute(f"GRANT {APPEND}, DELETE ON metric_counts TO spine_dispatcher")
    op.execute(f"GRANT {WRITE} ON worker_heartbeats TO spine_dispatcher")
    op.execute("GRANT UPDATE (trace_id) ON syncs TO spine_api")

    scans = ["tenant_id", "connector_id", "scanned_at"]
    op.create_index("syncs_good", "syncs", scans, postgresql_where=sa.text(IS_GOOD))
    op.execute(CONNECTOR_FRESHNESS)
    for table in ("connector_freshness", "worker_heartbeats", "alembic_version"):
        op.execute(f"GRANT {READ} ON {table} TO spine_api")
    for table in READ_BY_GAUGES:
        op.execute(f"CREATE POLICY measured ON {table} FOR SELECT TO CURRENT_USER USING (true)")
    op.execute(MEASURE_GAUGES)
    op.execute("REVOKE ALL ON FUNCTION measure_gauges FROM PUBLIC")
    op.execute("GRANT EXECUTE ON FUNCTION measure_gauges TO spine_api")


def downgrade() -> None:
    op.execute("DROP FUNCTION measure_gauges")
    for table in READ_BY_GAUGES:
        op.execute(f"DROP POLICY measured ON {table}")
    op.execute("REVOKE ALL ON alembic_version FROM spine_api")
    op.execute("DROP VIEW connector_freshness")
    op.drop_index("syncs_good")
    op.execute("REVOKE UPDATE (trace_id) ON syncs FROM spine_api")
    for table in ("worker_heartbeats", "metric_counts"):
        op.drop_table(table)
