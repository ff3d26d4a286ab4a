"""Whatever dies, and with no operator, a tenant ends as it would have if nothing had."""

import asyncio
import os
import signal
import threading
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager

import pytest
from dramatiq.brokers.redis import RedisBroker
from redis import Redis

from models.outbox import outbox
from tests.faults.installation import kill
from tests.faults.traffic import Traffic
from tests.faults.workload import Run, approve, change, load, roll_back
from tests.harness.stack import until
from tests.harness.workspace import Workspace

pytestmark = pytest.mark.slow

# Later stages first, since a job must pass the earlier ones to reach its own.
WRITING = (
    (change, "PUBLISH"),
    (change, "EVALUATE"),
    (change, "PROJECT"),
    (approve, "PROJECT"),
    (roll_back, "PROJECT"),
)


@asynccontextmanager
async def caught_writing(spine):
    """A tenant for each kind of job, with that job stopped part of the way through its writes."""
    runs = await asyncio.gather(*(Run.up_to(spine, step) for step, _ in WRITING))
    async with AsyncExitStack() as barriers:
        stages = [stage for _, stage in WRITING]
        for stage in dict.fromkeys(stages):
            reached = await barriers.enter_async_context(spine.barrier(stage))
            for run, its_stage in zip(runs, stages, strict=True):
                if its_stage == stage:
                    await run.begin_step()
            await reached(stages.count(stage))
        yield runs


async def assert_all_end_as(expected, *runs):
    for outcome in await asyncio.gather(*(run.finish() for run in runs)):
        for part in expected:
            assert outcome[part] == expected[part], part


def test_the_workload_leaves_something_of_every_kind(undisturbed):
    assert [part for part, found in undisturbed.items() if not found] == ["deadLetters"]
    assert [sync["status"] for sync in undisturbed["syncs"]] == ["COMPLETED"] * 6
    assert list(undisturbed["hitlFeed"].values()) == [["OPENED", "DECIDED", "APPLIED"]]


@pytest.mark.long
async def test_a_worker_is_killed_in_each_stage_that_reads(spine, undisturbed):
    with spine.workers:
        spine.start_worker()
        run = await Run.up_to(spine, change)
    await run.begin_step()

    for deaths, stage in enumerate(("IMPORT", "RESOLVE", "RECONCILE")):
        async with spine.barrier(stage) as reached:
            worker = spine.start_worker()
            await run.job(outbox.c.attempts > deaths)
            await reached()
            await kill(worker)
            await spine.lapse(await spine.leases())
        assert list(await run.checkpoints())[-1] == stage
    spine.start_worker()
    await run.workspace.settled()

    assert list((await run.checkpoints()).values()) == [4, 3, 2, 1, 1, 1]
    await assert_all_end_as(undisturbed, run)


async def test_a_worker_is_killed_in_each_job_that_writes(spine, undisturbed, record_property):
    worker = spine.start_worker()
    async with caught_writing(spine) as runs:
        stages = [list(await run.checkpoints())[-1] for run in runs[:3]]
        await kill(worker)
        killed_at = time.monotonic()
        spine.start_worker()
        for run in runs:
            await run.job(outbox.c.attempts == 2)
        record_property("seconds_to_resume", time.monotonic() - killed_at)

    assert stages == ["PUBLISH", "EVALUATE", "PROJECT"]
    await assert_all_end_as(undisturbed, *runs)


@pytest.mark.long
async def test_a_frozen_worker_wakes_after_its_leases_have_lapsed(spine, undisturbed):
    lost_before = spine.logged("lease lost")
    frozen = spine.start_worker()
    async with caught_writing(spine) as runs:
        leases = [(await run.job()).lease for run in runs]
        os.kill(frozen.pid, signal.SIGSTOP)
    await spine.lapse(leases)
    spine.start_worker()
    for run, lease in zip(runs, leases, strict=True):
        await run.job(outbox.c.lease.is_distinct_from(lease))

    os.kill(frozen.pid, signal.SIGCONT)

    await until(lambda: spine.logged("lease lost") == lost_before + len(runs))
    await assert_all_end_as(undisturbed, *runs)


@pytest.mark.parametrize(
    "stop",
    [pytest.param(signal.SIGINT, marks=pytest.mark.long), signal.SIGQUIT],
    ids=["fast", "immediate"],
)
async def test_postgres_restarts_in_the_middle_of_jobs(spine, undisturbed, stop):
    spine.start_worker()
    async with caught_writing(spine) as runs:
        leases = await spine.leases()
        await spine.restart_postgres(stop)
    await spine.lapse(leases)

    await assert_all_end_as(undisturbed, *runs)


@pytest.mark.long
async def test_the_relay_is_killed_between_two_jobs_of_a_sync(spine, undisturbed):
    relay = spine.start_worker("--no-actors")
    spine.start_worker("--no-relay")
    run = await Run.up_to(spine, roll_back)
    async with spine.barrier("PROJECT") as reached:
        await run.begin_step()
        await reached()
        await kill(relay)
    await run.job(outbox.c.kind == "evaluate_findings", outbox.c.sent_at.is_(None))

    spine.start_worker("--no-actors")

    await assert_all_end_as(undisturbed, run)


@pytest.mark.long
async def test_redis_is_emptied_while_messages_wait(spine, undisturbed):
    spine.start_worker("--no-actors")
    with spine.process("worker", "--no-relay"):
        runs = await asyncio.gather(*(Run.up_to(spine, step) for step in (change, approve)))
    with Redis.from_url(spine.deployment.redis_url) as redis:
        redis.flushall()
        for run in runs:
            await run.begin_step()
        await until(lambda: redis.llen("spine:pipeline") >= len(runs))

        redis.flushall()

    spine.start_worker("--no-relay")
    await assert_all_end_as(undisturbed, *runs)


@contextmanager
def doubling(source_url, target_url):
    """Carries each message from one Redis database to another, twice. Yields those carried."""
    source, target = (
        RedisBroker(url=url, namespace="spine", middleware=[]) for url in (source_url, target_url)
    )
    carried, done = [], threading.Event()

    def carry():
        with closing(source.consume("pipeline", timeout=50)) as messages:
            while not done.is_set():
                if message := next(messages):
                    carried.append(message.actor_name)
                    target.enqueue(message.copy())
                    target.enqueue(message.copy())
                    messages.ack(message)

    carrier = threading.Thread(target=carry)
    carrier.start()
    try:
        yield carried
    finally:
        done.set()
        carrier.join()


@pytest.mark.long
async def test_every_message_arrives_twice(spine, undisturbed):
    aside = f"{spine.deployment.redis_url}?db=1"
    spine.start_worker("--no-actors", redis_url=aside)
    spine.start_worker("--no-relay")

    with doubling(aside, spine.deployment.redis_url) as carried:
        await assert_all_end_as(undisturbed, await Run.up_to(spine, load))

    assert {"sync_ingestion", "apply_decision", "rollback_sync"} <= set(carried)


@pytest.mark.long
async def test_two_workers_share_one_tenants_backlog(spine, undisturbed):
    run, other = await Run.up_to(spine, load), await Run.up_to(spine, load)
    # With a thread each, it takes both workers to bring two jobs to the barrier.
    async with spine.barrier("PROJECT") as reached:
        await other.begin_step()
        for _ in range(3):
            await run.begin_step()
        for _ in range(2):
            spine.start_worker(worker_threads=1)
        await reached(2)

    await assert_all_end_as(undisturbed, run, other)


async def test_one_of_two_apis_and_one_of_two_workers_are_killed_under_load(spine):
    worker, _ = (spine.start_worker(worker_threads=1) for _ in range(2))
    api, url = await spine.start_another_api()
    tenants = [Traffic(await Workspace.create(spine), (url, spine.url)) for _ in range(2)]
    names = [f"n{number}" for number in range(4)]

    def work(name):
        return asyncio.gather(*(one.work(name) for one in tenants))

    async with asyncio.TaskGroup() as tasks:
        subscriptions = [tasks.create_task(one.subscribe()) for one in tenants]
        await work(names[0])
        await until(lambda: all(one.cursors for one in tenants))
        await asyncio.gather(*(one.workspace.settled() for one in tenants))
        # Each worker is caught in a job's writes, and the API in six requests' transactions.
        async with spine.barrier("WRITE") as writing:
            await work(names[1])
            await writing(2)
            leases = await spine.leases()
            async with spine.barrier("UPLOAD") as uploading:
                under_way = work(names[2])
                await uploading(6)
                await asyncio.gather(kill(api), kill(worker))
        await asyncio.gather(under_way, work(names[3]))

        async def only_the_dead_workers_lease_is_left():
            return len(await spine.leases(outbox.c.lease.in_(leases))) == 1

        await until(only_the_dead_workers_lease_is_left)
        await spine.lapse(leases)
        for one in tenants:
            await assert_nothing_is_lost_or_doubled(one, names)
        for subscription in subscriptions:
            subscription.cancel()


async def assert_nothing_is_lost_or_doubled(traffic, names):
    workspace = traffic.workspace
    for name in names:  # as a client would whose reply was lost
        await traffic.create(name)
    await workspace.settled()
    assert traffic.interrupted == {"/graphql", "/api/v1/ingest", "/api/v1/imports", "feed"}

    for type_, versions in (("deal", 1), ("workload", 1), ("account", 2)):
        found = await workspace.all("entities", "name version", f'filter: {{types: "{type_}"}}')
        assert sorted((one["name"], one["version"]) for one in found) == [
            (name, versions) for name in names
        ]
    syncs = await workspace.all("syncs", "status")
    assert syncs == [{"status": "COMPLETED"}] * 4 * len(names)
    assert await workspace.count("authorityPaths", None) == len(names)
    signals = await workspace.open_signals("kind")
    assert signals.count({"kind": "health_drop"}) == len(names)

    head = (await workspace.query("{ signals { feedCursor } }"))["feedCursor"]
    await until(lambda: traffic.cursors[-1] == head)
    last = int(head.removeprefix("signals:"))
    assert traffic.cursors == [f"signals:{position}" for position in range(1, last + 1)]
