"""The second job of a sync, and the daily review: findings and signals. They write no graph."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import delete, select

from domain.exposure.updating import update_exposure
from domain.findings.evaluation import evaluate_findings
from domain.hitl.lifecycle import expire_items
from domain.outbox.queue import JobKind, enqueue_next
from domain.pipeline.checkpoints import Stage
from domain.pipeline.confirming import Touched, follow_actions
from domain.pipeline.duplicates.candidates import update_candidates
from domain.pipeline.invariants import check_path_findings
from domain.pipeline.retention import Retention, apply_retention
from domain.pipeline.safety.holds import held_subjects
from domain.pipeline.signalling.review import evaluate_signals
from domain.pipeline.syncs import update_sync
from domain.pipeline.work import Work
from domain.pipeline.writing import mark_outdated
from domain.registry.graph import JUDGED_TYPES
from domain.rollups.counting import update_rollups
from domain.search.indexing import update_index
from domain.store.versions import next_moment
from domain.telemetry.counting import count
from domain.telemetry.metrics import FINDINGS_OPENED, FINDINGS_RESOLVED
from domain.tenancy.idempotency import prune_keys
from models.base import valid
from models.database import Transaction
from models.spine import entities
from models.syncs import pending_evaluations


async def evaluate_changes(work: Work) -> None:
    """Judge all that has changed since the last evaluation, by whichever sync."""
    await work.claim.database.refresh_statistics()
    async with work.claim.transaction() as tx:
        await work.progress.begin(Stage.EVALUATE)
        await _evaluate(tx, work, await _take_pending(tx))
        await work.progress.end(tx)


async def review_daily(retention: Retention, work: Work) -> None:
    """Judge everything, since time alone brings renewals nearer and lets credentials expire."""
    async with work.claim.transaction() as tx:
        await mark_outdated(tx, None)
        await _evaluate(tx, work, await _take_pending(tx))
        await apply_retention(tx, retention)
        await prune_keys(tx)
        await expire_items(tx)


class Pending(NamedTuple):
    entity_ids: set[str]  # whose findings and signals may be out of date
    changed: Mapping[str, set[str]]  # by type: those that have a new version
    is_everything: bool
    touched: Touched


async def _take_pending(tx: Transaction) -> Pending:
    taken = await tx.all(delete(pending_evaluations).returning(pending_evaluations))
    entity_ids = {key for row in taken for key in row.entity_ids or ()}
    changed, touched = defaultdict(set), defaultdict[str, set[str]](set)
    for row in taken:
        if row.sync_id:
            touched[row.sync_id].update(row.entity_ids)
        for type_, keys in (row.changed or {}).items():
            changed[type_].update(keys)
    if is_everything := any(row.entity_ids is None for row in taken):
        judged = entities.c.type.in_(("account", *JUDGED_TYPES))
        entity_ids.update(await tx.scalars(select(entities.c.id).where(valid(entities), judged)))
    return Pending(entity_ids, dict(changed), is_everything, touched)


async def _evaluate(tx: Transaction, work: Work, pending: Pending) -> None:
    entity_ids = pending.entity_ids
    now, held = await next_moment(tx), await held_subjects(tx)
    findings = await evaluate_findings(tx, entity_ids, now, held)
    await count(tx, FINDINGS_OPENED.of(findings.opened) | FINDINGS_RESOLVED.of(findings.resolved))
    exposed = await update_exposure(
        tx, entity_ids, pending.changed, now, held, is_everything=pending.is_everything
    )
    linked = None if pending.is_everything else entity_ids
    metrics = {
        "findings_opened": findings.opened,
        "findings_updated": findings.updated,
        "findings_resolved": findings.resolved,
        "signals_opened": await evaluate_signals(
            tx, work.sync_id, now, findings.groups, pending.changed, linked, exposed
        ),
    }
    changed_ids = set().union(*pending.changed.values())
    await update_rollups(tx, changed_ids, now, rebuild=pending.is_everything)
    await update_index(tx, changed_ids)
    await check_path_findings(tx, work.sync_id, entity_ids - held)
    await update_candidates(tx, pending.changed)
    metrics["findings_updated"] += await follow_actions(tx, work.sync_id, now, pending.touched)
    if work.sync_id:
        await update_sync(tx, work.sync_id, evaluated_at=now, metrics=metrics)
    await enqueue_next(tx, work.claim.job, JobKind.PUBLISH)
