"""Runs one job, and decides what a failure means."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta

import structlog

from domain.errors import SpineError
from domain.evidence.sealing import Signer
from domain.ids import Prefix, with_prefix
from domain.outbox.leases import RETRIES, Busy, Claim, LeaseLost
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.checkpoints import Progress
from domain.pipeline.model_checks import Checker
from domain.pipeline.syncs import SyncStatus, finish_sync, update_sync
from models.database import Transaction

log = structlog.get_logger()


@dataclass(frozen=True)
class Work:
    claim: Claim
    progress: Progress
    signer: Signer
    backoff: timedelta  # before the first retry
    checker: Checker | None

    @property
    def sync_id(self) -> str | None:
        """None for work that no sync asked for, such as a decision or the daily review."""
        return with_prefix(self.claim.job.subject, Prefix.SYNC)

    @property
    def subject(self) -> str:
        if self.claim.job.subject is None:
            raise ValueError(f"{self.claim.job.kind} needs a subject")
        return self.claim.job.subject


Handler = Callable[[Work], Awaitable[None]]


async def run_job(
    claim: Claim, handler: Handler, signer: Signer, backoff: timedelta, checker: Checker | None
) -> None:
    job = claim.job
    progress = Progress(claim, with_prefix(job.subject, Prefix.SYNC))
    work = Work(claim, progress, signer, backoff, checker)
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(
        tenant_id=str(job.tenant_id), job=job.kind.value, attempt=job.attempts
    )
    try:
        await _attempt(work, handler)
    except LeaseLost:
        log.warning("lease lost; another worker has the job")


async def _attempt(work: Work, handler: Handler) -> None:
    claim, job = work.claim, work.claim.job
    aside = claim.database.transaction
    if work.sync_id:
        structlog.contextvars.bind_contextvars(
            sync_id=work.sync_id, connector_id=claim.connector_id, trace_id=claim.trace_id
        )
    if job.attempts > RETRIES + 1:
        async with aside(job.tenant_id) as tx:
            await _give_up(tx, work, "its worker stopped each time; it may need more memory")
        return
    try:
        await handler(work)
    except LeaseLost:
        raise
    except Busy:
        async with aside(job.tenant_id) as tx:
            await claim.wait_for_lock(tx)
    except SpineError as refusal:  # trying again cannot help
        log.warning("job refused", error_code=refusal.code)
        async with claim.transaction() as tx:
            await _fail(tx, work, str(refusal), refusal.code)
    except Exception as fault:
        log.exception("job failed", error_code=type(fault).__name__)
        # Only its class: the text of a fault may quote records.
        cause = f"an internal error ({type(fault).__name__}); the worker's log has the details"
        async with aside(job.tenant_id) as tx:
            if job.attempts > RETRIES:
                await _give_up(tx, work, cause)
            else:
                await claim.retry(tx, cause, work.backoff)
                if work.sync_id:
                    await update_sync(tx, work.sync_id, last_error=f"retrying after {cause}")


async def _give_up(tx: Transaction, work: Work, cause: str) -> None:
    await work.claim.bury(tx, cause)
    await _fail(tx, work, cause)


async def _fail(tx: Transaction, work: Work, cause: str, code: str | None = None) -> None:
    if work.sync_id:
        stage = await work.progress.reached(tx)
        why = {"failed_stage": stage, "last_error": cause, "error_code": code}
        await finish_sync(tx, work.sync_id, SyncStatus.FAILED, **why)
        await enqueue(tx, JobKind.SIGNALS, None, lane=None)
