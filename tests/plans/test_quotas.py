import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from domain.errors import QuotaExceeded
from domain.operations.tenants import set_plan
from domain.pipeline import ingestion
from domain.plans.plans import Plan
from models.syncs import syncs
from tests.harness.graphs import automation, graph, node
from tests.harness.jobs import failing
from tests.harness.operator import limit, new_plan
from tests.harness.workspace import Workspace
from tests.identity.people import PASSWORD, call, holder, invite, new_address, refresh, sign_up

pytestmark = pytest.mark.usefixtures("one_day")

PLAN = "{ plan { name maxConnectors maxRecordsPerSync connectorsInUse memberCount } }"
CLUSTER = json.dumps(
    {
        "kind": "List",
        "apiVersion": "v1",
        "items": [
            {
                "kind": "ServiceAccount",
                "apiVersion": "v1",
                "metadata": {"name": n, "namespace": "x"},
            }
            for n in "abc"
        ],
    }
)


def accounts(*keys):
    return "\n".join(["id,name", *(f"{key},Company {key}" for key in keys)])


def refusal(response):
    [error] = response.json()["errors"]
    assert (response.status_code, error["extensions"]["code"]) == (402, "QUOTA_EXCEEDED")
    return error["message"]


async def usage(workspace):
    return await workspace.all("usage", "month syncs records")


def this_month(syncs, records):
    return [{"month": f"{datetime.now(UTC):%Y-%m}-01", "syncs": syncs, "records": records}]


@given(st.integers(0, 4), *[st.sets(st.sampled_from("abcdef"))] * 2)
def test_connectors_never_grow_past_the_limit_and_those_in_use_go_on(most, in_use, wanted):
    plan = Plan("small", max_connectors=most)
    if len(in_use | wanted) <= max(most, len(in_use)):
        plan.check_connectors(in_use, wanted)
    else:
        with pytest.raises(QuotaExceeded, match=f"limits connectors to {most}"):
            plan.check_connectors(in_use, wanted)


async def test_a_tenant_has_no_limits_until_it_is_given_a_plan(acme):
    assert await acme.query(PLAN) == {
        "name": None,
        "maxConnectors": None,
        "maxRecordsPerSync": None,
        "connectorsInUse": [],
        "memberCount": 1,
    }


async def test_of_racing_connectors_only_as_many_as_the_plan_allows_get_in(acme):
    name = await limit(acme, max_connectors=2)

    async with acme.worker_held_up():
        answers = await asyncio.gather(*(acme.send(graph([], f"source{n}")) for n in range(8)))

    taken = sorted(one.json()["connectorId"] for one in answers if one.status_code == 202)
    refused = [refusal(one) for one in answers if one.status_code != 202]
    assert (len(taken), len(refused), await acme.count("syncs")) == (2, 6, 2)
    assert refused[0].startswith(f"the plan {name} limits connectors to 2: 2 in use")
    assert (await acme.query(PLAN))["connectorsInUse"] == taken


async def test_a_smaller_plan_deletes_nothing_and_a_place_can_be_freed(acme):
    first = await acme.import_files({"accounts.csv": accounts("a")}, source="crm")
    scan = graph(automation(), "cloud")
    second = await acme.ingest(scan)
    await limit(acme, max_connectors=1, max_records_per_sync=2)
    before = await acme.count("entities")

    assert (await acme.send(scan)).status_code == 200  # it was taken before
    assert "no room for other" in refusal(await acme.send(graph([], "other")))
    await acme.import_files({"accounts.csv": accounts("b")}, source="crm")
    assert await acme.count("entities") == before + 1 == 7

    long_ago = datetime.now(UTC) - timedelta(days=31)
    of_crm = update(syncs).filter_by(tenant_id=acme.tenant_id, connector_id="crm")
    await acme.sql(of_crm.values(written_at=long_ago))
    replay = {"id": json.dumps(first["id"]), "start": "PAYLOAD"}
    assert await acme.refusal("replaySync", **replay) == "QUOTA_EXCEEDED"
    await acme.start("rollbackSync", second["id"])
    assert (await acme.query(PLAN))["connectorsInUse"] == []


async def test_an_upload_with_too_many_records_is_refused_whole(acme):
    await limit(acme, max_records_per_sync=3)
    small = json.dumps(graph([node("one", "resource")], "cloud"))
    halves = {"accounts.csv": accounts("a", "b"), "more accounts.csv": accounts("c", "d")}

    message = refusal(
        await acme.upload({"graph.json": small, **halves}, type="account", source="crm")
    )

    assert "limits records per sync to 3" in message
    assert message.endswith("has 4")
    assert "has 5" in refusal(await acme.send(graph(automation())))
    dry = await acme.http.post("/api/v1/ingest?dryRun=true", json=graph(automation()))
    assert "has 5" in refusal(dry)
    assert (await acme.count("syncs"), await usage(acme)) == (0, [])
    await acme.import_files({"accounts.csv": accounts("a", "b", "c")})


async def test_an_access_export_over_the_limit_waits_for_a_larger_plan(acme):
    await limit(acme, max_records_per_sync=2)

    sync = await acme.import_files({"cluster.json": CLUSTER}, "FAILED")

    code = f'{{ sync(id: "{sync["id"]}") {{ errorCode }} }}'
    assert "limits records per sync to 2" in sync["lastError"]
    assert await acme.query(code) == {"errorCode": "QUOTA_EXCEEDED"}
    assert (await acme.count("entities"), await usage(acme)) == (0, [])

    await set_plan(acme.stack.owner, acme.slug, None)
    sync = await acme.start("replaySync", sync["id"])

    assert await acme.query(code) == {"errorCode": None}
    assert await usage(acme) == this_month(1, sync["metrics"]["recordsReceived"])


async def test_usage_counts_a_sync_once_however_often_it_is_tried_or_sent(acme, monkeypatch):
    faults = failing(monkeypatch, acme, ingestion, "project", times=2)
    scan = graph(automation())
    await acme.ingest(scan)
    await acme.send(scan)
    sync = await acme.import_files({"accounts.csv": accounts("a", "b") + "\nc,too,many,cells"})
    await acme.edit("create", type="account", fields={"name": "By hand"})
    await acme.settled()

    assert (faults, sync["metrics"]["recordsReceived"]) == ([], 3)
    assert await usage(acme) == this_month(2, 8)

    await limit(acme, min_sync_interval_minutes=60)
    expect = {"connectorId": json.dumps(scan["connectorId"])}
    assert (
        await acme.refusal("setSyncExpectation", **expect, intervalMinutes=59) == "QUOTA_EXCEEDED"
    )
    assert (await acme.mutate("setSyncExpectation", **expect, intervalMinutes=60))[
        "userErrors"
    ] == []


async def test_of_racing_guests_one_gets_the_last_seat_and_the_rest_stay_invited(acme):
    await limit(acme, max_members=2)
    tokens = [(await invite(acme))["token"] for _ in range(4)]

    answers = await asyncio.gather(
        *(call(acme, "acceptInvitation", token=token, password=PASSWORD) for token in tokens)
    )

    codes = [error["code"] for answer in answers for error in answer["userErrors"]]
    assert codes == ["QUOTA_EXCEEDED"] * 3
    assert (await acme.query(PLAN))["memberCount"] == 2
    assert await acme.count("invitations", None) == 3
    assert await acme.refusal("inviteMember", email=f'"{new_address()}"') == "QUOTA_EXCEEDED"


async def test_sign_ups_get_the_plan_that_the_setting_names_or_are_refused(stack, acme):
    name = await new_plan(stack, max_connectors=1)

    async with stack.variant(sign_up_plan=name) as hosted:
        founder = await sign_up(Workspace(hosted, acme.slug, acme.token))
        second = await founder.mutate("createTenant", "tenantId", name='"Second"')
        switched = (await refresh(founder, second["tenantId"]))["data"]["refreshSession"]
        for one in (founder, holder(founder, switched)):
            assert (await one.query(PLAN))["name"] == name
    async with stack.variant(sign_up_plan="misspelt") as broken:
        about = {"name": "Kit", "tenantName": "Kit's", "password": PASSWORD}
        visitor = Workspace(broken, acme.slug, acme.token)
        assert (await call(visitor, "signUp", email=new_address(), **about))["session"] is None
