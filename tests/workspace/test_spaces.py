from datetime import UTC, datetime, timedelta

import pytest

from domain.workspace import activity
from tests.harness.graphs import automation, graph
from tests.harness.workspace import Workspace

ACTIVITY = "action member { userId } subject { __typename ... on Entity { name } }"


@pytest.fixture(scope="module")
async def ana(stack):
    """An owner, who has done a little of everything."""
    ana = await Workspace.create(stack, user="ana")
    soon = datetime.now(UTC).date() + timedelta(20)
    rows = (f"a,Alder,ana,{soon}", f"b,Birch,ben,{soon}")
    await ana.import_csv("account", "id,name,owner,renewal date", *rows)
    await ana.import_csv("contact", "id,name,email", *(f"{n},Pat Quill,p@a.example" for n in "cd"))
    tasks = ("1,Later,2031-01-01,", "2,Some day,,", "3,Sooner,2030-01-01,yes")
    await ana.import_csv("task", "id,name,due date,shared", *tasks)
    await ana.ingest(graph(automation(sensitivity="restricted")))
    await ana.edit("create", type="note", fields={"name": "Thoughts", "shared": True})
    event = {"name": "Dentist", "starts_at": "2030-01-01T09:00Z"}
    await ana.edit("create", type="calendar_event", fields=event)
    alder = (await ana.entity("a"))["id"]
    await ana.edit("update", id=alder, fields={"arr": 500})
    await ana.edit("update", id=alder, fields={"city": "Leeds"})
    await ana.mutate("createSavedView", input='{name: "Private"}')
    view = '{name: "ARR", shared: true, filter: {types: "account"}, columns: "arr"}'
    await ana.mutate("createSavedView", input=view)
    await ana.mutate("createApiKey", input='{name: "Nightly", scopes: READ}')
    await ana.settled()
    return ana


async def space(workspace, name, field, selection="name"):
    found = await workspace.query(
        f"{{ spaces {{ {name} {{ list: {field} {{ totalCount nodes {{ {selection} }} }} }} }} }}"
    )
    nodes = found[name]["list"]["nodes"]
    assert found[name]["list"]["totalCount"] == len(nodes)
    return [one.get(selection, one) for one in nodes]


async def deeds(workspace, field="activity"):
    return [
        (one["action"], one["subject"] and one["subject"].get("name", one["subject"]["__typename"]))
        for one in await space(workspace, "team", field, ACTIVITY)
    ]


async def test_the_personal_space_has_only_what_the_caller_made(ana):
    ben = await ana.colleague("ben")
    lists = ("tasks", "notes", "events", "views")

    assert [await space(ana, "personal", one) for one in lists] == [
        ["Sooner", "Later", "Some day"],
        ["Thoughts"],
        ["Dentist"],
        ["Private"],
    ]
    undated = 'tasks(where: {field: "due_date", isEmpty: true})'
    assert await space(ana, "personal", undated) == ["Some day"]
    assert await ben.count("entities", '{types: ["task", "note"]}') == 2
    assert [await space(ben, "personal", one) for one in lists] == [[]] * 4
    assert await space(ben, "team", "views") == ["ARR"]
    assert (await space(ben, "team", "members", "userId"))[:2] == ["ana", "ben"]


async def test_the_work_space_has_the_callers_accounts_and_their_signals(ana):
    for hidden, accounts, signals in (
        ([], ["Birch"], [{"entity": {"name": "Birch"}}]),
        (["account.renewal_date"], ["Birch"], []),
        (["account.owner"], [], []),
        (["account"], [], []),
    ):
        ben = await ana.colleague("ben", hidden=hidden)
        assert await space(ben, "work", "accounts") == accounts
        assert await space(ben, "work", "signals", "entity { name }") == signals


async def test_activity_tells_of_nothing_personal_hidden_or_administrative(ana):
    shared, edit = ("SHARED_VIEW", "SavedView"), ("UPDATED_RECORD", "Alder")
    imported = ("IMPORTED", "Sync")

    assert await deeds(ana) == [shared, edit, edit, *[imported] * 3]
    for hidden, expected in (
        (["account.arr"], [edit, *[imported] * 3]),
        (["account"], [imported] * 2),
        (["role"], [shared, edit, edit, *[imported] * 2]),
    ):
        assert await deeds(await ana.colleague("ben", role="viewer", hidden=hidden)) == expected
    assert await deeds(ana, 'activity(userId: "ben")') == []


async def test_activity_pages_and_ends(ana, monkeypatch):
    operation = """query($after: String) { spaces { team { activity(first: 2, after: $after) {
      nodes { at } pageInfo { endCursor } } } } }"""
    times, after = [], None
    for _ in range(3):
        page = (await ana.query(operation, after=after))["team"]["activity"]
        times, after = times + [one["at"] for one in page["nodes"]], page["pageInfo"]["endCursor"]

    assert times == await space(ana, "team", "activity", "at")
    monkeypatch.setattr(activity, "LATELY", timedelta())
    assert await deeds(ana) == []


async def test_decisions_wait_for_those_who_may_make_them_and_then_show_as_activity(ana):
    ben = await ana.colleague("ben", role="manager", hidden=[])
    finding = (await ana.findings())[0]["id"]
    until = (datetime.now(UTC) + timedelta(30)).isoformat()
    asked = {"ids": f'"{finding}"', "reason": '"Needed"', "until": f'"{until}"'}
    assert (await ben.mutate("proposeRiskAcceptance", **asked))["userErrors"] == []
    member = await ana.colleague("cam", role="member")

    assert [await space(one, "work", "hitlQueue", "kind") for one in (ana, ben, member)] == [
        ["MERGE_CANDIDATE", "RISK_ACCEPTANCE"],
        ["MERGE_CANDIDATE"],
        [],
    ]

    await ben.decide((await ben.candidates())[0], "DENY")
    [signal] = await space(ben, "work", "signals", "id")
    await ben.mutate("acknowledgeSignals", ids=f'"{signal}"')
    await ben.mutate("triageFindings", ids=f'"{finding}"', to="ACKNOWLEDGED")
    await ben.mutate("leaveTenant")
    bens = 'activity(userId: "ben")'
    assert await deeds(member, bens) == [
        ("LEFT", None),
        ("TRIAGED_FINDINGS", "Finding"),
        ("ACKNOWLEDGED_SIGNAL", "Signal"),
        ("DENIED", "MergeCandidate"),
    ]
    await ana.colleague("cam", hidden=["contact", "role", "account.renewal_date"])
    assert await deeds(member, bens) == [("LEFT", None)]
