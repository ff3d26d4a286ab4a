"""The last job of a sync, a decision or an export: packs for the findings that changed."""

from domain.evidence.bundles import sign_bundle
from domain.evidence.publishing import publish_batch
from domain.hitl.lifecycle import mark_applied
from domain.ids import Prefix, with_prefix
from domain.pipeline import invariants
from domain.pipeline.checkpoints import Stage
from domain.pipeline.finishing import finish_sync
from domain.pipeline.metrics import Metrics
from domain.pipeline.syncs import SyncStatus, load_sync
from domain.pipeline.work import Work
from models.database import Transaction


async def publish(work: Work) -> None:
    await work.progress.begin(Stage.PUBLISH)
    await work.claim.database.refresh_statistics()
    has_more = True
    while has_more:
        async with work.claim.transaction(ends_job=False) as tx:
            has_more = await publish_batch(tx, work.signer)
    async with work.claim.transaction() as tx:
        await work.progress.end(tx)
        if work.sync_id:
            await _complete(tx, work.sync_id)
        elif item_id := with_prefix(work.claim.job.subject, Prefix.HITL):
            await mark_applied(tx, item_id)
        elif bundle_id := with_prefix(work.claim.job.subject, Prefix.BUNDLE):
            await sign_bundle(tx, bundle_id, work.signer)
        await invariants.fail_abandoned_syncs(tx)


async def _complete(tx: Transaction, sync_id: str) -> None:
    sync = await load_sync(tx, sync_id)
    counted = Metrics(**sync.metrics)
    sealed = 0
    if sync.evaluated_at and counted.findings_changed:
        sealed = await invariants.count_packs(tx, sync_id, sync.evaluated_at)
        sync = await load_sync(tx, sync_id)  # the count may have found a violation
    violations = "; ".join(sync.violations)
    if violations:
        status = SyncStatus.COMPLETED_WITH_ERRORS
    else:
        status = SyncStatus.SUPERSEDED if sync.superseded_by else SyncStatus.COMPLETED
    metrics = {"evidence_packs_sealed": sealed}
    await finish_sync(tx, sync_id, status, metrics=metrics, last_error=violations or None)
