"""The dispatcher's statements. They see every tenant's jobs, and nothing of their data."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import cache
from uuid import UUID

from sqlalchemy import Executable, func, insert, literal, or_, select, tuple_, update
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.ext.asyncio import AsyncConnection

from domain.outbox.leases import LEASE
from domain.outbox.queue import JobKind, JobState, has_its_turn
from models.base import AnyRow
from models.outbox import outbox, schedules

# A message that nobody has claimed by then may have been lost with Redis.
RESEND_AFTER = timedelta(seconds=10)


async def take_due_jobs(connection: AsyncConnection) -> Sequence[AnyRow]:
    """The next job for each free lock, marked as sent. The longest waiting come first."""
    return (await connection.execute(_sending())).all()


@cache  # it runs on every wake-up, and costs more to build than to run
def _sending() -> Executable:
    next_jobs = (
        select(outbox.c.tenant_id, outbox.c.id)
        .where(outbox.c.state == JobState.PENDING, outbox.c.run_at <= func.now(), has_its_turn())
        .ext(distinct_on(outbox.c.tenant_id, outbox.c.lock))
        .order_by(outbox.c.tenant_id, outbox.c.lock, outbox.c.queued_at)
        .cte()
    )
    unsent = or_(outbox.c.sent_at.is_(None), outbox.c.sent_at < func.now() - RESEND_AFTER)
    sent = (
        update(outbox)
        .where(tuple_(outbox.c.tenant_id, outbox.c.id).in_(select(next_jobs)), unsent)
        .values(sent_at=func.now())
        .returning(*outbox.c["tenant_id", "id", "kind", "queued_at"])
        .cte()
    )
    return select(*sent.c["tenant_id", "id", "kind"]).order_by(sent.c.queued_at)


async def renew_leases(connection: AsyncConnection, leases: Collection[UUID]) -> None:
    # A locked row is being committed by its job, which a heartbeat must not wait for.
    free = select(outbox.c.id).where(outbox.c.lease.in_(leases)).with_for_update(skip_locked=True)
    await connection.execute(
        update(outbox).where(outbox.c.id.in_(free)).values(lease_expires_at=func.now() + LEASE)
    )


async def reclaim_lost_jobs(connection: AsyncConnection) -> int:
    """Put back the jobs whose workers have gone silent."""
    return (await connection.execute(_reclaiming())).rowcount


@cache
def _reclaiming() -> Executable:
    lost = (
        select(outbox.c.id)
        .where(outbox.c.state == JobState.RUNNING, outbox.c.lease_expires_at < func.now())
        .with_for_update(skip_locked=True)
    )
    return (
        update(outbox)
        .where(outbox.c.id.in_(lost))
        .values(state=JobState.PENDING, lease=None, sent_at=None, last_error="its worker stopped")
    )


async def enqueue_for_every_tenant(connection: AsyncConnection, kind: JobKind) -> None:
    """The dispatcher cannot read `tenants`, so it finds them by their daily schedules."""
    jobs = select(schedules.c.tenant_id, literal(kind.value), literal(kind.lock))
    every = jobs.where(schedules.c.kind == JobKind.DAILY)
    await connection.execute(insert(outbox).from_select(["tenant_id", "kind", "lock"], every))


async def enqueue_scheduled_jobs(connection: AsyncConnection) -> None:
    """A schedule that was missed many times runs once."""
    due = await connection.execute(_rescheduling())
    jobs = [{"tenant_id": tenant, "kind": kind, "lock": JobKind(kind).lock} for tenant, kind in due]
    if jobs:
        await connection.execute(insert(outbox), jobs)


@cache
def _rescheduling() -> Executable:
    interval = schedules.c.interval_seconds * timedelta(seconds=1)
    return (
        update(schedules)
        .where(schedules.c.due_at <= func.now())
        .values(due_at=func.now() + interval)
        .returning(schedules.c.tenant_id, schedules.c.kind)
    )
