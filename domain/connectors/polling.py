"""Starting each load when it is due, and bringing one forward when there is news."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select

from domain.audit.log import SYSTEM
from domain.connectors.connectors import (
    Connector,
    ConnectorStatus,
    all_connectors,
    change_connector,
    find_connector,
)
from domain.connectors.loads import LoadKind, start_load, sync_under_way
from domain.errors import Invalid
from domain.outbox.alarms import set_alarm
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.work import Work
from domain.plans.changes import load_plan
from domain.tenancy.tenants import Tenant, load_tenant
from models.bulk import upsert_rows
from models.connectors import loads, record_hints, webhook_deliveries
from models.database import Transaction

SETTLING = timedelta(seconds=10)  # between loads that news brings forward
REMEMBER_DELIVERIES = timedelta(days=30)
_WHILE_SUSPENDED = timedelta(minutes=5)


async def poll_connectors(work: Work) -> None:
    async with work.claim.transaction() as tx:
        tenant = await load_tenant(tx)
        times = [await _poll(tx, tenant, one.id) for one in await all_connectors(tx)]
        set_alarm(tx, JobKind.POLL, min(filter(None, times), default=None))
        is_old = webhook_deliveries.c.received_at < func.now() - REMEMBER_DELIVERIES
        await tx.execute(delete(webhook_deliveries).where(is_old))


async def hasten(tx: Transaction, connector: Connector, hints: Iterable[tuple[str, str]]) -> None:
    """Bring the next load forward. Lock the connector first. A hint is a type and a key."""
    now, named = datetime.now(UTC), {"connector_id": connector.id}
    rows = sorted(set(hints))
    await upsert_rows(
        tx, record_hints, ("type", "key"), rows, overwrite=("noted_at",), noted_at=now, **named
    )
    due_at = max(now, await earliest_load(tx, connector.id, SETTLING))
    if connector.due_at and due_at < connector.due_at - timedelta(seconds=1):
        await change_connector(tx, connector.id, due_at=due_at)
        await enqueue(tx, JobKind.POLL, None, lane=None)


async def earliest_load(tx: Transaction, connector_id: str, gap: timedelta) -> datetime:
    """The last load's start, plus `gap` or the plan's shortest interval if that is longer."""
    last = await tx.scalar(
        select(func.max(loads.c.started_at)).filter_by(connector_id=connector_id)
    )
    least = timedelta(minutes=(await load_plan(tx)).min_sync_interval_minutes or 0)
    return last + max(gap, least) if last else datetime.now(UTC)


async def _poll(tx: Transaction, tenant: Tenant, connector_id: str) -> datetime | None:
    """Returns when to look at it again."""
    connector, now = await find_connector(tx, connector_id, lock=True), datetime.now(UTC)
    if not (connector and connector.due_at and connector.status == ConnectorStatus.ACTIVE):
        return None
    due_at = max(connector.due_at, await earliest_load(tx, connector_id, timedelta(0)))
    if due_at > now:
        return due_at
    if tenant.suspended_at:
        return now + _WHILE_SUSPENDED
    if await sync_under_way(tx, connector_id):
        return max(now + SETTLING, connector.retry_at or now)
    try:
        await start_load(tx, tenant, connector, LoadKind.DELTA, SYSTEM)
    except Invalid as refusal:  # the schema has lost all its types
        await change_connector(tx, connector_id, last_error=str(refusal))
    return now + timedelta(minutes=connector.interval_minutes)
