"""The end of a sync: its status, and what metrics, the log and its trace say of it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, cast

import structlog
from sqlalchemy import func

from domain.pipeline.checkpoints import Checkpoint, load_checkpoints
from domain.pipeline.syncs import Sync, SyncStatus, load_sync, update_sync
from domain.telemetry import metrics, tracing
from domain.telemetry.counting import count
from domain.tenancy.visibility import EVERYTHING
from models.database import LastStep, Transaction

log = structlog.get_logger()


async def finish_sync(tx: Transaction, sync_id: str, status: SyncStatus, **values: Any) -> None:
    await update_sync(tx, sync_id, status=status, finished_at=func.clock_timestamp(), **values)
    sync = await load_sync(tx, sync_id)
    stages = (await load_checkpoints(tx, EVERYTHING, [sync_id])).get(sync_id, [])
    await count(tx, _counts(sync, stages))
    # Last, so that a worker that has lost the job's lease says nothing.
    tx.before_commit(LastStep.REPORTS, sync_id, partial(_report, tx, sync, stages))


def _counts(sync: Sync, stages: Sequence[Checkpoint]) -> metrics.Counts:
    if sync.status == SyncStatus.FAILED:  # it is timed if it is ever completed
        return metrics.SYNCS_FAILED.of()
    counts = metrics.SYNCS_COMPLETED.of() | metrics.SYNC_DURATION.of(_took(sync, sync.submitted_at))
    if sync.evaluated_at:
        counts |= metrics.EVIDENCE_DELAY.of(_took(sync, sync.evaluated_at))
    for one in stages:
        if one.finished_at:
            seconds = (one.finished_at - one.started_at).total_seconds()
            counts |= metrics.STAGE_DURATION.of(seconds, one.stage)
    return counts


async def _report(tx: Transaction, sync: Sync, stages: Sequence[Checkpoint]) -> None:
    figures = {name: one for name, one in sync.metrics.items() if one and isinstance(one, int)}
    told = {"status": sync.status, "seconds": round(_took(sync, sync.submitted_at), 3), **figures}
    if error_code := _error_code(sync):
        log.error("sync finished", error_code=error_code, **told)
    else:
        log.info("sync finished", **told)
    if tracing.is_exporting():
        tracing.record(_span(tx, sync, stages))


def _span(tx: Transaction, sync: Sync, stages: Sequence[Checkpoint]) -> tracing.PastSpan:
    ended_at, error_code = cast(datetime, sync.finished_at), _error_code(sync)
    children = [
        tracing.PastSpan(
            f"sync.{one.stage}",
            one.started_at,
            one.finished_at or ended_at,
            {"spine.attempt": one.attempts},
            error_code if one.stage == sync.failed_stage else None,
        )
        for one in stages
    ]
    about = {
        "spine.tenant_id": str(tx.tenant_id),
        "spine.connector_id": sync.connector_id,
        "spine.sync_id": sync.id,
        "spine.status": sync.status,
    }
    return tracing.PastSpan("sync.run", sync.submitted_at, ended_at, about, error_code, children)


def _error_code(sync: Sync) -> str | None:
    if sync.status == SyncStatus.FAILED:
        return sync.error_code or "INTERNAL"
    return "INVARIANT" if sync.status == SyncStatus.COMPLETED_WITH_ERRORS else None


def _took(sync: Sync, since: datetime) -> float:
    return (cast(datetime, sync.finished_at) - since).total_seconds()
