"""What people decide about signals, and the situations that signals make."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, update

from models.outbox import schedules
from models.signals import signal_decisions
from tests.harness.workspace import Workspace
from tests.signals.crm import (
    ACCOUNTS,
    ago,
    day,
    load,
    raised,
    signal,
    triage,
)

FEED = "subscription($after: String) { signalFeed(after: $after) { change signal { status } } }"


async def renew_in(workspace, days):
    await load(workspace, account=[ACCOUNTS, f"a,Alder,,,{day(days)}"])


async def changes(workspace, count, after="signals:0"):
    async with workspace.subscribe(FEED, after=after) as feed:
        return [(await anext(feed))["data"]["signalFeed"]["change"] for _ in range(count)]


async def test_a_dismissal_holds_until_a_worse_step_and_dies_with_its_signal(acme):
    await renew_in(acme, 55)
    renewal = await signal(acme, "renewal_approaching")
    before = ago()
    assert await triage(acme, "dismiss", renewal, comment='"Signed already"') == [
        {
            "status": "DISMISSED",
            "acknowledged": False,
            "decidedBy": "operator",
            "comment": "Signed already",
        }
    ]
    between = ago()
    await renew_in(acme, 45)
    assert await acme.all("signals", "id status") == [renewal | {"status": "DISMISSED"}]

    await renew_in(acme, 25)
    assert await acme.open_signals("id severity decidedBy") == [
        renewal | {"severity": "HIGH", "decidedBy": None}
    ]

    await triage(acme, "dismiss", renewal)
    await renew_in(acme, 300)
    assert await acme.refusal("reopenSignals", ids=json.dumps(renewal["id"])) == "CONFLICT"
    await renew_in(acme, 25)
    assert [one["id"] != renewal["id"] for one in await acme.open_signals("id")] == [True]

    story = ["OPENED", "DISMISSED", "UPDATED", "ESCALATED", "DISMISSED", "CLEARED", "OPENED"]
    assert await changes(acme, 7) == story
    audited = await acme.all("auditLog", "action actor", f'subjectId: "{renewal["id"]}"')
    assert audited == [{"action": "signal.dismiss", "actor": "operator"}] * 2
    past = """query($id: ID!, $at: DateTime) {
      entity360(id: $id, asOf: $at) { signals { totalCount } } }"""
    alder = await acme.entity("a")
    then = [await acme.query(past, id=alder["id"], at=at) for at in (before, between)]
    assert [one["signals"]["totalCount"] for one in then] == [1, 0]


async def test_a_snoozed_signal_returns_at_its_time_and_the_feed_says_so_once(acme):
    await renew_in(acme, 55)
    renewal = await signal(acme, "renewal_approaching")

    [snoozed] = await triage(acme, "snooze", renewal, until=f'"{ago(days=-9)}"')
    assert (snoozed["status"], await raised(acme)) == ("SNOOZED", [])
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    await triage(acme, "snooze", renewal, until=f'"{tomorrow.isoformat()}"')
    await acme.settled()

    # A day passes, for the snooze and for the alarm that it has set.
    for column in (signal_decisions.c.snoozed_until, schedules.c.due_at):
        ours = update(column.table).filter_by(tenant_id=acme.tenant_id).where(column == tomorrow)
        assert await acme.sql(ours.values({column: func.now()}).returning(column))

    assert await changes(acme, 4) == ["OPENED", "SNOOZED", "SNOOZED", "REOPENED"]
    assert await acme.open_signals("id snoozedUntil") == [renewal | {"snoozedUntil": None}]
    await triage(acme, "acknowledge", renewal)
    await acme.settled()
    assert (await acme.query("{ signals { feedCursor } }"))["feedCursor"] == "signals:5"


@pytest.fixture(scope="module")
async def owner(stack):
    """Alder is in every trouble, Birch grows and renews, and Cedar only lost health."""
    workspace = await Workspace.create(stack)
    await load(workspace, account=[ACCOUNTS, "a,Alder,100,90,", "b,Birch,100,,", "c,Cedar,,90,"])
    rows = (f"a,Alder,50,40,{day(20)}", f"b,Birch,200,,{day(10)}", "c,Cedar,,70,")
    await load(workspace, account=[ACCOUNTS, *rows])
    return workspace


async def by_urgency(workspace):
    """One a page, so that the cursors are tested too."""
    page = """query($after: String) { signals(orderBy: URGENCY, first: 1, after: $after) {
      nodes { id kind entity { name } } pageInfo { endCursor } } }"""
    found, after = [], None
    while (one := await workspace.query(page, after=after))["nodes"]:
        found += one["nodes"]
        after = one["pageInfo"]["endCursor"]
    return found


async def test_urgency_puts_the_severe_the_unseen_and_the_soonest_first(owner):
    cluster, birch, alder, *rest = await by_urgency(owner)
    assert [(one["kind"], one["entity"]["name"]) for one in (cluster, birch, alder, *rest[2:])] == [
        ("signal_cluster", "Alder"),
        ("renewal_approaching", "Birch"),
        ("renewal_approaching", "Alder"),
        ("health_drop", "Cedar"),
        ("arr_change", "Birch"),
    ]

    await triage(owner, "acknowledge", birch)
    await triage(owner, "dismiss", cluster)
    assert await by_urgency(owner) == [alder, *rest[:2], birch, *rest[2:], cluster]
    assert await raised(owner, "status: OPEN, acknowledged: true") == [
        ("renewal_approaching", "Birch")
    ]
    assert await raised(owner, "status: DISMISSED") == [("signal_cluster", "Alder")]

    reopened = await triage(owner, "reopen", birch, cluster)
    assert (
        reopened
        == [{"status": "OPEN", "acknowledged": False, "decidedBy": None, "comment": None}] * 2
    )


async def test_situations_group_an_accounts_signals_by_rule(owner):
    selection = "id kind title severity entity { id } signals { kind }"

    renewal, churn = await owner.all("situations", selection)

    assert (renewal["title"], churn["title"]) == ("Renewal at risk: Alder", "Churn risk: Alder")
    assert (churn["severity"], len(renewal["signals"])) == ("HIGH", 3)
    assert sorted(one["kind"] for one in churn["signals"]) == ["arr_change", "health_drop"]
    node = f'{{ node(id: "{churn["id"]}") {{ ... on Situation {{ {selection} }} }} }}'
    assert await owner.query(node) == churn
    filters = {
        f'entityId: "{churn["entity"]["id"]}"': 2,
        f'entityId: "{(await owner.entity("b"))["id"]}"': 0,
        "kinds: [CHURN_RISK]": 1,
        "minSeverity: CRITICAL": 0,
    }
    assert {key: await owner.count("situations", f"{{{key}}}") for key in filters} == filters


async def test_a_hidden_field_is_in_no_signal_cluster_situation_or_run(owner):
    member = await owner.colleague("limited", hidden=["account.arr"])
    [hidden, _] = await owner.all("signals", "id", 'filter: {kinds: ["arr_change"]}')

    assert {kind for kind, _ in await raised(member)} == {"health_drop", "renewal_approaching"}
    assert await member.all("situations", "kind signalCount") == [
        {"kind": "RENEWAL_AT_RISK", "signalCount": 2}
    ]
    assert {
        one["runs"]["totalCount"]
        for one in await member.query("{ agents { runs { totalCount } } }")
    } == {0}
    assert await member.refusal("dismissSignals", ids=json.dumps(hidden["id"])) == "NOT_FOUND"


async def test_a_dismissed_signal_leaves_its_situations_and_cluster(owner):
    alder = f'filter: {{kinds: ["arr_change"], entityId: "{(await owner.entity("a"))["id"]}"}}'
    [fall] = await owner.all("signals", "id", alder)

    for verb, count in (("dismiss", 0), ("reopen", 1)):
        await triage(owner, verb, fall)
        await owner.settled()
        assert await owner.count("situations", "{kinds: [CHURN_RISK]}") == count
        assert await owner.count("signals", '{kinds: ["signal_cluster"], status: OPEN}') == count


async def test_a_refused_decision_changes_nothing(owner, globex):
    real = json.dumps((await owner.open_signals("id"))[0]["id"])
    viewer = await owner.colleague("reader", role="viewer")

    refusals = [
        await viewer.refusal("dismissSignals", ids=real),
        await globex.refusal("dismissSignals", ids=real),
        await owner.refusal("dismissSignals", ids=f'[{real}, "signal:none"]'),
        await owner.refusal("dismissSignals", ids="[]"),
        await owner.refusal("dismissSignals", ids=json.dumps([str(n) for n in range(201)])),
        await owner.refusal("dismissSignals", ids=real, comment=json.dumps("x" * 4001)),
        await owner.refusal("snoozeSignals", ids=real, until=f'"{ago(days=1)}"'),
        await owner.refusal("snoozeSignals", ids=real, until=f'"{ago(days=-400)}"'),
    ]

    assert refusals == ["FORBIDDEN", "NOT_FOUND", "NOT_FOUND", *["INVALID"] * 5]
    assert await raised(owner, "status: DISMISSED") == await raised(owner, "status: SNOOZED") == []
