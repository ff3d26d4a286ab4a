"""The relay, the heartbeat, the sweeper and the scheduler. Any number of each may run at once."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import NoReturn
from uuid import UUID

import structlog
from dramatiq import Broker
from sqlalchemy.ext.asyncio import AsyncEngine

from domain.feeds.wakeups import Wakeups
from domain.outbox import dispatch
from domain.outbox.queue import RELAY_TOPIC, JobKind
from domain.search.embedder import Embedder
from domain.telemetry import heartbeats
from domain.telemetry.counting import fold_counts

RELAY_SECONDS = 0.5
HEARTBEAT_SECONDS = 3
SWEEP_SECONDS = 1
SCHEDULE_SECONDS = 5
FOLD_SECONDS = 10

log = structlog.get_logger()


async def relay(engine: AsyncEngine, broker: Broker, wakeups: Wakeups) -> NoReturn:
    """Hand due jobs to Dramatiq, and those whose worker or message was lost."""
    engine = engine.execution_options(isolation_level="AUTOCOMMIT")  # one round trip, not three

    async def send() -> None:
        async with engine.begin() as connection:
            due = await dispatch.take_due_jobs(connection)
        for tenant_id, job_id, kind in due:
            await asyncio.to_thread(broker.get_actor(kind).send, str(tenant_id), job_id)

    with wakeups.alarm(RELAY_TOPIC) as alarm:
        await _repeat("relay", send, partial(alarm.wait, RELAY_SECONDS))


async def heartbeat(engine: AsyncEngine, leases: set[UUID]) -> NoReturn:
    async def beat() -> None:
        if held := leases.copy():
            async with engine.begin() as connection:
                await dispatch.renew_leases(connection, held)

    await _repeat("heartbeat", beat, partial(asyncio.sleep, HEARTBEAT_SECONDS))


async def report_for_duty(
    engine: AsyncEngine, wakeups: Wakeups, duties: Collection[heartbeats.Duty]
) -> NoReturn:
    engine = engine.execution_options(isolation_level="AUTOCOMMIT")  # all workers share the rows

    async def report() -> None:
        await asyncio.wait_for(wakeups.redis.ping(), HEARTBEAT_SECONDS)  # it needs Redis to work
        async with engine.begin() as connection:
            await heartbeats.beat(connection, duties)

    await _repeat("reporting for duty", report, partial(asyncio.sleep, HEARTBEAT_SECONDS))


async def fold_metrics(engine: AsyncEngine) -> NoReturn:
    engine = engine.execution_options(isolation_level="AUTOCOMMIT")

    async def fold() -> None:
        async with engine.begin() as connection:
            await fold_counts(connection)

    await _repeat("folding metrics", fold, partial(asyncio.sleep, FOLD_SECONDS))


async def sweeper(engine: AsyncEngine) -> NoReturn:
    async def sweep() -> None:
        async with engine.begin() as connection:
            if count := await dispatch.reclaim_lost_jobs(connection):
                log.warning("jobs reclaimed from silent workers", count=count)

    await _repeat("sweeper", sweep, partial(asyncio.sleep, SWEEP_SECONDS))


async def scheduler(engine: AsyncEngine) -> NoReturn:
    async def schedule() -> None:
        async with engine.begin() as connection:
            await dispatch.enqueue_scheduled_jobs(connection)

    await _repeat("scheduler", schedule, partial(asyncio.sleep, SCHEDULE_SECONDS))


async def catch_up(engine: AsyncEngine, embedder: Embedder) -> None:
    """Once the model has loaded, queue the text that has no embedding from it yet."""
    while embedder.is_on:
        if embedder.model:
            try:
                async with engine.begin() as connection:
                    return await dispatch.enqueue_for_every_tenant(connection, JobKind.EMBED)
            except Exception as error:
                log.warning("catching up interrupted", error=error)
                await asyncio.sleep(SCHEDULE_SECONDS)
        await asyncio.sleep(RELAY_SECONDS)
    return None


async def _repeat(
    name: str, step: Callable[[], Awaitable[None]], pause: Callable[[], Awaitable[None]]
) -> NoReturn:
    """Outlasts a restart of PostgreSQL or Redis, and logs each outage once."""
    failing = False
    while True:
        try:
            await step()
        except Exception as error:
            if not failing:
                log.warning(f"{name} interrupted", error=error)
            failing = True
        else:
            failing = False
        await pause()
