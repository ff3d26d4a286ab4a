"""A rollback is a new sync that undoes an earlier one. No breaker judges it."""

from domain.audit import log as audit
from domain.authority.projection import plan_paths
from domain.errors import Conflict, Invalid, SpineError
from domain.findings.baselines import forget_baselines
from domain.outbox.queue import JobKind, enqueue_next
from domain.pipeline.checkpoints import Stage
from domain.pipeline.quarantine import close_all_of
from domain.pipeline.requests import Request, start_request
from domain.pipeline.safety.history import reset_peak
from domain.pipeline.safety.holding import Settled
from domain.pipeline.safety.holds import held_subjects
from domain.pipeline.syncs import (
    Sync,
    SyncStatus,
    load_sync,
    require_sync,
    update_sync,
)
from domain.pipeline.work import Work
from domain.pipeline.writing import count_changes, project
from domain.store.assertions import MERGES
from domain.store.plan import Changes, make_plan
from domain.store.undoing import mark_undone, plan_undoing
from domain.store.versions import Stamp, next_moment
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction

_MOST_LISTED = 200


def obstacle_to_rollback(sync: Sync) -> SpineError | None:
    if not SyncStatus(sync.status).is_final:
        return Conflict("it is still running: wait until it has ended", field="id")
    if sync.connector_id == MERGES:
        return Invalid("a merge is taken back with undoMerge, not rolled back", field="id")
    if sync.applied_at is None or sync.superseded_by or sync.importer == Request.ASSEMBLY:
        return Invalid("it changed no entity or edge, so there is nothing to roll back", field="id")
    if sync.rolled_back_by:
        return Conflict("it has already been rolled back", field="id")
    return None


async def request_rollback(tx: Transaction, member: Member, sync_id: str) -> Sync:
    member.require(Ability.OPERATE)
    target = await require_sync(tx, sync_id)
    if obstacle := obstacle_to_rollback(target):
        raise obstacle
    own = {"connector_id": target.connector_id, "external_id": f"rollback of {sync_id}"}
    sync = await start_request(tx, member.user_id, Request.ROLLBACK, origin_id=sync_id, **own)
    if sync is None:
        raise Conflict("it has already been rolled back, or is about to be", field="id")
    audit.record(tx, member.user_id, "sync.rollback", sync_id, {"rollbackSyncId": sync.id})
    return sync


async def roll_back(work: Work) -> None:
    async with work.claim.transaction() as tx:
        sync = await load_sync(tx, work.subject)
        target_id, connector_id = str(sync.origin_id), sync.connector_id
        await work.progress.begin(Stage.RECONCILE)
        changes, skipped_entities, skipped_edges = await plan_undoing(tx, connector_id, target_id)
        stamp = Stamp(sync.id, await next_moment(tx))
        plan = await make_plan(tx, stamp, changes)
        paths = await plan_paths(tx, plan)
        # A path that has no support but a hold goes only with that hold's approval.
        held = await held_subjects(tx, except_sync_id=target_id)
        as_it_is = await plan_paths(
            tx, await make_plan(tx, stamp, Changes(connector_id)), also=held
        )
        kept = {path.id for path in as_it_is.removed}
        paths.removed = [path for path in paths.removed if path.id not in kept]

        await work.progress.begin(Stage.PROJECT)
        await mark_undone(tx, target_id, plan)
        await close_all_of(tx, target_id)
        target = await load_sync(tx, target_id)
        if target.evaluated_at:
            await forget_baselines(tx, target.evaluated_at)
        if target.importer == Request.ROLLBACK and target.origin_id:  # which then stands again
            await update_sync(tx, target.origin_id, rolled_back_by=None)
        await reset_peak(tx, connector_id)
        await update_sync(tx, target_id, rolled_back_by=sync.id)
        counts = count_changes(plan, paths)
        metrics = counts | {
            "records_received": counts["entities_created"] + counts["entities_updated"],
            "rows_skipped": len(skipped_entities) + len(skipped_edges),
        }
        skipped = {*skipped_entities, *(edge.source_id for edge in skipped_edges)}
        report = {"skipped": sorted(skipped)[:_MOST_LISTED]}
        gone = [key for key, said in changes.assertions.items() if said is None or said.placeholder]
        lost = [key for key, said in changes.edges.items() if said is None]
        await project(tx, plan, paths, Settled(connector_id, set(gone), set(lost), target_id))
        await update_sync(tx, sync.id, applied_at=stamp.at, metrics=metrics, report=report)
        await work.progress.end(tx)
        await enqueue_next(tx, work.claim.job, JobKind.EVALUATE)
