"""Which tenant an alert is about. Metrics name none."""

from typing import Any

from sqlalchemy import ColumnElement, Integer, cast, func, literal_column, select, true

from domain.outbox.queue import JobState
from domain.pipeline.health import IS_RECENT
from domain.pipeline.syncs import SyncStatus
from models.database import Database
from models.monitoring import connector_freshness
from models.outbox import outbox
from models.syncs import syncs
from models.tenancy import tenants

_CHANGES = (
    "authority_paths_created",
    "authority_paths_restored",
    "authority_paths_removed",
    "findings_opened",
    "findings_resolved",
)


async def list_health(owner: Database) -> list[dict[str, Any]]:
    """Each tenant's syncs of the last 24 hours, and its jobs and connectors as they are now."""
    count, status, state = func.count(), syncs.c.status, outbox.c.state
    recent = select(
        count.label("syncs"),
        count.filter(status == SyncStatus.FAILED).label("failed"),
        count.filter(status == SyncStatus.COMPLETED_WITH_ERRORS).label("completed_with_errors"),
        count.filter(syncs.c.metrics["circuit_breaker_triggered"].as_boolean()).label("held"),
        _total("records_quarantined").label("quarantined"),
        _total(*_CHANGES).label("changes"),
    ).where(syncs.c.tenant_id == tenants.c.id, IS_RECENT)
    quiet_since = func.min(outbox.c.progressed_at).filter(state == JobState.RUNNING)
    jobs = select(
        count.filter(state == JobState.PENDING, outbox.c.run_at <= func.now()).label("queued"),
        count.filter(state == JobState.DEAD).label("dead_letters"),
        cast(func.extract("epoch", func.now() - quiet_since), Integer).label("quiet_seconds"),
    ).where(outbox.c.tenant_id == tenants.c.id)
    late = select(count.label("late_connectors")).where(
        connector_freshness.c.tenant_id == tenants.c.id,
        connector_freshness.c.is_late,
        tenants.c.suspended_at.is_(None),
    )
    statement = select(tenants.c.slug).order_by(tenants.c.slug)
    for part in (recent.lateral(), jobs.lateral(), late.lateral()):
        statement = statement.add_columns(part).join_from(tenants, part, true())
    async with owner.engine.connect() as connection:
        rows = await connection.execute(statement)
    return [{str(name): value for name, value in row.items()} for row in rows.mappings()]


def _total(*names: str) -> ColumnElement[int]:
    each = (func.coalesce(func.sum(syncs.c.metrics[name].as_integer()), 0) for name in names)
    return sum(each, start=literal_column("0", Integer))
