"""How the whole installation is doing. Neither table names a tenant."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    Identity,
    Integer,
    Table,
    Text,
    Uuid,
    column,
    table,
)

from models.base import Json, Key, Moment, metadata, required

# A metric's value is its sum over all rows.
metric_counts = Table(
    "metric_counts",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("counts", Json),  # by series
)

# When any worker last did each duty.
worker_heartbeats = Table(
    "worker_heartbeats",
    metadata,
    Column("duty", Text, primary_key=True),
    required("beat_at", Moment),
)

# A view, with a row for each of `sync_expectations`.
connector_freshness = table(
    "connector_freshness",
    column("tenant_id", Uuid),
    column("connector_id", Key),
    column("interval_minutes", Integer),
    column("last_good_at", Moment),
    column("age_seconds", Float),
    column("is_late", Boolean),
)
