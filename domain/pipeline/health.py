"""How a tenant's syncs measure up to the objectives. It reads only what every member may see."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from domain.paging import Listing, Ordering
from domain.pipeline.syncs import SyncStatus
from models.database import Transaction
from models.monitoring import connector_freshness
from models.syncs import syncs

IS_RECENT = syncs.c.submitted_at > func.now() - timedelta(hours=24)


class ObjectiveKind(StrEnum):
    SYNC_SUCCESS = "sync_success"
    SYNC_DURATION = "sync_duration"
    EVIDENCE_DELAY = "evidence_delay"
    FRESHNESS = "freshness"


class Objective(NamedTuple):
    kind: ObjectiveKind
    target: float
    good: int
    total: int

    @property
    def share(self) -> float | None:
        return self.good / self.total if self.total else None

    @property
    def is_met(self) -> bool | None:
        return None if self.share is None else self.share >= self.target


class Health(NamedTuple):
    completed: int
    completed_with_errors: int
    failed: int
    unfinished: int
    objectives: list[Objective]


class Freshness(NamedTuple):
    connector_id: str
    interval_minutes: int
    last_good_at: datetime | None
    is_late: bool


def _count(*tests: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count().filter(*tests)


_HAS_FAILED = syncs.c.status == SyncStatus.FAILED
_IS_COMPLETE = syncs.c.finished_at.is_not(None) & ~_HAS_FAILED
_IS_QUICK = syncs.c.finished_at <= syncs.c.submitted_at + timedelta(minutes=15)
_IS_SEALED_SOON = syncs.c.finished_at <= syncs.c.evaluated_at + timedelta(minutes=5)
_RECENT = select(
    _count(_IS_COMPLETE).label("completed"),
    _count(syncs.c.status == SyncStatus.COMPLETED_WITH_ERRORS).label("with_errors"),
    _count(_HAS_FAILED).label("failed"),
    _count(_IS_COMPLETE, _IS_QUICK).label("quick"),
    _count(_IS_COMPLETE, syncs.c.evaluated_at.is_not(None)).label("evaluated"),
    _count(_IS_COMPLETE, _IS_SEALED_SOON).label("sealed"),
).where(IS_RECENT)
_UNFINISHED = select(func.count()).where(syncs.c.finished_at.is_(None))
_FRESH = select(_count(~connector_freshness.c.is_late).label("fresh"), func.count().label("total"))


async def load_health(tx: Transaction) -> Health:
    recent = (await tx.execute(_RECENT)).one()
    connectors = (await tx.execute(_FRESH)).one()
    completed, failed = recent.completed, recent.failed
    objectives = [
        Objective(ObjectiveKind.SYNC_SUCCESS, 0.99, completed, completed + failed),
        Objective(ObjectiveKind.SYNC_DURATION, 0.95, recent.quick, completed),
        Objective(ObjectiveKind.EVIDENCE_DELAY, 0.95, recent.sealed, recent.evaluated),
        Objective(ObjectiveKind.FRESHNESS, 1, connectors.fresh, connectors.total),
    ]
    return Health(completed, recent.with_errors, failed, await tx.scalar(_UNFINISHED), objectives)


def list_freshness() -> Listing[Freshness]:
    return Listing(
        select(*connector_freshness.c[Freshness._fields]),
        Ordering((connector_freshness.c.connector_id,)),
        lambda row: Freshness._make(row[: len(Freshness._fields)]),
    )
