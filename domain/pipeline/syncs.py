"""Reading syncs, and recording how they went."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import func, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.errors import NotFound
from domain.ids import Prefix, derive_id
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.pipeline.disclosure import disclose
from domain.telemetry.counting import count
from domain.telemetry.metrics import SYNCS_STARTED
from domain.telemetry.tracing import current_trace_id
from domain.tenancy.visibility import EVERYTHING, Visibility
from models.base import AnyRow, Json
from models.bulk import among, among_given, select_among, select_given
from models.database import Transaction
from models.syncs import syncs


class SyncStatus(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    COMPLETED_WITH_ERRORS = "COMPLETED_WITH_ERRORS"
    FAILED = "FAILED"
    SUPERSEDED = "SUPERSEDED"

    @property
    def is_final(self) -> bool:
        return self not in (SyncStatus.PENDING, SyncStatus.RUNNING)


class Sync(NamedTuple):
    id: str
    connector_id: str
    external_id: str
    importer: str
    mode: str
    content_hash: str
    scanned_at: datetime
    submitted_at: datetime
    submitted_by: str
    trace_id: str
    origin_id: str | None = None
    status: str = SyncStatus.PENDING
    applied_at: datetime | None = None
    evaluated_at: datetime | None = None
    finished_at: datetime | None = None
    superseded_by: str | None = None
    rolled_back_by: str | None = None
    failed_stage: str | None = None
    last_error: str | None = None
    error_code: str | None = None
    violations: Sequence[str] = ()
    metrics: Mapping[str, Any] = {}
    report: Mapping[str, Any] = {}


@dataclass(frozen=True)
class SyncFilter:
    connector_id: str | None = None
    statuses: Sequence[SyncStatus] | None = None


SYNC_COLUMNS = syncs.c[Sync._fields]
_BY_ID = select(*SYNC_COLUMNS).where(among_given(syncs.c.id))
_CREATE = insert(syncs).on_conflict_do_nothing().returning(syncs.c.id)


def sync_topic(tenant_id: UUID, sync_id: str) -> str:
    return f"{tenant_id}:{sync_id}"


def list_syncs(visibility: Visibility, wanted: SyncFilter) -> Listing[Sync]:
    """The newest first."""
    statement = select(*SYNC_COLUMNS)
    if wanted.connector_id is not None:
        statement = statement.where(syncs.c.connector_id == wanted.connector_id)
    if wanted.statuses is not None:
        statement = statement.where(among(syncs.c.status, wanted.statuses))
    ordering = Ordering((syncs.c.submitted_at, syncs.c.id), descending=True)
    return Listing(statement, ordering, lambda row: _from_row(row, visibility))


def list_each_connectors_syncs(visibility: Visibility) -> Listing[Sync]:
    return list_syncs(visibility, SyncFilter()).where(syncs.c.connector_id == EACH_PARENT)


async def load_syncs(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Sync]:
    rows = await select_given(tx, _BY_ID, ids)
    return {row.id: _from_row(row, visibility) for row in rows}


async def load_last_scans(
    tx: Transaction, _: Visibility, connector_ids: Iterable[str], as_of: datetime | None
) -> dict[str, datetime]:
    """When each connector last looked at its source, by the scans that Spine had applied."""
    applied = syncs.c.applied_at <= as_of if as_of else syncs.c.applied_at.is_not(None)
    statement = (
        select(syncs.c.connector_id, func.max(syncs.c.scanned_at))
        .where(applied, syncs.c.content_hash != "", syncs.c.rolled_back_by.is_(None))
        .group_by(syncs.c.connector_id)
    )
    rows = await select_among(tx, statement, syncs.c.connector_id, connector_ids)
    return {row[0]: row[1] for row in rows}


async def load_sync(tx: Transaction, sync_id: str) -> Sync:
    return (await load_syncs(tx, EVERYTHING, [sync_id]))[sync_id]


async def require_sync(tx: Transaction, sync_id: str) -> Sync:
    """For an id that a caller gave."""
    if sync := (await load_syncs(tx, EVERYTHING, [sync_id])).get(sync_id):
        return sync
    raise NotFound("there is no sync with this id", field="id")


def new_sync(
    tx: Transaction, user_id: str, *, connector_id: str, external_id: str, **values: Any
) -> Sync:
    return Sync(
        id=derive_id(Prefix.SYNC, tx.tenant_id, connector_id, external_id),
        connector_id=connector_id,
        external_id=external_id,
        submitted_at=datetime.now(UTC),
        submitted_by=user_id,
        trace_id=current_trace_id() or uuid4().hex,
        content_hash=values.pop("content_hash", ""),
        **values,
    )


async def create_sync(tx: Transaction, sync: Sync) -> bool:
    """False if its connector has already used its external id."""
    if is_new := await tx.first(_CREATE, **sync._asdict()) is not None:
        await count(tx, SYNCS_STARTED.of())
    return is_new


async def update_sync(
    tx: Transaction, sync_id: str, *, metrics: Mapping[str, Any] | None = None, **values: Any
) -> None:
    """`metrics` are added to those that it has."""
    if "applied_at" in values:
        values["written_at"] = values["applied_at"]
    if metrics:
        values["metrics"] = syncs.c.metrics.concat(literal(metrics, Json))
    await tx.execute(update(syncs).where(syncs.c.id == sync_id).values(values))
    tx.wake(sync_topic(tx.tenant_id, sync_id))


def _from_row(row: AnyRow, visibility: Visibility) -> Sync:
    sync = Sync._make(row[: len(Sync._fields)])
    metrics, report = disclose(visibility, sync.submitted_by, sync.metrics, sync.report)
    return sync._replace(metrics=metrics, report=report)
