"""Insights: what happened, why it matters and what to do, in words that rules choose."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from domain.actions.suggesting import Suggestion
from domain.assistant.advice import ADVICE, advice_for
from domain.assistant.sources import Source, Sources
from domain.exposure.customers import Totals
from domain.findings.findings import Finding
from domain.findings.groups import Group
from domain.hitl.items import Item
from domain.ids import digest
from domain.severity import Severity
from domain.signals.signals import Signal
from domain.signals.situations import Situation, SituationKind
from domain.signals.triggers.cluster import SIGNAL_CLUSTER
from domain.signals.wording import counted, money
from domain.store.entity import Entity

_MOST_TOLD = 3


class InsightKind(StrEnum):
    ACCOUNT = "account"
    FINDINGS = "findings"
    SIGNALS = "signals"
    QUEUE = "queue"


class Insight(NamedTuple):
    key: str
    kind: InsightKind
    severity: int
    title: str
    what_happened: str
    why: str
    what_to_do: str
    entity_id: str | None
    citations: Sequence[Source]
    suggestions: Sequence[Suggestion] = ()


def of_account(
    tenant_id: UUID, account: Entity, signals: Sequence[Signal], situation: Situation | None
) -> Insight:
    insight = of_signals(tenant_id, signals)
    label = SituationKind(situation.kind).label if situation else None
    arr = account.fields.get("arr")
    return insight._replace(
        kind=InsightKind.ACCOUNT,
        title=f"{account.name}: {label.lower()}" if label else insight.title,
        why=f"{insight.why} Its ARR is {money(arr)}." if arr else insight.why,
        entity_id=account.id,
    )


def of_signals(tenant_id: UUID, signals: Sequence[Signal]) -> Insight:
    """Give the signals of one subject, the worst first."""
    worst = signals[0]
    causes = [one for one in signals if one.kind != SIGNAL_CLUSTER.kind] or signals
    told = causes[:_MOST_TOLD]
    more = " There are other signals too." if len(causes) > len(told) else ""
    return Insight(
        key=digest(tenant_id, worst.account_id or worst.subject),
        kind=InsightKind.SIGNALS,
        severity=worst.severity,
        title=worst.title,
        what_happened=" ".join(f"{one.title}." for one in told) + more,
        why=" ".join(dict.fromkeys(ADVICE[one.kind].why for one in told)),
        what_to_do=" ".join(advice_for(told, ())),
        entity_id=worst.entity_id,
        citations=_numbered((one.id, one.title) for one in signals),
    )


def of_group(tenant_id: UUID, group: Group, worst: Finding, customers: Totals | None) -> Insight:
    return Insight(
        key=digest(tenant_id, group.id),
        kind=InsightKind.FINDINGS,
        severity=group.severity,
        title=group.title,
        what_happened=worst.explanation,
        why=f"It is the cause of {counted(group.finding_count, 'active finding')}."
        + (_at_stake(customers) if customers else ""),
        what_to_do=" ".join(advice_for((), [worst])),
        entity_id=group.cause_id or worst.entity_id,
        citations=_numbered(((group.id, group.title), (worst.id, worst.explanation))),
    )


def of_queue(tenant_id: UUID, waiting: int, oldest: Sequence[Item]) -> Insight:
    return Insight(
        key=digest(tenant_id, InsightKind.QUEUE),
        kind=InsightKind.QUEUE,
        severity=Severity.MEDIUM,
        title=f"The review queue has {counted(waiting, 'item')} for you",
        what_happened=f"The oldest has waited since {oldest[0].created_at:%Y-%m-%d}.",
        why="Nothing in the queue takes effect until a person approves it.",
        what_to_do="Decide the oldest first.",
        entity_id=None,
        citations=_numbered((one.id, one.title) for one in oldest),
    )


def _at_stake(customers: Totals) -> str:
    if not customers.account_count:
        return ""
    sums = (
        money({"amount": str(customers.arr[code]), "currency": code})
        for code in sorted(customers.arr)
    )
    arr = f", with an ARR of {' and '.join(sums)}" if customers.arr else ""
    return f" It touches the data of {counted(customers.account_count, 'customer')}{arr}."


def _numbered(named: Iterable[tuple[str, str]]) -> list[Source]:
    sources = Sources()
    return [sources.add(*one) for one in named]
