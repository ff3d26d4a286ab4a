"""Whether any worker is doing each of the two things that a job needs."""

from collections.abc import Collection
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from models.database import Transaction
from models.monitoring import worker_heartbeats

_ALIVE_FOR = timedelta(seconds=30)


class Duty(StrEnum):
    RELAY = "relay"
    ACTORS = "actors"


async def beat(connection: AsyncConnection, duties: Collection[Duty]) -> None:
    rows = [{"duty": duty, "beat_at": func.now()} for duty in sorted(duties)]
    await connection.execute(
        insert(worker_heartbeats)
        .values(rows)
        .on_conflict_do_update(worker_heartbeats.primary_key, set_={"beat_at": func.now()})
    )


async def has_live_worker(tx: Transaction) -> bool:
    is_recent = worker_heartbeats.c.beat_at > func.now() - _ALIVE_FOR
    return set(await tx.scalars(select(worker_heartbeats.c.duty).where(is_recent))) >= set(Duty)
