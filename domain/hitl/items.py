"""Reading the queue. Every kind of item has the same shape and the same life."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select

from domain.paging import Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.base import AnySelect
from models.bulk import among, select_among
from models.database import Transaction
from models.hitl import hitl_items


class HitlKind(StrEnum):
    MERGE_CANDIDATE = "MERGE_CANDIDATE"
    DELETION_HOLD = "DELETION_HOLD"
    RISK_ACCEPTANCE = "RISK_ACCEPTANCE"
    BASELINE_CHANGE = "BASELINE_CHANGE"
    ACTION_PROPOSAL = "ACTION_PROPOSAL"
    MEMORY_SHARE = "MEMORY_SHARE"


class HitlStatus(StrEnum):
    PENDING = "PENDING"
    CHANGES_REQUESTED = "CHANGES_REQUESTED"
    APPROVED = "APPROVED"
    DENIED = "DENIED"
    CANCELLED = "CANCELLED"
    EXPIRED = "EXPIRED"


UNDECIDED = (HitlStatus.PENDING, HitlStatus.CHANGES_REQUESTED)


class HitlChange(StrEnum):
    OPENED = "OPENED"
    REVISED = "REVISED"
    DECIDED = "DECIDED"
    ENDORSED = "ENDORSED"
    STARTED = "STARTED"
    APPLIED = "APPLIED"
    CONFIRMED = "CONFIRMED"
    FAILED = "FAILED"
    CLOSED = "CLOSED"


class HitlOrder(StrEnum):
    CREATED_AT = "CREATED_AT"
    UPDATED_AT_DESC = "UPDATED_AT_DESC"


class Item(NamedTuple):
    id: str
    kind: str
    status: str
    revision: int
    title: str
    preview: dict[str, Any]
    lane: str | None
    proposed_by: str | None
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    decided_by: str | None
    comment: str | None
    terms: dict[str, Any] | None
    applied_at: datetime | None

    @property
    def has_lapsed(self) -> bool:
        return self.expires_at is not None and self.expires_at <= datetime.now(UTC)


@dataclass(frozen=True)
class HitlFilter:
    kinds: Sequence[HitlKind] | None = None
    statuses: Sequence[HitlStatus] | None = None


ITEM_COLUMNS = hitl_items.c[Item._fields]
_ORDERINGS = {
    HitlOrder.CREATED_AT: Ordering((hitl_items.c.created_at, hitl_items.c.id)),
    HitlOrder.UPDATED_AT_DESC: Ordering(
        (hitl_items.c.updated_at, hitl_items.c.id), descending=True
    ),
}


def list_items(
    visibility: Visibility, wanted: HitlFilter, order: HitlOrder = HitlOrder.CREATED_AT
) -> Listing[Item]:
    """Only pending ones, unless the filter says otherwise."""
    statuses = [HitlStatus.PENDING] if wanted.statuses is None else wanted.statuses
    statement = _visible(visibility).where(among(hitl_items.c.status, statuses))
    if wanted.kinds is not None:
        statement = statement.where(among(hitl_items.c.kind, wanted.kinds))
    return Listing(statement, _ORDERINGS[order], lambda row: Item._make(row[: len(Item._fields)]))


async def load_items(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Item]:
    rows = await select_among(tx, _visible(visibility), hitl_items.c.id, ids)
    return {row.id: Item._make(row) for row in rows}


async def lock_items(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Item]:
    locking = _visible(visibility).with_for_update(key_share=True)
    rows = await select_among(tx, locking, hitl_items.c.id, ids)
    return {row.id: Item._make(row) for row in rows}


def is_shown(visibility: Visibility) -> ColumnElement[bool]:
    """A memory stays private while it waits, but for those who could approve its sharing."""
    is_seen = visibility.of_subjects(hitl_items.c.reveals)
    if visibility.reviews:
        return is_seen
    is_own = hitl_items.c.proposed_by == visibility.user_id
    return is_seen & ((hitl_items.c.kind != HitlKind.MEMORY_SHARE) | is_own)


def _visible(visibility: Visibility) -> AnySelect:
    return select(*ITEM_COLUMNS).where(is_shown(visibility))
