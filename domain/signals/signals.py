"""Reading signals. What people decided is laid over what the triggers say, as it is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    FromClause,
    Integer,
    Subquery,
    case,
    cast,
    func,
    literal,
    select,
    true,
)

from domain.paging import EACH_PARENT, Listing, Ordering
from domain.severity import Severity
from domain.tenancy.visibility import Visibility
from models.bulk import among, select_among
from models.database import Transaction
from models.signals import signal_decisions, signal_revisions, signals

_EPOCH = literal(date(1970, 1, 1))
_NO_DATE = date(9999, 1, 1)  # not date.max, which asyncpg sends as infinity


class SignalStatus(StrEnum):
    OPEN = "OPEN"
    SNOOZED = "SNOOZED"
    DISMISSED = "DISMISSED"
    CLEARED = "CLEARED"


class SignalTriage(StrEnum):
    """What a person can say of a signal."""

    ACKNOWLEDGED = "ACKNOWLEDGED"
    SNOOZED = "SNOOZED"
    DISMISSED = "DISMISSED"
    REOPENED = "REOPENED"


class SignalChange(StrEnum):
    OPENED = "OPENED"
    UPDATED = "UPDATED"
    ESCALATED = "ESCALATED"
    CLEARED = "CLEARED"
    ACKNOWLEDGED = "ACKNOWLEDGED"
    SNOOZED = "SNOOZED"
    DISMISSED = "DISMISSED"
    REOPENED = "REOPENED"


class SignalOrder(StrEnum):
    OPENED_AT_DESC = "opened_at_desc"
    SEVERITY_DESC = "severity_desc"
    URGENCY = "urgency"


class Signal(NamedTuple):
    id: str
    kind: str
    subject: str
    entity_id: str | None
    account_id: str | None
    status: str
    severity: int
    title: str
    explanation: str
    evidence: dict[str, Any]
    due_on: date | None
    opened_at: datetime
    updated_at: datetime
    # Of the decision that is in force, if one is.
    acknowledged: bool
    decided_at: datetime | None
    decided_by: str | None
    comment: str | None
    snoozed_until: datetime | None


@dataclass(frozen=True)
class SignalFilter:
    kinds: Sequence[str] | None = None
    entity_id: str | None = None
    min_severity: Severity | None = None
    status: SignalStatus | None = None
    account_id: str | None = None
    acknowledged: bool | None = None
    as_of: datetime | None = None


def list_signals(
    visibility: Visibility, wanted: SignalFilter, order: SignalOrder = SignalOrder.OPENED_AT_DESC
) -> Listing[Signal]:
    found = select_signals(visibility, wanted)
    return Listing(
        select(*found.c[Signal._fields]),
        Ordering(_sort_columns(found, order), descending=True),
        lambda row: Signal._make(row[: len(Signal._fields)]),
    )


def list_open_signals(visibility: Visibility, as_of: datetime | None) -> Listing[Signal]:
    """The open signals of `EACH_PARENT`, and of its deals, invoices and goals."""
    listing = list_signals(visibility, SignalFilter(status=SignalStatus.OPEN, as_of=as_of))
    signal = listing.statement.selected_columns
    return listing.where((signal.entity_id == EACH_PARENT) | (signal.account_id == EACH_PARENT))


async def load_signals(
    tx: Transaction, visibility: Visibility, ids: Iterable[str], wanted: SignalFilter | None = None
) -> dict[str, Signal]:
    found = select_signals(visibility, wanted or SignalFilter())
    rows = await select_among(tx, select(*found.c[Signal._fields]), found.c.id, ids)
    return {row.id: Signal._make(row) for row in rows}


async def reveals_of(tx: Transaction, signal_id: str) -> Sequence[str]:
    told_of: Sequence[str] = await tx.scalar(select(signals.c.reveals).filter_by(id=signal_id))
    return told_of


def select_signals(visibility: Visibility, wanted: SignalFilter) -> Subquery:
    """The signals that pass the filter, each with the decision that is in force on it."""
    source = _as_of(wanted.as_of) if wanted.as_of else signals
    decision = _decision_in_force(source, wanted.as_of)
    is_set_aside = decision.c.triage.in_((SignalTriage.SNOOZED, SignalTriage.DISMISSED))
    is_standing = source.c.status == SignalStatus.OPEN
    status = case((is_standing & is_set_aside, decision.c.triage), else_=source.c.status)
    acknowledged = decision.c.triage.is_not_distinct_from(SignalTriage.ACKNOWLEDGED)
    statement = (
        select(
            *(column for column in source.c if column.key != "status"),
            status.label("status"),
            acknowledged.label("acknowledged"),
            *decision.c["decided_at", "decided_by", "comment", "snoozed_until"],
        )
        .outerjoin_from(source, decision, true())
        .where(visibility.of_subjects(source.c.reveals))
    )
    if wanted.kinds is not None:
        statement = statement.where(among(source.c.kind, wanted.kinds))
    if wanted.entity_id is not None:
        statement = statement.where(source.c.entity_id == wanted.entity_id)
    if wanted.account_id is not None:
        statement = statement.where(source.c.account_id == wanted.account_id)
    if wanted.min_severity is not None:
        statement = statement.where(source.c.severity >= wanted.min_severity)
    if wanted.status is SignalStatus.CLEARED:
        statement = statement.where(~is_standing)
    elif wanted.status is not None:
        statement = statement.where(is_standing, status == wanted.status)
    if wanted.acknowledged is not None:
        statement = statement.where(acknowledged if wanted.acknowledged else ~acknowledged)
    return statement.subquery()


def _decision_in_force(source: FromClause, as_of: datetime | None) -> FromClause:
    """The latest decision, unless its time is up or the signal is now more severe."""
    made = select(signal_decisions).where(signal_decisions.c.signal_id == source.c.id)
    if as_of is not None:
        made = made.where(signal_decisions.c.decided_at <= as_of)
    last = made.order_by(signal_decisions.c.decided_at.desc()).limit(1).correlate(source).lateral()
    lasts = last.c.snoozed_until.is_(None) | (last.c.snoozed_until > (as_of or func.now()))
    holds = (last.c.triage != SignalTriage.REOPENED, last.c.severity >= source.c.severity, lasts)
    return select(last).where(*holds).correlate(source).lateral()


def _sort_columns(found: Subquery, order: SignalOrder) -> tuple[ColumnElement[Any], ...]:
    newest = (found.c.opened_at, found.c.id)
    if order is SignalOrder.OPENED_AT_DESC:
        return newest
    if order is SignalOrder.SEVERITY_DESC:
        return found.c.severity, *newest
    ranks = {status.value: -place for place, status in enumerate(SignalStatus)}
    is_waiting = cast(~found.c.acknowledged, Integer)
    earliness = cast(_EPOCH - func.coalesce(found.c.due_on, _NO_DATE), Integer)
    return (
        case(ranks, value=found.c.status).label("status_rank"),
        found.c.severity,
        is_waiting.label("is_waiting"),
        earliness.label("earliness"),
        *newest,
    )


def _as_of(moment: datetime) -> FromClause:
    """Each signal, at its last revision by then."""
    revision, earlier = signal_revisions, signal_revisions.alias("earlier")
    last = (
        select(func.max(earlier.c.updated_at))
        .where(earlier.c.id == signals.c.id, earlier.c.updated_at <= moment)
        .scalar_subquery()
    )
    columns = (revision.c.get(column.key, column) for column in signals.c)
    return (
        select(*columns)
        .join_from(signals, revision, revision.c.id == signals.c.id)
        .where(revision.c.updated_at == last)
        .subquery()
    )
