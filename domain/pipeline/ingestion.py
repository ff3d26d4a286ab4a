"""The first job of a sync: import, resolve, reconcile and project, in one commit."""

from domain.language.consent import ModelUse, model_for
from domain.outbox.queue import JobKind, enqueue_next
from domain.pipeline.checkpoints import Stage
from domain.pipeline.duplicates.following import follow_merges
from domain.pipeline.model_checks import ModelChecks
from domain.pipeline.observed import observe_fields
from domain.pipeline.payloads import read_scan
from domain.pipeline.quarantine import update_quarantine
from domain.pipeline.quotas import admit_scan
from domain.pipeline.reconciliation import reconcile
from domain.pipeline.relations import executions_of, periods_of
from domain.pipeline.report import build_report
from domain.pipeline.resolution import resolve
from domain.pipeline.safety.history import Newer, load_newer, record_sightings
from domain.pipeline.syncs import Sync, load_sync, update_sync
from domain.pipeline.work import Work
from domain.pipeline.writing import mark_outdated, project
from domain.sources.scan import Scan
from domain.store.graph import Graph
from domain.store.usage import record_usage
from domain.store.versions import Stamp, next_moment
from domain.telemetry.counting import count
from domain.telemetry.metrics import BREAKER_TRIPS, RECORDS_QUARANTINED, RECORDS_RECEIVED
from domain.tenancy.tenants import load_tenant
from models.database import Transaction


async def ingest(work: Work) -> None:
    async with work.claim.transaction() as tx:
        sync = await load_sync(tx, work.subject)
        await work.progress.begin(Stage.IMPORT)
        scan = await read_scan(tx, sync)
        await admit_scan(tx, sync, scan)
        newer = await load_newer(tx, sync)
        if newer_id := newer.superseding(sync, scan.scope):
            stamp = Stamp(sync.id, await next_moment(tx))
            await _keep_usage(tx, stamp, scan)
            await update_sync(tx, sync.id, applied_at=stamp.at, superseded_by=newer_id)
        else:
            await _apply(tx, work, sync, scan, newer)
        await work.progress.end(tx)
        await enqueue_next(tx, work.claim.job, JobKind.EVALUATE)


async def _apply(tx: Transaction, work: Work, sync: Sync, scan: Scan, newer: Newer) -> None:
    newer.require_known()
    tenant = await load_tenant(tx)
    await work.progress.begin(Stage.RESOLVE)
    checks = None
    if work.checker and model_for(work.checker.model, tenant, ModelUse.RECORD_CHECKS):
        checks = await ModelChecks.load(tx, sync, work.checker)
    resolution = await resolve(tx, tenant, sync, scan, newer, checks)

    await work.progress.begin(Stage.RECONCILE)
    outcome = await reconcile(tx, tenant, sync, scan, resolution, newer)

    await work.progress.begin(Stage.PROJECT)
    stamp = outcome.plan.stamp
    await _keep_usage(tx, stamp, scan)
    await update_quarantine(tx, sync, resolution, stamp.at)
    await observe_fields(tx, sync, scan, resolution, stamp.at)
    await record_sightings(tx, sync, scan.scope, outcome.spoken_of, outcome.edges)
    await project(tx, outcome.plan, outcome.paths, outcome.settled, outcome.blocked)
    await follow_merges(tx, tenant.schema, sync, scan.merges)
    await update_sync(
        tx,
        sync.id,
        applied_at=stamp.at,
        peak_count=outcome.peak_count,
        metrics=outcome.metrics,
        report=await build_report(tx, scan, resolution),
    )
    await count(
        tx,
        RECORDS_RECEIVED.of(outcome.metrics["records_received"])
        | RECORDS_QUARANTINED.of(outcome.metrics["records_quarantined"])
        | BREAKER_TRIPS.of(1 if outcome.blocked else 0),
    )


async def _keep_usage(tx: Transaction, stamp: Stamp, scan: Scan) -> None:
    executions, periods = executions_of(scan, tx.tenant_id), periods_of(scan, tx.tenant_id)
    if concerned := await record_usage(tx, stamp, list(executions), list(periods)):
        await mark_outdated(tx, await Graph(tx).ancestors(concerned), sync_id=stamp.sync_id)
