"""Doing a job exactly once, however often its message arrives and whoever dies on the way."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Delete, Update, bindparam, delete, func, select, update
from sqlalchemy.exc import IntegrityError

from domain.outbox.queue import RELAY_TOPIC, Job, JobKind, JobState, has_its_turn
from domain.telemetry.counting import count
from domain.telemetry.metrics import JOB_DURATION
from models.database import Database, Transaction
from models.outbox import outbox
from models.syncs import syncs

LEASE = timedelta(seconds=15)
RETRIES = 5

_TRY_LOCK = select(func.pg_try_advisory_xact_lock(func.hashtextextended(bindparam("name"), 0)))
_HELD = update(outbox).where(outbox.c.id == bindparam("job"), outbox.c.lease == bindparam("held"))
NOTE_PROGRESS = _HELD.values(progressed_at=func.clock_timestamp())
_RENEW = NOTE_PROGRESS.values(lease_expires_at=func.clock_timestamp() + LEASE)
_END = delete(outbox).where(outbox.c.id == bindparam("job"), outbox.c.lease == bindparam("held"))
_PENDING = update(outbox).where(outbox.c.id == bindparam("job"), outbox.c.state == JobState.PENDING)
_OF_ITS_SYNC = [
    select(column).where(syncs.c.id == outbox.c.subject).correlate(outbox).label(column.name)
    for column in syncs.c["connector_id", "trace_id"]
]
_CLAIM = (
    _PENDING.where(outbox.c.run_at <= func.now(), has_its_turn())
    .values(
        state=JobState.RUNNING,
        attempts=outbox.c.attempts + 1,
        lease=bindparam("held"),
        lease_expires_at=func.now() + LEASE,
        progressed_at=func.now(),
    )
    .returning(outbox, *_OF_ITS_SYNC)
)


class LeaseLost(Exception):
    """The job was given to another worker, so this one's work must not commit."""


class Busy(Exception):
    """A worker that lost its lease has not yet let go of the tenant's lock."""


@dataclass(frozen=True)
class Claim:
    """A job that this worker holds."""

    database: Database
    job: Job
    connector_id: str | None  # of its sync, if it has one
    trace_id: str | None  # likewise
    traceparent: str | None
    claimed_at: float = field(default_factory=time.monotonic)

    @asynccontextmanager
    async def transaction(self, *, ends_job: bool = True) -> AsyncIterator[Transaction]:
        """Holds the job's lock, and commits only if the lease still stands."""
        async with self.database.transaction(self.job.tenant_id) as tx:
            if not await tx.scalar(_TRY_LOCK, name=f"{self.job.tenant_id}:{self.job.kind.lock}"):
                raise Busy
            yield tx
            await self._change(tx, _END if ends_job else _RENEW)
            if ends_job:
                await count(tx, JOB_DURATION.of(time.monotonic() - self.claimed_at, self.job.kind))
                tx.wake(RELAY_TOPIC)

    async def retry(self, tx: Transaction, error: str, backoff: timedelta) -> None:
        delay = backoff * 2 ** (self.job.attempts - 1)
        await self._release(tx, JobState.PENDING, run_at=func.now() + delay, last_error=error)

    async def wait_for_lock(self, tx: Transaction) -> None:
        run_at = func.now() + timedelta(seconds=1)
        await self._release(tx, JobState.PENDING, run_at=run_at, attempts=self.job.attempts - 1)

    async def bury(self, tx: Transaction, error: str) -> None:
        await self._release(tx, JobState.DEAD, last_error=error)

    async def _release(self, tx: Transaction, state: JobState, **values: Any) -> None:
        released = _HELD.values(state=state, lease=None, sent_at=None, **values)
        await self._change(tx, released)
        tx.wake(RELAY_TOPIC)

    async def _change(self, tx: Transaction, statement: Update | Delete) -> None:
        if (await tx.execute(statement, job=self.job.id, held=self.job.lease)).rowcount == 0:
            raise LeaseLost


async def decline_job(database: Database, tenant_id: UUID, job_id: int) -> None:
    """If it is still to be done, the relay sends it again on its next round."""
    async with database.transaction(tenant_id) as tx:
        await tx.execute(_PENDING.values(sent_at=None), job=job_id)


async def claim_job(database: Database, tenant_id: UUID, job_id: int) -> Claim | None:
    """None when the job is done, taken or not due: its message is then a harmless repeat."""
    lease = uuid4()
    try:
        async with database.transaction(tenant_id) as tx:
            row = await tx.first(_CLAIM, job=job_id, held=lease)
    except IntegrityError:  # another job took the lock at the same moment
        row = None
    if row is None:
        await decline_job(database, tenant_id, job_id)
        return None
    kind = JobKind(row.kind)
    job = Job(tenant_id, job_id, kind, row.subject, row.lane, row.queued_at, row.attempts, lease)
    return Claim(database, job, row.connector_id, row.trace_id, row.traceparent)
