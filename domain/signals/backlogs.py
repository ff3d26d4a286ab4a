"""Old cases. When a source has many of one kind, one signal stands for them all."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select

from domain.paging import Listing
from domain.signals.ledger import Firing
from domain.signals.signals import Signal, SignalStatus
from domain.signals.trigger import Draft, Limits, Subject, Trigger
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.visibility import Visibility
from models.bulk import among, batches, insert_rows
from models.database import Transaction
from models.signals import signal_backlogs
from models.spine import entities

MOST_APART = 10  # up to this many, each case keeps a signal of its own


class Backlog(NamedTuple):
    kind: str
    source_system: str
    size: int
    sample: Sequence[str]  # all of its entities, unless it is folded

    @property
    def is_folded(self) -> bool:
        return self.size > MOST_APART

    @property
    def subject(self) -> Subject:
        return Subject(f"backlog:{self.source_system}")


_KEY = signal_backlogs.c["kind", "source_system"]
_SAMPLE = func.array_agg(signal_backlogs.c.entity_id)[1:MOST_APART]
_BACKLOGS = select(*_KEY, func.count(), _SAMPLE).group_by(*_KEY)


async def load_backlogs(tx: Transaction) -> list[Backlog]:
    return list(map(Backlog._make, await tx.all(_BACKLOGS)))


async def replace_cases(
    tx: Transaction, entity_ids: Collection[str] | None, firings: Iterable[Firing]
) -> None:
    """Store the old cases of these entities in place of their earlier ones. None means all."""
    if entity_ids is None:
        await tx.execute(delete(signal_backlogs))
    for batch in batches(entity_ids or ()):
        await tx.execute(delete(signal_backlogs).where(among(signal_backlogs.c.entity_id, batch)))
    cases = (
        (subject.id, trigger.kind, subject.source_system)
        for trigger, subject, draft in firings
        if draft.is_old
    )
    await insert_rows(tx, signal_backlogs, ("entity_id", "kind", "source_system"), cases)


def summarise(backlog: Backlog, trigger: Trigger[Any], limits: Limits) -> Firing:
    if trigger.backlog is None:
        raise ValueError(f"{trigger.kind} has old cases, but no wording for them")
    source = backlog.source_system
    draft = Draft(
        trigger.backlog.severity,
        trigger.backlog.title.format(count=f"{backlog.size:,}", source=source, **limits),
        f"This source has more than {MOST_APART} old cases, so one signal stands for them all."
        " Recent cases have their own.",
        {"backlog_of": source, "count": backlog.size},
    )
    return Firing(trigger, backlog.subject, draft)


def list_backlog(visibility: Visibility, signal: Signal) -> Listing[Entity] | None:
    """The entities behind a backlog's signal. None for any other signal."""
    source = signal.evidence.get("backlog_of")
    if source is None or signal.status == SignalStatus.CLEARED:
        return None
    cases = select(signal_backlogs.c.entity_id).filter_by(kind=signal.kind, source_system=source)
    return list_entities(visibility, EntityFilter()).where(entities.c.id.in_(cases))
