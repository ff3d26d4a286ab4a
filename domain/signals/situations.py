"""Situations: open signals that mean more together.

They are grouped as they are read, so each caller's are made of the signals that they may see.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Subquery, Text, false, func, literal, select, union_all

from domain.ids import Prefix
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.severity import Severity
from domain.signals.signals import SignalFilter, SignalStatus, select_signals
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, Key
from models.bulk import among, select_among
from models.database import Transaction


class SituationKind(StrEnum):
    CHURN_RISK = "CHURN_RISK"
    RENEWAL_AT_RISK = "RENEWAL_AT_RISK"
    DATA_INCIDENT = "DATA_INCIDENT"
    EXPOSURE = "EXPOSURE"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class Situation(NamedTuple):
    id: str
    kind: str
    severity: int
    account_id: str | None
    connector_id: str | None
    signal_count: int
    signal_ids: Sequence[str]  # the most severe first
    since: datetime


@dataclass(frozen=True)
class SituationFilter:
    kinds: Sequence[SituationKind] | None = None
    entity_id: str | None = None
    min_severity: Severity | None = None
    as_of: datetime | None = None


class _Rule(NamedTuple):
    """Two or more kinds of signal on one account or connector, with `anchor` among them."""

    kind: SituationKind
    signs: Sequence[str]  # each counts from medium, which leaves out a rise in ARR
    anchor: str | None = None


_CHURN_SIGNS = (
    "health_drop",
    "engagement_drop",
    "support_escalation",
    "arr_change",
    "goal_at_risk",
    "invoice_overdue",
)
_RULES = (
    _Rule(SituationKind.CHURN_RISK, _CHURN_SIGNS),
    _Rule(SituationKind.RENEWAL_AT_RISK, _CHURN_SIGNS, "renewal_approaching"),
    _Rule(SituationKind.DATA_INCIDENT, ("sync_failed", "stale_data", "deletion_held")),
    _Rule(SituationKind.EXPOSURE, (*_CHURN_SIGNS, "renewal_approaching"), "data_exposed"),
)


def list_situations(visibility: Visibility, wanted: SituationFilter) -> Listing[Situation]:
    """The most severe first, and then those with the most signals."""
    found = _situations(visibility, wanted.entity_id, wanted.as_of)
    statement = select(found)
    if wanted.kinds is not None:
        statement = statement.where(among(found.c.kind, wanted.kinds))
    if wanted.min_severity is not None:
        statement = statement.where(found.c.severity >= wanted.min_severity)
    ordering = Ordering(found.c["severity", "signal_count", "id"], descending=True)
    return Listing(statement, ordering, lambda row: Situation._make(row[: len(Situation._fields)]))


def list_situations_of(visibility: Visibility, as_of: datetime | None) -> Listing[Situation]:
    """The situations of the account `EACH_PARENT`."""
    listing = list_situations(visibility, SituationFilter(as_of=as_of))
    return listing.where(listing.statement.selected_columns.account_id == EACH_PARENT)


async def load_situations(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Situation]:
    found = _situations(visibility, None)
    rows = await select_among(tx, select(found), found.c.id, ids)
    return {row.id: Situation._make(row) for row in rows}


def _situations(
    visibility: Visibility, account_id: str | None, as_of: datetime | None = None
) -> Subquery:
    open_signals = select_signals(
        visibility, SignalFilter(status=SignalStatus.OPEN, account_id=account_id, as_of=as_of)
    )
    return union_all(*(_grouped(rule, open_signals) for rule in _RULES)).subquery()


def _grouped(rule: _Rule, open_signals: Subquery) -> AnySelect:
    signal = open_signals.c
    is_sign = signal.kind.in_(rule.signs) & (signal.severity >= Severity.MEDIUM)
    is_anchor = signal.kind == rule.anchor if rule.anchor else false()
    subject = func.coalesce(signal.account_id, signal.subject)
    identity = func.concat_ws(":", signal.tenant_id, rule.kind.value, subject)
    digest = func.left(func.encode(func.sha256(func.convert_to(identity, "UTF8")), "hex"), 24)
    worst_first = func.array_agg(signal.id).aggregate_order_by(signal.severity.desc(), signal.id)
    columns: tuple[ColumnElement[Any], ...] = (
        func.concat(f"{Prefix.SITUATION}:", digest, type_=Key),
        literal(rule.kind.value, Text),
        func.max(signal.severity),
        signal.account_id,
        func.max(signal.evidence["connector_id"].astext),
        func.count(),
        worst_first,
        func.min(signal.opened_at),
    )
    statement = (
        select(*(one.label(key) for key, one in zip(Situation._fields, columns, strict=True)))
        .where(is_sign | is_anchor)
        .group_by(signal.tenant_id, signal.account_id, subject)
        .having(func.count(signal.kind.distinct()) >= 2)
    )
    return statement.having(func.bool_or(is_anchor)) if rule.anchor else statement
