"""Metrics are kept in PostgreSQL, so every process gives the same totals and none resets them.

Counting adds a row rather than updating one, so it makes no tenant's commit wait for another's.
"""

from collections import Counter

from sqlalchemy import Float, bindparam, cast, delete, func, insert, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from domain.telemetry.metrics import Counts
from models.database import Transaction
from models.monitoring import metric_counts

_ADD = insert(metric_counts).values(counts=bindparam("added")).inline()
_GAUGES = select(func.measure_gauges().table_valued("name", "label", "value"))

_TAKEN = (
    delete(metric_counts)
    .where(select(func.count() > 1).select_from(metric_counts).correlate(None).scalar_subquery())
    .where(select(func.pg_try_advisory_xact_lock(func.hashtext("fold"))).scalar_subquery())
    .returning(metric_counts.c.counts)
    .cte()
)
_EACH = func.jsonb_each_text(_TAKEN.c.counts).table_valued("key", "value")
_SUMS = (
    select(_EACH.c.key, func.sum(cast(_EACH.c.value, Float)).label("total"))
    .join_from(_TAKEN, _EACH, true())
    .group_by(_EACH.c.key)
    .subquery()
)
_FOLDED = select(func.jsonb_object_agg(_SUMS.c.key, _SUMS.c.total)).having(func.count() > 0)
_FOLD = insert(metric_counts).from_select(["counts"], _FOLDED).add_cte(_TAKEN)


async def count(tx: Transaction, counts: Counts) -> None:
    """In the work's own commit, so that a crash or a retry loses and doubles nothing."""
    if counts:
        await tx.execute(_ADD, added=counts)


async def fold_counts(connection: AsyncConnection) -> None:
    """Replace all rows by their sum, which keeps a scrape's cost from growing."""
    await connection.execute(_FOLD)


async def read_metrics(tx: Transaction) -> Counts:
    totals = Counter[str]()
    for counts in await tx.scalars(select(metric_counts.c.counts)):
        totals.update(counts)
    gauges = (one for one in await tx.all(_GAUGES) if one.value is not None)
    return {**totals, **{f"{name}|{label}|": max(value, 0) for name, label, value in gauges}}
