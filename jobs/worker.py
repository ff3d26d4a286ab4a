"""One worker: Dramatiq's threads, with the dispatcher's loops beside them."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager

import dramatiq

from domain.feeds.wakeups import Wakeups
from domain.telemetry.heartbeats import Duty
from jobs import dispatcher
from jobs.actors import create_broker
from jobs.runner import JobRunner, WorkerSettings
from models.database import create_engine

_IDLE_POLL_MS = 100  # for what another process's relay sends
_GRACE_MS = 5_000  # a job that is still running then is taken up again elsewhere


@asynccontextmanager
async def running_worker(
    settings: WorkerSettings, *, relay: bool = True, actors: bool = True
) -> AsyncIterator[None]:
    runner = JobRunner(settings)
    broker = create_broker(settings.redis_url, runner.run)
    broker.add_middleware(runner)
    engine = create_engine(settings.dispatcher_url, pool_size=6)
    wakeups = Wakeups(settings.redis_url)
    loops: list[Coroutine[None, None, None]] = [dispatcher.heartbeat(engine, runner.leases)]
    if relay:
        loops += (
            dispatcher.relay(engine, broker, wakeups),
            dispatcher.sweeper(engine),
            dispatcher.scheduler(engine),
            dispatcher.fold_metrics(engine),
        )
    if actors:
        loops.append(dispatcher.catch_up(engine, settings.embedder))
    if duties := [Duty.RELAY] * relay + [Duty.ACTORS] * actors:
        loops.append(dispatcher.report_for_duty(engine, wakeups, duties))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(engine.dispose)
        await stack.enter_async_context(wakeups.listening())
        tasks = list(map(asyncio.create_task, loops))
        stack.push_async_callback(asyncio.wait, tasks)
        for task in tasks:
            stack.callback(task.cancel)
        if actors:
            stack.enter_context(settings.embedder.loading())
            worker = dramatiq.Worker(
                broker, worker_timeout=_IDLE_POLL_MS, worker_threads=settings.threads
            )
            # A message that waited here behind long jobs could not go to an idle worker.
            worker.queue_prefetch = settings.threads
            worker.start()
            stack.push_async_callback(asyncio.to_thread, worker.stop, _GRACE_MS)
        yield
