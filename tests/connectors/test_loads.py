"""What every connector's loads promise. Salesforce stands for them all."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, update
from starlette.responses import JSONResponse, Response

from domain.connectors import breaker
from models.connectors import connectors, loads
from tests.harness.live import CONNECT, connect, connector, names, sync, wanted
from tests.harness.stack import until

pytestmark = pytest.mark.slow

SYNCS = """syncs { nodes {
  id status lastError load { kind types { type records isDone } }
  metrics { recordsFetched entitiesCreated entitiesUpdated entitiesRemoved }
} }"""


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


def is_later_page(request):
    return "Id > " in request.query_params.get("q", "")


async def history(workspace):
    """The oldest first."""
    return (await connector(workspace, "salesforce", SYNCS))["syncs"]["nodes"][::-1]


async def test_a_sample_comes_first_then_everything_then_only_changes(acme, org):
    ids = [
        org.put("Account", Name=f"Firm {n:03}", ARR__c=1200.5, at=ago(days=2)) for n in range(130)
    ]
    org.put("Contact", FirstName="Pat", LastName="Quill", AccountId=ids[129], at=ago(days=2))
    org.batch_size = 120
    await connect(acme, org, types=["contact", "company", "ticket"])

    first, full = await history(acme)
    assert first["load"] == {
        "kind": "FIRST",
        "types": [
            {"type": name, "records": records, "isDone": True}
            for name, records in (("account", 100), ("contact", 1), ("ticket", 0))
        ],
    }
    assert (full["load"]["kind"], *full["metrics"].values()) == ("FULL", 131, 30, 0, 0)
    last = await acme.entity(ids[129], "id fields")
    assert last["fields"]["arr"] == {"amount": "1200.5", "currency": "USD"}
    related = await acme.overview(last["id"], "relatedCounts { type count }")
    assert related["relatedCounts"] == [{"type": "contact", "count": 1}]

    org.put("Account", ids[0], Name="Renamed")
    org.put("Account", ids[1], IsDeleted=True)
    org.put("Account", Name="Just behind the cursor", at=ago(minutes=5))
    org.put("Account", Name="Far behind the cursor", at=ago(days=1))
    del org.rows["Account"][ids[2]]  # purged, so that no delta can tell
    await sync(acme, "salesforce")
    delta = (await history(acme))[-1]
    assert (delta["load"]["kind"], *delta["metrics"].values()) == ("DELTA", 2, 1, 1, 1)

    # A week on, the scheduled load is a full comparison.
    await acme.sql(update(loads).filter_by(tenant_id=acme.tenant_id).values(started_at=ago(days=8)))
    await acme.sql(update(connectors).filter_by(tenant_id=acme.tenant_id).values(due_at=func.now()))
    await acme.mutate("resumeConnector", id='"salesforce"')
    await acme.settled()
    comparison = (await history(acme))[-1]
    assert (comparison["load"]["kind"], *comparison["metrics"].values()) == ("FULL", 131, 1, 0, 1)
    assert await acme.count("entities", '{types: "account"}') == 130


async def test_a_comparison_that_finds_too_little_is_held(acme, org):
    for name in "ABCD":
        org.put("Account", Name=name)
    await connect(acme, org, types=["account"])
    org.rows["Account"].clear()
    await sync(acme, "salesforce", full=True)
    assert await names(acme, "account") == list("ABCD")
    assert [hold["preview"]["entitiesRemoved"] for hold in await acme.holds()] == [4]


async def test_a_merge_at_the_source_takes_notes_and_old_ids_along(acme, org):
    gone, kept, *_ = (org.put("Account", Name=name) for name in ("Aldr", "Alder", "Birch", "Cedar"))
    await connect(acme, org, types=["account"])
    gone_id, kept_id = (await acme.entity(gone))["id"], (await acme.entity(kept))["id"]
    await acme.edit("create", type="note", fields={"body": "Likes us", "account_id": gone_id})

    org.put("Account", gone, IsDeleted=True, MasterRecordId=kept)
    for _ in range(2):
        await sync(acme, "salesforce")
    assert await names(acme, "account") == ["Alder", "Birch", "Cedar"]
    seen = await acme.overview(gone_id, "entity { id name } context { nodes { fields } }")
    assert seen["entity"] == {"id": kept_id, "name": "Alder"}
    assert [one["fields"]["body"] for one in seen["context"]["nodes"]] == ["Likes us"]


async def test_faults_in_mid_load_lose_and_double_nothing(acme, org):
    await connect(acme, org, types=["account"])
    ids = [org.put("Account", Name=f"Firm {n}") for n in range(6)]
    org.batch_size = 2
    org.answer(
        Response(status_code=429, headers={"Retry-After": "0.3"}),
        Response(status_code=429),
        Response(status_code=500),
        Response(b'{"records": [{"Id"', media_type="application/json"),
        JSONResponse({"unheard": "of"}),
        when=is_later_page,
    )
    times = []
    org.hooks.insert(0, lambda request: is_later_page(request) and times.append(datetime.now(UTC)))
    done = await sync(acme, "salesforce")
    assert (done["metrics"]["recordsReceived"], done["lastError"]) == (len(ids), None)
    assert times[1] - times[0] >= timedelta(seconds=0.3)
    assert await connector(acme, "salesforce", "breaker lastError") == {
        "breaker": "CLOSED",
        "lastError": None,
    }


async def test_a_load_that_fails_removes_nothing_and_is_made_up_for(acme, org, monkeypatch):
    monkeypatch.setattr(breaker, "OPEN_FOR", timedelta(seconds=0.2))
    for name in "ABC":
        org.put("Account", Name=name)
    await connect(acme, org, types=["account"])
    org.put("Account", Name="D")
    org.batch_size, states = 2, []

    async def fail(request):
        if is_later_page(request):
            states.append((await connector(acme, "salesforce", "breaker"))["breaker"])
            return Response(f"down, and {org.token} is no help", 503)
        return None

    org.hooks.append(fail)
    failed = await sync(acme, "salesforce", "FAILED", full=True)
    assert states == ["CLOSED"] * 5 + ["HALF_OPEN"] * 3
    assert (failed["failedStage"], failed["lastError"]) == (
        "FETCH",
        "Salesforce answered with status 503",
    )
    assert [signal["kind"] for signal in await acme.open_signals()] == ["sync_failed"]
    half = await acme.start("replaySync", failed["id"], "FAILED", start="PAYLOAD")
    assert "did not reach its last page" in half["lastError"]
    assert await names(acme, "account") == list("ABC")

    org.hooks.clear()
    await sync(acme, "salesforce")
    assert await names(acme, "account") == list("ABCD")
    assert await acme.open_signals() == []


async def test_an_open_breaker_is_the_tenants_own(acme, globex, org):
    await connect(acme, org, types=["account"])
    org.answer(*[Response(status_code=500)] * 5)
    await acme.mutate("syncConnector", id='"salesforce"')

    async def is_open():
        return (await connector(acme, "salesforce", "breaker"))["breaker"] == "OPEN"

    await until(is_open)
    calls = len(org.calls)
    await connect(globex, org.fake.new_account(), types=["account"])
    assert len(org.calls) == calls
    await acme.mutate("disconnect", id='"salesforce"')


async def test_a_rolled_back_delta_is_fetched_again(acme, org):
    await connect(acme, org, types=["account"])
    await acme.sql(
        update(loads).filter_by(tenant_id=acme.tenant_id).values(started_at=ago(hours=2))
    )
    await acme.sql(
        update(connectors).filter_by(tenant_id=acme.tenant_id).values(connected_at=ago(days=1))
    )
    org.put("Account", Name="Alder", at=ago(hours=1))
    delta = await sync(acme, "salesforce")
    await acme.start("rollbackSync", delta["id"])
    assert await names(acme, "account") == []
    await sync(acme, "salesforce")
    assert await names(acme, "account") == ["Alder"]
    assert (await history(acme))[-1]["load"]["kind"] == "DELTA"


async def test_progress_is_live(acme, org):
    org.put("Account", Name="Alder")
    release = asyncio.Event()

    async def hold(request):
        if "Contact" in request.url.path:
            await release.wait()

    org.hooks.append(hold)
    made = await acme.query(
        CONNECT, input=wanted(org, types=["account", "contact"]), token=org.token
    )
    progress = (
        "subscription($id: ID!) { syncProgress(id: $id) { status load { types { isDone } } } }"
    )
    async with acme.subscribe(progress, id=made["sync"]["id"]) as results:
        async for result in results:
            now = result["data"]["syncProgress"]
            if [one["isDone"] for one in now["load"]["types"]] == [True, False]:
                release.set()
    assert now["status"] == "COMPLETED"
