import asyncio

import pytest
from httpx_sse import aconnect_sse
from sqlalchemy import delete
from websockets.exceptions import ConnectionClosed, InvalidStatus

from domain.feeds import hub
from domain.feeds.log import Feed, publish
from models.database import LastStep
from models.feeds import feed_events
from models.tenancy import memberships
from tests.harness.sockets import open_socket
from tests.signals.crm import day

FEED = """subscription($after: String, $filter: SignalFilter) {
  signalFeed(after: $after, filter: $filter) { cursor change signal { id title entity { name } } }
}"""


async def score(workspace, value, *names):
    rows = (f"{name},{name},{value}" for name in names)
    await workspace.import_csv("account", "id,name,health score", *rows)


async def drop(workspace, *names):
    await score(workspace, 82, *names)
    await score(workspace, 55, *names)


async def feed_cursor(workspace):
    return (await workspace.query("{ signals { feedCursor } }"))["feedCursor"]


async def take(results, count):
    return [(await anext(results))["data"]["signalFeed"] for _ in range(count)]


def names(events):
    return [event["signal"]["entity"]["name"] for event in events]


async def test_a_fall_in_health_reaches_a_subscriber_as_one_signal(acme):
    async with open_socket(acme) as socket:
        await socket.start(FEED, after=await feed_cursor(acme))
        await drop(acme, "Alder")
        await score(acme, 55, "Alder")
        await drop(acme, "Birch")

        first, second = await socket.next(), await socket.next()

    assert (first["change"], first["signal"]["title"]) == (
        "OPENED",
        "Alder: health fell from 82 to 55",
    )
    assert names([second]) == ["Birch"]


async def test_one_socket_sees_fresh_rows_for_each_event(acme):
    await drop(acme, "Alder")
    async with open_socket(acme) as socket:
        await socket.start(FEED, after="signals:0")
        before = await socket.next()
        await acme.import_csv("account", "id,name,health score", "Alder,Alder Ltd,90")
        after = await socket.next()

    assert (names([before, after]), after["change"]) == (["Alder", "Alder Ltd"], "CLEARED")


async def test_a_subscriber_resumes_from_its_cursor_without_gap_or_repeat(acme, monkeypatch):
    monkeypatch.setattr(hub, "RECENT_EVENTS", 10)  # so that it falls behind the live tail
    many = [f"n{number}" for number in range(450)]
    async with acme.subscribe(FEED, after="signals:0") as results:
        await drop(acme, *many)
        seen = await take(results, 250)
    await drop(acme, "last")

    async with acme.subscribe(FEED, after=seen[-1]["cursor"]) as results:
        seen += await take(results, 201)

    assert sorted(names(seen)) == sorted([*many, "last"])


async def test_cursors_follow_commit_order_when_transactions_overlap(acme):
    await drop(acme, "slow", "quick", "waiting")
    ids = {one["entity"]["name"]: one["id"] for one in await acme.open_signals("id entity {name}")}
    start = await feed_cursor(acme)
    appended, may_commit = asyncio.Event(), asyncio.Event()

    async def announce(name):
        async with acme.stack.pipeline.transaction(acme.tenant_id) as tx:
            publish(tx, Feed.SIGNALS, [(ids[name], "UPDATED")])

    async def pause():
        appended.set()
        await may_commit.wait()

    async def release():
        await appended.wait()
        waiting = asyncio.create_task(announce("waiting"))
        await asyncio.wait([waiting], timeout=0.2)
        may_commit.set()
        await waiting

    # The first to begin is the last but one to commit, and stalls with its position taken.
    async with (
        asyncio.TaskGroup() as tasks,
        acme.stack.pipeline.transaction(acme.tenant_id) as slow,
    ):
        publish(slow, Feed.SIGNALS, [(ids["slow"], "UPDATED")])
        slow.before_commit(LastStep.FEEDS, "~", pause)
        await announce("quick")
        async with acme.subscribe(FEED, after=start) as results:
            seen = await take(results, 1)
        tasks.create_task(release())

    async with acme.subscribe(FEED, after=seen[0]["cursor"]) as results:
        seen += await take(results, 2)
    assert names(seen) == ["quick", "slow", "waiting"]


async def test_a_filter_narrows_the_feed(acme):
    await drop(acme, "Alder", "Birch")
    birch = await acme.entity("Birch")
    await score(acme, 50, "Alder", "Birch")

    async with acme.subscribe(FEED, after="signals:0", filter={"entityId": birch["id"]}) as results:
        assert names(await take(results, 2)) == ["Birch", "Birch"]


async def test_a_cursor_that_cannot_be_continued_is_refused(acme):
    await drop(acme, "Alder")
    await acme.sql(delete(feed_events).where(feed_events.c.tenant_id == acme.tenant_id))

    codes = {"signals:0": "CURSOR_EXPIRED", "signals:9": "INVALID", "nonsense": "INVALID"}
    for after, code in codes.items():
        async with acme.subscribe(FEED, after=after) as results:
            assert (await anext(results))["errors"][0]["extensions"]["code"] == code
        ticket = (await acme.mutate("createStreamTicket", "ticket"))["ticket"]
        asked = {"after": after, "ticket": ticket}
        async with aconnect_sse(acme.http, "GET", "/sse/signals", params=asked) as source:
            [refusal] = [event async for event in source.aiter_sse()]
        assert (refusal.event, refusal.json()["errors"][0]["extensions"]["code"]) == ("error", code)

    await drop(acme, "Birch")
    async with acme.subscribe(FEED, after="signals:1") as results:  # nothing later was pruned
        assert names(await take(results, 1)) == ["Birch"]


async def test_plain_sse_resumes_from_last_event_id(acme):
    async with aconnect_sse(acme.http, "GET", "/sse/signals") as source:
        await drop(acme, "Alder")
        first = await anext(event async for event in source.aiter_sse() if event.data)
    await drop(acme, "Birch")

    headers = {"Last-Event-ID": first.id}
    async with aconnect_sse(acme.http, "GET", "/sse/signals", headers=headers) as source:
        second = await anext(event async for event in source.aiter_sse() if event.data)

    assert [event.json()["signal"]["title"][:5] for event in (first, second)] == ["Alder", "Birch"]


async def test_a_change_of_rights_applies_to_the_next_event_of_that_member_alone(acme, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 3600)
    kit, sam = [await acme.colleague(name, role="member") for name in ("kit", "sam")]
    after = await feed_cursor(acme)
    async with open_socket(acme) as owners, open_socket(kit) as kits, open_socket(sam) as sams:
        for socket in (owners, kits, sams):
            await socket.start(FEED, after=after)
        await drop(acme, "Alder")
        assert names([await socket.next() for socket in (owners, kits, sams)]) == ["Alder"] * 3

        await acme.colleague("kit", hidden=["account.health_score"])
        await acme.mutate("removeMember", userId='"sam"')
        await drop(acme, "Birch")
        await acme.import_csv("account", "id,name,renewal date", f"c,Cedar,{day(10)}")

        assert names([await owners.next(), await kits.next()]) == ["Birch", "Cedar"]
        assert "UNAUTHENTICATED" in str(await sams.receive())


async def test_a_stream_checks_its_credential_by_its_first_event_and_on_an_old_socket(
    acme, monkeypatch
):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 3600)
    sam, after = await acme.colleague("sam", role="member"), await feed_cursor(acme)
    async with open_socket(sam) as following, open_socket(sam) as unused:
        await following.start(FEED, after=after)
        await acme.mutate("removeMember", userId='"sam"')

        await unused.start(FEED, after=after)
        assert "UNAUTHENTICATED" in str(await unused.receive())
        await drop(acme, "Alder")
        assert "UNAUTHENTICATED" in str(await following.receive())


async def test_an_idle_stream_ends_with_its_membership(acme, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.05)
    await drop(acme, "Alder")
    async with open_socket(acme) as socket:
        await socket.start(FEED, after="signals:0")
        await socket.next()
        await acme.sql(delete(memberships).where(memberships.c.tenant_id == acme.tenant_id))

        assert "UNAUTHENTICATED" in str(await socket.receive())
        await socket.start("{ viewer { userId } }", id="2")
        while (message := await socket.receive())["id"] != "2":
            pass
        assert "UNAUTHENTICATED" in str(message)


async def test_a_socket_needs_a_token_and_an_allowed_origin(acme):
    with pytest.raises(ConnectionClosed, match="4403"):
        async with open_socket(acme, token="forged"):
            pass
    with pytest.raises(InvalidStatus, match="403"):
        async with open_socket(acme, origin="https://elsewhere.example"):
            pass


async def test_sync_progress_over_a_socket_ends_with_the_sync(acme):
    receipt = (await acme.upload({"companies.csv": "id,name,domain\n1,Alder,a.example"})).json()
    statuses = []
    async with open_socket(acme) as socket:
        operation = "subscription($sync: ID!) { syncProgress(id: $sync) { status } }"
        await socket.start(operation, sync=receipt["syncs"][0]["id"])
        while (message := await socket.receive())["type"] == "next":
            statuses.append(message["payload"]["data"]["syncProgress"]["status"])

    assert (message["type"], statuses[-1]) == ("complete", "COMPLETED")
