"""Asking for work, in the same transaction as its cause."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from sqlalchemy import ColumnElement, exists, func, insert

from domain.telemetry.tracing import current_traceparent
from models.database import Transaction
from models.outbox import outbox

RELAY_TOPIC = "outbox"


class JobKind(StrEnum):
    INGEST = "sync_ingestion"
    EVALUATE = "evaluate_findings"
    PUBLISH = "build_evidence_pack"
    ROLLBACK = "rollback_sync"
    OVERRIDE = "apply_override"
    MERGE = "apply_merge"
    ASSEMBLE = "assemble_chains"
    RECOUNT = "rebuild_rollups"
    DECISION = "apply_decision"
    DAILY = "daily_review"
    SIGNALS = "review_signals"
    READ = "read_document"
    EMBED = "embed_excerpts"
    POLL = "poll_connectors"
    FETCH = "fetch_pages"
    ACT = "run_action"
    POST = "post_to_slack"

    @property
    def lock(self) -> str:
        return _OWN_LOCKS.get(self, "spine")


# Packs are built from past versions, and a slow vendor must hold up nothing else.
_OWN_LOCKS = {
    JobKind.PUBLISH: "packs",
    JobKind.READ: "documents",
    JobKind.EMBED: "embeddings",
    JobKind.POLL: "vendors",
    JobKind.FETCH: "vendors",
    JobKind.ACT: "actions",
    JobKind.POST: "slack",
}


class JobState(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    DEAD = "dead"


@dataclass(frozen=True)
class Job:
    tenant_id: UUID
    id: int
    kind: JobKind
    subject: str | None
    lane: str | None
    queued_at: datetime
    attempts: int
    lease: UUID


async def enqueue(
    tx: Transaction,
    kind: JobKind,
    subject: str | None,
    *,
    lane: str | None,
    after: timedelta = timedelta(0),
) -> None:
    job = {"kind": kind, "lock": kind.lock, "subject": subject, "lane": lane}
    run_at, traceparent = func.clock_timestamp() + after, current_traceparent()
    await tx.execute(insert(outbox).values(run_at=run_at, traceparent=traceparent, **job))
    tx.wake(RELAY_TOPIC)


async def enqueue_next(tx: Transaction, job: Job, kind: JobKind) -> None:
    """Continue a job's work, keeping its place in its lane."""
    kept = {"subject": job.subject, "lane": job.lane, "queued_at": job.queued_at}
    await tx.execute(
        insert(outbox).values(kind=kind, lock=kind.lock, traceparent=current_traceparent(), **kept)
    )
    tx.wake(RELAY_TOPIC)


def has_its_turn() -> ColumnElement[bool]:
    """Nothing is ahead of the job in its lane, and its lock is free."""
    other = outbox.alias("other")
    same_tenant = other.c.tenant_id == outbox.c.tenant_id
    ahead = exists().where(
        same_tenant,
        other.c.lane == outbox.c.lane,
        other.c.queued_at < outbox.c.queued_at,
        other.c.state != JobState.DEAD,
    )
    running = exists().where(
        same_tenant, other.c.lock == outbox.c.lock, other.c.state == JobState.RUNNING
    )
    return ~ahead & ~running
