"""Runs one job, and decides what a failure means."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import structlog

from domain.errors import SpineError
from domain.evidence.sealing import Signer
from domain.ids import Prefix, with_prefix
from domain.outbox.leases import RETRIES, Busy, Claim, LeaseLost
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.checkpoints import Progress
from domain.pipeline.finishing import finish_sync
from domain.pipeline.model_checks import Checker
from domain.pipeline.syncs import SyncStatus, update_sync
from domain.telemetry import tracing
from models.database import Transaction

if TYPE_CHECKING:
    from opentelemetry.trace import Span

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
    about: dict[str, str | int | None] = {
        "tenant_id": str(job.tenant_id),
        "connector_id": claim.connector_id,
        "sync_id": work.sync_id,
        "attempt": job.attempts,
    }
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(job=job.kind.value, stage=None, **about)
    attributes = {f"spine.{name}": value for name, value in about.items() if value}
    with _traced(claim, attributes) as span:
        try:
            error_code = await _attempt(work, handler)
        except LeaseLost:
            error_code = "LEASE_LOST"
            log.warning("lease lost; another worker has the job", error_code=error_code)
        if span and error_code:
            tracing.mark_failed(span, error_code)


@contextmanager
def _traced(claim: Claim, attributes: tracing.Attributes) -> Iterator["Span | None"]:
    """All the jobs that one request leads to are its children. A scheduled job starts a trace."""
    cause = claim.traceparent or (claim.trace_id and tracing.new_traceparent(claim.trace_id))
    name = f"job.{claim.job.kind}"
    with tracing.continuing(cause), tracing.span(name, "CONSUMER", attributes) as span:
        own = tracing.traceparent_of(span) if span else tracing.new_traceparent()
        with tracing.continuing(cause or own):
            yield span


async def _attempt(work: Work, handler: Handler) -> str | None:
    """Returns the code of its error, if it has one."""
    claim, job = work.claim, work.claim.job
    aside = claim.database.transaction
    if job.attempts > RETRIES + 1:
        async with aside(job.tenant_id) as tx:
            await _give_up(tx, work, "its worker stopped each time; it may need more memory")
        return "INTERNAL"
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
        return refusal.code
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
        return type(fault).__name__
    return None


async def _give_up(tx: Transaction, work: Work, cause: str) -> None:
    log.error("job given up", error_code="INTERNAL", cause=cause)
    await work.claim.bury(tx, cause)
    await _fail(tx, work, cause)


async def _fail(tx: Transaction, work: Work, cause: str, code: str | None = None) -> None:
    if work.sync_id:
        stage = await work.progress.reached(tx)
        structlog.contextvars.bind_contextvars(stage=stage)
        why = {"failed_stage": stage, "last_error": cause, "error_code": code}
        await finish_sync(tx, work.sync_id, SyncStatus.FAILED, **why)
        await enqueue(tx, JobKind.SIGNALS, None, lane=None)
