"""Whoever gets the same answers from both twins has learnt nothing of what tells them apart."""

import asyncio
import json

import pytest
from graphql import get_named_type
from httpx_sse import aconnect_sse

from tests.harness.everything import ROOTS
from tests.harness.graphs import automation, graph, node
from tests.harness.operations import id_places, places_that_know
from tests.harness.survey import LISTS, ask, differences, normalised, survey
from tests.tenancy.twins import HIDDEN_FIELDS

pytestmark = pytest.mark.slow

METERED = "/usage/data/usage/nodes/0/records"  # what is billed counts every row


async def told_apart(twins, who, read, ordered=False):
    seen = await asyncio.gather(*(read(getattr(twin, who)) for twin in twins))
    return differences(*(normalised(one, ordered) for one in seen))


def unexplained(found):
    return "\n".join(one for one in found if not one.startswith(METERED))


async def test_an_owner_learns_nothing_of_a_members_personal_items(twins):
    found = differences(*(normalised(twin.owners_view) for twin in twins))

    assert not unexplained(found)
    assert "Minutes" in str(twins[0].owners_view["Entity"])  # which was shared in the end
    assert await told_apart(twins, "writer", lambda member: ask(member, "spaces"))


async def test_a_member_learns_nothing_hidden_from_any_list_or_node(twins):
    found = await told_apart(twins, "limited", survey)

    assert not unexplained(found)


async def test_the_same_questions_do_tell_an_owner(twins):
    lists = ("accounts", "signals", "situations", "quarantine", "mergeCandidates", "entitiesCsv")

    async def read(member):
        return {name: await ask(member, name) for name in lists}

    assert {one.split("/")[1] for one in await told_apart(twins, "owner", read)} == set(lists)


def questions():
    """Every way to name a hidden field or its value."""
    for order in get_named_type(ROOTS["accounts"].args["orderBy"].type).values:
        if order.startswith(("NAME", "ARR")):  # in the others, ids settle ties
            yield "accounts", f"orderBy: {order}"
    yield "accounts", 'filter: {arr: {atLeast: "80000"}}'
    yield "entities", 'filter: {types: ["ticket", "invoice"]}'
    for hidden, value in HIDDEN_FIELDS.items():
        type_, field = hidden.split(".")
        of_type = f'types: "{type_}"'
        yield "entities", f'filter: {{{of_type}, where: {{field: "{field}", atLeast: "{value}"}}}}'
        yield "entities", f'filter: {{{of_type}, text: "{value}"}}'
        yield "entitiesCsv", f'filter: {{{of_type}}}, orderByField: {{field: "{field}"}}'
        yield "entitiesCsv", f'filter: {{{of_type}}}, fields: ["name", "{field}"]'
    request = '{serviceAccount: "hr/backup", verb: "get", resource: "pods"}'
    yield "canAccess", f'input: {{sourceSystem: "hr", kubernetes: {request}}}'
    for text in ("0555", "Demo", "Outage", "Otuage", "backup", "Resign", "net days"):
        yield "search", f'text: "{text}"'


async def test_filters_orderings_and_searches_tell_nothing_hidden(twins):
    async def read(member, asked):
        return {" ".join(one): await ask(member, *one) for one in asked}

    every = list(questions())
    some = [one for one in every if "atLeast" in one[1] or "Outage" in one[1]][:2]

    assert await told_apart(twins, "limited", lambda member: read(member, every), True) == []
    assert await told_apart(twins, "owner", lambda member: read(member, some), True)


async def test_the_id_of_something_hidden_is_like_an_unknown_one(twins):
    twin = twins[0]
    [signal] = await twin.owner.all("signals", "id", 'filter: {kinds: "arr_change"}')
    hidden = [(await twin.owner.entity("t0"))["id"], signal["id"], twin.private_id]

    for kind in ("query", "mutation"):
        assert await places_that_know(twin.limited, kind, hidden) == []
        assert await places_that_know(twin.owner, kind, [twin.private_id]) == []


def test_no_root_field_escapes_these_questions():
    by_id = {name for name, field in ROOTS.items() if any(id_places(field.args))}
    of_no_record = {"member", "invitationOffer"}

    assert ROOTS.keys() - {*LISTS, *by_id, *of_no_record} == {name for name, _ in questions()} - {
        *LISTS
    }


async def test_feeds_and_downloads_tell_nothing_hidden(twins):
    async def read(member):
        seen = {}
        for sync in await member.all("syncs", "id connectorId"):
            if sync["connectorId"] in ("crm", "own"):
                reply = await member.http.get(f"/api/v1/syncs/{sync['id']}/rejected.csv")
                seen.setdefault("rejected", []).append(reply.text)
        for feed, field in (("signals", "signals"), ("hitl", "hitlQueue")):
            waiting = {one["id"] for one in await member.all(field, "id")}
            async with aconnect_sse(member.http, "GET", f"/sse/{feed}?after={feed}:0") as source:
                async for event in source.aiter_sse():
                    if event.data:
                        seen.setdefault(feed, []).append(event.json())
                        waiting.discard(event.json()[event.event]["id"])
                    if not waiting:
                        break
        return seen

    assert await told_apart(twins, "limited", read) == []
    assert {one.split("/")[1].split(":")[0] for one in await told_apart(twins, "owner", read)} == {
        "rejected",
        "signals",
        "hitl",
    }


async def test_a_sealed_cursor_resumes_and_cannot_be_compared_or_guessed(twins):
    member = twins[0].limited
    feed = "subscription($after: String) { signalFeed(after: $after) { cursor signal { id } } }"

    async def first_after(cursor, count=1):
        async with member.subscribe(feed, after=cursor) as results:
            return [await anext(results) for _ in range(count)]

    first, second = (one["data"]["signalFeed"] for one in await first_after("signals:0", 2))
    [resumed] = await first_after(first["cursor"])
    [guessed] = await first_after("signals:1")

    assert resumed["data"]["signalFeed"]["signal"] == second["signal"]
    assert resumed["data"]["signalFeed"]["cursor"] != second["cursor"]
    assert guessed["errors"][0]["extensions"]["code"] == "CURSOR_EXPIRED"


async def try_out(member, content, dry_run="true", **choices):
    reply = await member.http.post(
        "/api/v1/imports",
        params={"dryRun": dry_run},
        files={"files": ("mine.csv", content)},
        data={"source": "crm", "type": "account", **choices},
    )
    return reply.status_code, reply.json()


async def test_a_guess_cannot_be_tried_by_writing_it(twins):
    member = twins[0].limited
    alder = json.dumps((await member.entity("a", type="account"))["id"])

    statuses = [
        (await try_out(member, "id,name,arr\na,Alder,90000"))[0],
        (await try_out(member, "id,name,x\na,Alder,90000", "false", mapping='{"x": "arr"}'))[0],
        (await try_out(member, "id,name\nt0,Outage", "false", type="ticket"))[0],
        (await member.send(graph(automation("backup"), "other", "incremental"))).status_code,
        (await member.send(graph([node("a", "account", "crm")], "crm", "incremental"))).status_code,
        (await member.send(graph([node("v", "vendor", "crm")], "crm"))).status_code,
    ]
    refusals = [
        await member.refusal("updateRecord", id=alder, input="{fields: {arr: 90000}}"),
        await member.refusal("updateRecord", id=alder, input='{revert: "arr"}'),
        await member.refusal("defineField", input='{type: "account", name: "x", headers: "ARR"}'),
    ]

    assert statuses == [403] * 6
    assert refusals == ["INVALID", "INVALID", "FORBIDDEN"]


async def test_a_member_gets_the_reports_of_their_own_imports_and_they_tell_nothing(twins):
    # Three doubtful values, which a negative ARR must not tip into quarantine.
    content = "id,name,staff,health score,renewal date\na,Alder,many,150,soon\ne,Elm,,,\nz,Ash,3,,"
    mapping = '{"staff": "employees"}'
    reports = []

    async def read(member):
        _, tried = await try_out(member, content, mapping=mapping, mode="full")
        sync = await member.import_csv("account", content, mapping=mapping)
        reports.append((tried["dryRuns"][0], sync))
        return {"tried": tried, "sync": sync}

    assert await told_apart(twins, "limited", read) == []
    for tried, sync in reports:
        assert "Ash" in str(tried["changes"])
        assert (sync["metrics"]["entitiesCreated"], sync["metrics"]["entitiesUpdated"]) == (1, 1)
        assert sync["readings"][0]["unreadable"] == {"employees": 1, "renewal_date": 1}
    # What they chose must not steer a colleague's next file.
    assert "staff" not in str(await ask(twins[0].owner, "columnMappings"))


async def test_a_node_cannot_take_the_place_of_a_record(twins):
    """Its dry run, or its history, would show the record's fields as they were."""
    impostors = [node(key, "workload", "crm") for key in ("a", "account/a")]
    body = graph(impostors, "crm", "incremental")

    tried = await twins[0].owner.http.post("/api/v1/ingest?dryRun=true", json=body)

    assert [one["change"] for one in tried.json()["changes"]["entities"]] == ["CREATED"] * 2
