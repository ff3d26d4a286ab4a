"""One evaluation's bookkeeping: it runs triggers, and makes the stored signals match."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ARRAY, Text, any_, bindparam, select

from domain.feeds.log import Feed, publish
from domain.ids import Prefix, derive_id
from domain.signals.agents import Agent
from domain.signals.runs import Run, record_runs
from domain.signals.signals import SignalChange, SignalStatus
from domain.signals.trigger import Draft, Limits, Subject, Trigger
from models.bulk import among_given, insert_rows, select_given, upsert_rows
from models.database import Transaction
from models.signals import signal_revisions, signals

F = TypeVar("F")

_REVISED = ("id", "updated_at", "status", "severity", "title", "explanation", "evidence")


class Firing(NamedTuple):
    trigger: Trigger[Any]
    subject: Subject
    draft: Draft


class _Stored(NamedTuple):
    id: str
    opened_at: datetime
    updated_at: datetime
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
    reveals: list[str]


_STANDING = select(*signals.c[_Stored._fields]).where(
    signals.c.status == SignalStatus.OPEN,
    signals.c.kind == any_(bindparam("kinds", type_=ARRAY(Text))),
)
_STANDING_ON = _STANDING.where(among_given(signals.c.subject))


class Ledger:
    def __init__(self, tx: Transaction, agents: Sequence[Agent], now: datetime) -> None:
        self.tx = tx
        self.now = now
        self._agent_of = {trigger.kind: agent for agent in agents for trigger in agent.triggers}
        self._checked: Counter[str] = Counter()  # by agent
        self._changes: defaultdict[str, Counter[SignalChange]] = defaultdict(Counter)
        self.concerned: set[str] = set()  # the accounts, or else entities, whose signals changed

    @property
    def opened(self) -> int:
        return sum(counts[SignalChange.OPENED] for counts in self._changes.values())

    def is_on(self, trigger: Trigger[Any]) -> bool:
        return self._agent_of[trigger.kind].enabled

    def limits(self, trigger: Trigger[Any]) -> Limits:
        return self._agent_of[trigger.kind].limits(trigger)

    def fire(self, triggers: Iterable[Trigger[F]], facts: Mapping[Subject, F]) -> list[Firing]:
        running = [(one, self.limits(one)) for one in triggers if self.is_on(one)]
        for agent in {self._agent_of[trigger.kind].name for trigger, _ in running}:
            self._checked[agent] += len(facts)
        return [
            Firing(trigger, subject, draft)
            for subject, known in facts.items()
            for trigger, limits in running
            if (draft := trigger.check(known, limits, self.now))
        ]

    async def settle(
        self,
        triggers: Iterable[Trigger[Any]],
        subject_ids: Collection[str] | None,
        firings: Iterable[Firing],
    ) -> None:
        """Store the firings, and clear all other signals of these kinds on these subjects.

        `subject_ids` of None means every subject.
        """
        kinds = [trigger.kind for trigger in triggers]
        if subject_ids is None:
            rows = await self.tx.all(_STANDING, kinds=kinds)
        else:
            rows = await select_given(self.tx, _STANDING_ON, subject_ids, kinds=kinds)
        before = {row.id: _Stored._make(row) for row in rows}
        changes = list(self._compare(before.values(), firings))
        changed = [signal for signal, _ in changes]
        for signal in changed:
            states = (signal, before.get(signal.id, signal))
            self.concerned.update(filter(None, (one.account_id or one.entity_id for one in states)))
        await upsert_rows(self.tx, signals, _Stored._fields, changed, overwrite=_Stored._fields[1:])
        await insert_rows(self.tx, signal_revisions, _REVISED, map(attrgetter(*_REVISED), changed))
        publish(self.tx, Feed.SIGNALS, [(signal.id, change) for signal, change in changes])
        for signal, change in changes:
            self._changes[self._agent_of[signal.kind].name][change] += 1

    async def close(self, sync_id: str | None, *, is_full: bool) -> None:
        """Record a run of each agent that had something to do."""
        runs = []
        for agent in sorted({*+self._checked, *self._changes}):
            counts = self._changes[agent]
            updated = counts[SignalChange.UPDATED] + counts[SignalChange.ESCALATED]
            figures = (counts[SignalChange.OPENED], updated, counts[SignalChange.CLEARED])
            runs.append(Run(agent, self.now, sync_id, is_full, self._checked[agent], *figures))
        await record_runs(self.tx, runs)

    def _compare(
        self, standing: Iterable[_Stored], firings: Iterable[Firing]
    ) -> Iterator[tuple[_Stored, SignalChange]]:
        unconfirmed = {(one.subject, one.kind): one for one in standing}
        for signal in sorted(map(self._new, firings), key=attrgetter("subject", "kind")):
            before = unconfirmed.pop((signal.subject, signal.kind), None)
            if before is None:
                yield signal, SignalChange.OPENED
                continue
            reveals = sorted({*signal.reveals, *before.reveals})  # its revisions stay readable
            after = signal._replace(id=before.id, opened_at=before.opened_at, reveals=reveals)
            if after.severity > before.severity:
                yield after, SignalChange.ESCALATED
            elif after != before._replace(updated_at=self.now):
                yield after, SignalChange.UPDATED
        for _, gone in sorted(unconfirmed.items()):
            cleared = gone._replace(status=SignalStatus.CLEARED, updated_at=self.now)
            yield cleared, SignalChange.CLEARED

    def _new(self, firing: Firing) -> _Stored:
        trigger, subject, draft = firing
        return _Stored(
            id=derive_id(Prefix.SIGNAL, self.tx.tenant_id, trigger.kind, subject.id, self.now),
            opened_at=self.now,
            updated_at=self.now,
            kind=trigger.kind,
            subject=subject.id,
            entity_id=subject.entity_id,
            account_id=subject.account_id,
            status=SignalStatus.OPEN,
            severity=draft.severity,
            title=draft.title,
            explanation=draft.explanation,
            evidence=dict(draft.evidence),
            due_on=draft.due_on,
            reveals=sorted({*trigger.reveals, *draft.reveals}),
        )
