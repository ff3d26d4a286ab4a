"""Acknowledging, snoozing and dismissing signals."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import Executable, bindparam, func, select, update

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.feeds.log import Feed, publish
from domain.hitl.decisions import check_comment
from domain.outbox.queue import JobKind, enqueue
from domain.signals.signals import Signal, SignalChange, SignalStatus, SignalTriage, load_signals
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.bulk import insert_rows
from models.database import Transaction
from models.signals import signal_decisions, signals

MOST_AT_ONCE = 200
LONGEST_SNOOZE = timedelta(days=366)
_VERBS = {
    SignalTriage.ACKNOWLEDGED: "acknowledge",
    SignalTriage.SNOOZED: "snooze",
    SignalTriage.DISMISSED: "dismiss",
    SignalTriage.REOPENED: "reopen",
}


async def triage_signals(
    tx: Transaction,
    member: Member,
    ids: Sequence[str],
    triage: SignalTriage,
    comment: str | None,
    snoozed_until: datetime | None = None,
) -> list[Signal]:
    """All of them, or none."""
    member.require(Ability.TRIAGE)
    check_comment(comment, "comment")
    ids = list(dict.fromkeys(ids))
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise Invalid(f"give 1 to {MOST_AT_ONCE} signals", field="ids")
    now = await tx.scalar(select(func.clock_timestamp()))
    if snoozed_until and not now < snoozed_until <= now + LONGEST_SNOOZE:
        raise Invalid("a snooze ends in the future, and within a year", field="until")
    found = await load_signals(tx, member.visibility, ids)
    for key in ids:
        if key not in found:
            raise NotFound(f"there is no signal {key!r}", field="ids")
        if found[key].status == SignalStatus.CLEARED:
            raise Conflict(f"{key} has cleared", field="ids")

    await insert_rows(
        tx,
        signal_decisions,
        ("signal_id", "severity"),
        ((key, found[key].severity) for key in ids),
        decided_at=now,
        triage=triage,
        decided_by=member.user_id,
        comment=comment,
        snoozed_until=snoozed_until,
    )
    for signal in found.values():
        seen = {"kind": signal.kind, "severity": signal.severity, "title": signal.title}
        details = {"seen": seen, "comment": comment, "until": snoozed_until}
        audit.record(tx, member.user_id, f"signal.{_VERBS[triage]}", signal.id, details)
    publish(tx, Feed.SIGNALS, [(key, SignalChange(triage)) for key in ids])
    await enqueue(tx, JobKind.SIGNALS, None, lane=None)  # for clusters, and the end of a snooze
    decided = await load_signals(tx, member.visibility, ids)
    return [decided[key] for key in ids]


async def announce_ended_snoozes(tx: Transaction, now: datetime) -> datetime | None:
    """Lists show a signal again by themselves; feeds must be told. Returns when the next ends."""
    ending, following = _snooze_statements()
    ended = await tx.scalars(ending, now=now)
    publish(tx, Feed.SIGNALS, [(key, SignalChange.REOPENED) for key in sorted(ended)])
    next_end: datetime | None = await tx.scalar(following)
    return next_end


@cache
def _snooze_statements() -> tuple[Executable, Executable]:
    """One that touches the signals whose snoozes have ended, and one for the next end."""
    now = bindparam("now", type_=signals.c.updated_at.type)
    snooze, later = signal_decisions.c, signal_decisions.alias("later").c
    replaced = select(later.signal_id).where(
        later.signal_id == snooze.signal_id, later.decided_at > snooze.decided_at
    )
    unannounced = (
        signals.c.id == snooze.signal_id,
        signals.c.status == SignalStatus.OPEN,
        signals.c.severity <= snooze.severity,
        signals.c.updated_at < snooze.snoozed_until,
        ~replaced.exists(),
    )
    ending = update(signals).where(*unannounced, snooze.snoozed_until <= now).values(updated_at=now)
    next_end = select(func.min(snooze.snoozed_until)).where(*unannounced)
    return ending.returning(signals.c.id), next_end
