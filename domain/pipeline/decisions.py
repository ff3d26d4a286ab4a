"""Carries out a person's decision. Each kind of item has one line here."""

from collections.abc import Awaitable, Callable

from domain.authority.projection import plan_paths
from domain.hitl.items import HitlKind, Item, load_items
from domain.memories.sharing import apply_share
from domain.outbox.queue import JobKind, enqueue_next
from domain.pipeline.duplicates.merging import apply_candidate
from domain.pipeline.safety.history import reset_peak
from domain.pipeline.safety.holding import Settled
from domain.pipeline.safety.holds import close_holds, load_open_holds
from domain.pipeline.syncs import load_sync, update_sync
from domain.pipeline.triage import accept_baseline, accept_risk
from domain.pipeline.work import Work
from domain.pipeline.writing import count_changes, project
from domain.store.plan import make_plan
from domain.store.versions import Stamp, next_moment
from domain.tenancy.visibility import EVERYTHING
from models.database import Transaction

_REMOVAL_COUNTS = ("entities_removed", "edges_removed", "authority_paths_removed")


async def apply_decision(work: Work) -> None:
    async with work.claim.transaction() as tx:
        item = (await load_items(tx, EVERYTHING, [work.subject]))[work.subject]
        await _CARRY_OUT[item.kind](tx, item)
        await enqueue_next(tx, work.claim.job, JobKind.EVALUATE)


async def _remove_held(tx: Transaction, item: Item) -> None:
    """Remove what is still absent, as part of the sync that lost it."""
    hold = next((one for one in await load_open_holds(tx, item.lane) if one.id == item.id), None)
    if hold is None:  # its sync was rolled back meanwhile
        return
    removals = hold.removals
    stamp = Stamp(hold.sync_id, await next_moment(tx))
    plan = await make_plan(tx, stamp, removals)
    paths = await plan_paths(tx, plan, also=hold.subject_ids)
    await close_holds(tx, [hold.id], stamp.at)
    await reset_peak(tx, removals.connector_id)
    before, counts = (await load_sync(tx, hold.sync_id)).metrics, count_changes(plan, paths)
    metrics = {name: before.get(name, 0) + counts[name] for name in _REMOVAL_COUNTS}
    await update_sync(tx, hold.sync_id, metrics=metrics, written_at=stamp.at)
    settled = Settled(removals.connector_id, removals.assertions, removals.edges)
    await project(tx, plan, paths, settled)


_CARRY_OUT: dict[str, Callable[[Transaction, Item], Awaitable[None]]] = {
    HitlKind.MERGE_CANDIDATE: apply_candidate,
    HitlKind.DELETION_HOLD: _remove_held,
    HitlKind.RISK_ACCEPTANCE: accept_risk,
    HitlKind.BASELINE_CHANGE: accept_baseline,
    HitlKind.MEMORY_SHARE: apply_share,
}
