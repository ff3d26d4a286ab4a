"""A worker is killed while it waits for a vendor."""

import asyncio

import pytest
from starlette.responses import Response

from tests.faults.installation import installed, kill
from tests.harness.live import approve, connect, execute, names, propose, reread, sync
from tests.harness.stack import until
from tests.harness.workspace import Workspace
from tests.vendors import fake_hubspot

pytestmark = pytest.mark.slow


class Workers:
    """One at a time."""

    def __init__(self, installation):
        self._installation = installation
        self._current = installation.start_worker()

    async def replace(self):
        await kill(self._current)
        await self._installation.lapse(await self._installation.leases())
        self._current = self._installation.start_worker()


@pytest.fixture(scope="module")
async def installation(tmp_path_factory, vendors):
    settings = {"vendors__hubspot__api_url": vendors["hubspot"].url, "retry_backoff_seconds": 0}
    async with installed(tmp_path_factory.mktemp("home"), **settings) as running:
        yield running


@pytest.fixture(scope="module")
def workers(installation):
    with installation.workers:
        yield Workers(installation)


@pytest.fixture
def portal(vendors):
    return vendors["hubspot"].new_account()


async def kill_during(portal, workers, workspace, is_fatal, start):
    """The first call that `is_fatal` gets no answer while its worker lives."""
    reached, killed = asyncio.Event(), asyncio.Event()

    async def hang(request):
        if reached.is_set() or not is_fatal(request):
            return None
        reached.set()
        await killed.wait()
        return Response(status_code=504)

    portal.hooks.append(hang)
    started = await start
    await until(reached.is_set)
    await workers.replace()
    killed.set()
    await workspace.settled()
    return started


async def test_a_crash_between_pages_loses_and_doubles_nothing(installation, workers, portal):
    acme = await Workspace.create(installation)
    await connect(acme, portal, types=["account"])
    ids = [portal.put("companies", name=name) for name in "ABCDEFG"]
    portal.page_size, asked = 2, []

    def is_third_page(request):
        return request.query_params.get("after") == ids[4]

    portal.hooks.append(
        lambda one: (
            one.url.path.endswith("objects/companies")
            and asked.append(one.query_params.get("after"))
        )
    )
    start = acme.mutate("syncConnector", "sync { id }", id='"hubspot"', full="true")
    started = await kill_during(portal, workers, acme, is_third_page, start)

    done = await acme.finished(started["sync"]["id"])
    assert (done["status"], done["metrics"]["recordsReceived"]) == ("COMPLETED", len(ids))
    assert asked == [None, ids[2], ids[4], ids[4], ids[6]]
    assert await names(acme, "account") == list("ABCDEFG")


async def test_a_crash_in_mid_action_leaves_one_task(installation, workers, portal):
    acme, alder = await Workspace.create(installation), portal.put("companies", name="Alder")
    await connect(acme, portal, types=["account"])
    proposal = await propose(acme, "create_task", (await acme.entity(alder))["id"], title="Call")
    token = await approve(await acme.colleague("reviewer", role="manager"), proposal)

    def has_made_the_task(request):
        return fake_hubspot.is_creation(request) and fake_hubspot.create(portal, request)

    await kill_during(portal, workers, acme, has_made_the_task, execute(acme, proposal, token))

    await sync(acme, "hubspot")
    assert [task["values"]["hs_task_subject"] for task in portal.present("tasks")] == ["Call"]
    assert (await reread(acme, proposal))["state"] == "CONFIRMED"
    assert await names(acme, "activity") == ["Call"]
