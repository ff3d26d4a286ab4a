"""One tenant's work does not keep another's waiting. The stack's worker has three threads."""

import asyncio
import threading

import pytest
from redis.asyncio import Redis
from sqlalchemy import select

from jobs import runner
from models.outbox import outbox
from tests.harness.graphs import automation, graph
from tests.harness.live import CONNECT, wanted
from tests.harness.stack import until
from tests.harness.workspace import Workspace


class LongJobs:
    """These tenants' jobs keep their threads until the test lets them go."""

    def __init__(self):
        self.tenants, self.started, self.may_end = set(), [], threading.Event()


@pytest.fixture
def long_jobs(monkeypatch):
    jobs, run_job = LongJobs(), runner.run_job

    async def run_slowly(claim, *rest):
        if claim.job.tenant_id in jobs.tenants:
            jobs.started.append(claim.job.kind)
            jobs.may_end.wait(120)
        await run_job(claim, *rest)

    monkeypatch.setattr(runner, "run_job", run_slowly)
    yield jobs
    jobs.may_end.set()


async def endings(workspace):
    await workspace.settled()
    return sorted(sync["finishedAt"] for sync in await workspace.all("syncs", "finishedAt"))


async def test_a_tenant_with_long_jobs_of_every_kind_leaves_a_thread(
    acme, globex, vendors, long_jobs
):
    long_jobs.tenants.add(acme.tenant_id)
    portal = vendors["hubspot"].new_account()
    await acme.send(graph(automation()))
    await acme.mutate("createDocument", input='{title: "Terms", text: "Net 30 days."}')
    await acme.query(CONNECT, input=wanted(portal, types=["account"]), token=portal.token)
    locks = select(outbox.c.lock).filter_by(tenant_id=acme.tenant_id).distinct()
    assert len(await acme.sql(locks)) >= 3
    await until(lambda: len(long_jobs.started) >= 2)

    await globex.send(graph(automation()))
    [small] = await endings(globex)

    assert len(long_jobs.started) == 2
    long_jobs.may_end.set()
    assert small < min(await endings(acme))


async def test_a_small_import_passes_the_backlogs_that_fill_every_thread(stack, acme, long_jobs):
    busy = [await Workspace.create(stack) for _ in range(3)]
    for one in busy:
        long_jobs.tenants.add(one.tenant_id)
        for number in range(6):
            await one.send(graph([], f"source{number}"))
    await until(lambda: len(long_jobs.started) == 3)

    await acme.send(graph([]))
    sent = select(outbox).filter_by(tenant_id=acme.tenant_id).where(outbox.c.sent_at.is_not(None))
    await until(lambda: acme.sql(sent))
    async with Redis.from_url(stack.deployment.redis_url) as redis:
        await until(lambda: redis.llen("spine:pipeline"))
        await asyncio.sleep(0.3)  # in which a greedy worker would take it
        assert await redis.llen("spine:pipeline"), "it is left for a worker that is free"
    long_jobs.may_end.set()

    [small] = await endings(acme)
    for one in busy:
        assert small < (await endings(one))[-1]
