"""Signals' part in an evaluation, and the short job for what changes between evaluations."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from domain.exposure.updating import Exposed
from domain.findings.groups import Group
from domain.memories.conflicts import load_conflicts
from domain.outbox.alarms import set_alarm
from domain.outbox.queue import JobKind
from domain.pipeline.signalling.connectors import load_connector_facts, load_horizons
from domain.pipeline.work import Work
from domain.signals import evaluation
from domain.signals.agents import load_agents
from domain.signals.ledger import Ledger
from domain.signals.triage import announce_ended_snoozes
from domain.store.versions import next_moment
from models.database import Transaction


async def evaluate_signals(
    tx: Transaction,
    sync_id: str | None,
    now: datetime,
    groups: Sequence[Group],
    changed: Mapping[str, Collection[str]],
    linked: Collection[str] | None,
    exposed: Exposed | None,
) -> int:
    """With no `linked`, it judges everything. Returns how many signals it opened."""
    ledger = Ledger(tx, await load_agents(tx), now)
    snooze_ends_at = await announce_ended_snoozes(tx, now)
    horizons = await load_horizons(tx)
    if linked is None:
        await evaluation.judge_all_entities(ledger, horizons)
        await evaluation.judge_groups(ledger, None)
    else:
        await evaluation.judge_entities(ledger, horizons, changed, linked)
        await evaluation.judge_groups(ledger, groups)
    if exposed is not None:
        await evaluation.judge_exposure(ledger, exposed)
    await evaluation.judge_memories(ledger, await load_conflicts(tx))
    await evaluation.judge_clusters(ledger, is_all=linked is None)
    await _watch_the_clock(ledger, snooze_ends_at)
    await ledger.close(sync_id, is_full=linked is None)
    return ledger.opened


async def review_signals(work: Work) -> None:
    """After a failure or a person's decision, and when a snooze ends or a connector is late."""
    async with work.claim.transaction() as tx:
        ledger = Ledger(tx, await load_agents(tx), await next_moment(tx))
        snooze_ends_at = await announce_ended_snoozes(tx, ledger.now)
        await evaluation.judge_memories(ledger, await load_conflicts(tx))
        await evaluation.judge_clusters(ledger, is_all=True)
        await _watch_the_clock(ledger, snooze_ends_at)
        await ledger.close(None, is_full=False)


async def _watch_the_clock(ledger: Ledger, snooze_ends_at: datetime | None) -> None:
    """Judge the connectors, and ask to be woken when one is late or a snooze ends."""
    tx = ledger.tx
    stale_at = await evaluation.judge_connectors(ledger, await load_connector_facts(tx))
    due_at = min(filter(None, (snooze_ends_at, stale_at)), default=None)
    set_alarm(tx, JobKind.SIGNALS, due_at)
