"""Loads: what each is to fetch, and how far it has come. Each is the first stage of a sync.

No cursor is stored. It follows from the loads whose syncs stand, so it can never run ahead of
the Spine, and a load that fails or is rolled back is made up for by the next.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import delete, func, insert, select, update

from domain.connectors.connectors import Connector, change_connector, types_taken
from domain.errors import Invalid
from domain.ids import digest
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.syncs import Sync, create_sync, load_sync, new_sync
from domain.sources.live import LIVE
from domain.sources.scan import ScanMode
from domain.tenancy.tenants import Tenant
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.bulk import select_among
from models.connectors import loads, record_hints
from models.database import Transaction
from models.syncs import syncs

COMPARE_EVERY = timedelta(days=7)


class LoadKind(StrEnum):
    FIRST = "FIRST"
    FULL = "FULL"
    DELTA = "DELTA"


class Step(BaseModel):
    """Fetching one type's list, or looking up its records that webhooks or actions named."""

    type: str
    is_lookup: bool = False
    since: datetime | None = None
    position: Any = None
    records: int = 0
    is_done: bool = False


class Load(NamedTuple):
    sync_id: str
    connector_id: str
    kind: str
    started_at: datetime
    steps: list[Step]
    pages: int
    setbacks: int
    progressed_at: datetime
    fetched_at: datetime | None


_STEPS = TypeAdapter(list[Step])
_LOADS = select(*loads.c[Load._fields])
_STANDS = syncs.c.applied_at.is_not(None) & syncs.c.rolled_back_by.is_(None)


def types_to_fetch(tenant: Tenant, connector_id: str, wanted: Sequence[str]) -> list[str]:
    taken = types_taken(tenant, connector_id)
    if both := [name for name in wanted if name in taken]:
        return both
    raise Invalid(
        f"none of the types asked for ({', '.join(wanted)}) is in this connector's schema"
        f" ({', '.join(sorted(taken))})",
        field="types",
    )


async def start_load(
    tx: Transaction, tenant: Tenant, connector: Connector, kind: LoadKind, user_id: str
) -> Sync:
    """Call it with the connector locked. A delta with nothing to build on is a full load."""
    types, now = types_to_fetch(tenant, connector.id, connector.types), datetime.now(UTC)
    steps = [Step(type=name) for name in types]
    if kind is LoadKind.DELTA:
        reached, vendor = await _reached(tx, connector, now), connector.adapter
        if all(name in reached and now - reached[name] < vendor.memory for name in types):
            steps = [Step(type=name, since=reached[name]) for name in types]
        else:
            kind = LoadKind.FULL
    if kind is not LoadKind.FIRST:
        hinted = await _hinted_types(tx, connector.id) & types_taken(tenant, connector.id)
        steps += (Step(type=name, is_lookup=True) for name in sorted(hinted))
    sync = new_sync(
        tx,
        user_id,
        connector_id=connector.id,
        external_id=uuid4().hex,
        importer=LIVE.name,
        mode=ScanMode.FULL if kind is LoadKind.FULL else ScanMode.INCREMENTAL,
        scanned_at=now,
        content_hash=digest(connector.id, now),
    )
    await create_sync(tx, sync)
    about = {"sync_id": sync.id, "connector_id": connector.id, "kind": kind, "started_at": now}
    await tx.execute(insert(loads).values(steps=_STEPS.dump_python(steps, mode="json"), **about))
    due_at = now + timedelta(minutes=connector.interval_minutes)
    await change_connector(tx, connector.id, due_at=due_at)
    await enqueue(tx, JobKind.FETCH, sync.id, lane=None)
    return sync


async def save_load(tx: Transaction, load: Load) -> None:
    values = load._asdict() | {"steps": _STEPS.dump_python(load.steps, mode="json")}
    await tx.execute(update(loads).filter_by(sync_id=load.sync_id).values(values))


async def load_loads(tx: Transaction, _: Visibility, sync_ids: Iterable[str]) -> dict[str, Load]:
    rows = await select_among(tx, _LOADS, loads.c.sync_id, sync_ids)
    return {row.sync_id: _from_row(row) for row in rows}


async def sync_under_way(tx: Transaction, connector_id: str) -> Sync | None:
    sync_id = await tx.scalar(
        select(syncs.c.id)
        .where(syncs.c.finished_at.is_(None), syncs.c.connector_id == connector_id)
        .where(syncs.c.importer == LIVE.name)
        .order_by(syncs.c.submitted_at.desc())
    )
    return await load_sync(tx, sync_id) if sync_id else None


async def _reached(tx: Transaction, connector: Connector, now: datetime) -> dict[str, datetime]:
    """By type: how far a recent full load, and an unbroken run of deltas since, have read."""
    recent = loads.c.started_at > max(now - COMPARE_EVERY, connector.connected_at)
    rows = await tx.all(
        _LOADS.join_from(loads, syncs)
        .where(
            loads.c.connector_id == connector.id, loads.c.kind != LoadKind.FIRST, recent, _STANDS
        )
        .order_by(loads.c.started_at)
    )
    reached: dict[str, datetime] = {}
    for load in map(_from_row, rows):
        for step in load.steps:
            follows = step.since is None or (
                step.type in reached and step.since <= reached[step.type]
            )
            if follows and not step.is_lookup:
                reached[step.type] = load.started_at
    return reached


async def _hinted_types(tx: Transaction, connector_id: str) -> set[str]:
    """The types that have hints left, after dropping those that an applied load answered."""
    answered_until = (
        select(func.max(loads.c.started_at))
        .join_from(loads, syncs)
        .where(loads.c.connector_id == connector_id, loads.c.kind != LoadKind.FIRST, _STANDS)
    )
    ours = record_hints.c.connector_id == connector_id
    is_answered = record_hints.c.noted_at < answered_until.scalar_subquery()
    await tx.execute(delete(record_hints).where(ours, is_answered))
    return set(await tx.scalars(select(record_hints.c.type).where(ours).distinct()))


def _from_row(row: AnyRow) -> Load:
    return Load._make(row)._replace(steps=_STEPS.validate_python(row.steps))
