"""What metrics, readiness and sync health are read from."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, grant, reserve_function, share
from migrations.columns import MOMENT
from migrations.first.syncs import IS_GOOD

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


def create() -> None:
    op.create_table(
        "metric_counts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("counts", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    share("metric_counts", api=APPEND, pipeline="INSERT", dispatcher=f"{APPEND}, DELETE")

    op.create_table(
        "worker_heartbeats",
        sa.Column("duty", sa.Text(), nullable=False),
        sa.Column("beat_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("duty"),
    )
    share("worker_heartbeats", api=READ, dispatcher=WRITE)

    op.execute(CONNECTOR_FRESHNESS)
    grant("connector_freshness", api=READ)
    grant("alembic_version", api=READ)
    for table in ("outbox", "syncs", "sync_expectations"):
        op.execute(f"CREATE POLICY measured ON {table} FOR SELECT TO CURRENT_USER USING (true)")
    op.execute(MEASURE_GAUGES)
    reserve_function("measure_gauges", "spine_api")
