import asyncio
import json
from datetime import datetime
from hashlib import sha256

import pytest
from httpx_sse import aconnect_sse
from sqlalchemy import delete, update

from domain.tenancy.roles import MemberRole
from models.hitl import audit_log, hitl_items
from tests.harness.graphs import automations, graph
from tests.harness.live import approve, execute, propose
from tests.harness.sockets import open_socket

FEED = (
    "subscription($after: String) { hitlFeed(after: $after) { change item { status decidedBy } } }"
)
VERIFY = "{ auditVerification { entries brokenAt } }"


async def open_hold(workspace, connector="scanner"):
    await workspace.ingest(graph(automations(1, system=connector), connector))
    await workspace.ingest(graph([], connector))
    return (await workspace.holds())[-1]


@pytest.mark.parametrize("decisions", [("APPROVE", "DENY"), ("REQUEST_CHANGES",) * 2])
async def test_of_two_people_deciding_at_once_one_wins_and_both_see_it(acme, decisions):
    hold = await open_hold(acme)
    people = {"operator": acme, "second": await acme.colleague("second", role=MemberRole.MANAGER)}
    cursor = (await acme.query("{ hitlQueue { feedCursor } }"))["feedCursor"]

    async with open_socket(acme) as one, open_socket(people["second"]) as other:
        for socket in (one, other):
            await socket.start(FEED, after=cursor)
        racing = (
            person.decide(hold, it) for person, it in zip(people.values(), decisions, strict=True)
        )
        outcomes = dict(zip(people, await asyncio.gather(*racing), strict=True))
        events = [await one.next(), await other.next()]

    [winner] = [name for name, outcome in outcomes.items() if outcome["item"]]
    [loser] = people.keys() - {winner}
    assert outcomes[loser]["userErrors"][0]["code"] == "CONFLICT"
    decided = {"status": outcomes[winner]["item"]["status"], "decidedBy": winner}
    assert events == [{"change": "DECIDED", "item": decided}] * 2
    assert (await acme.query(VERIFY))["entries"] == 1


async def test_the_queue_streams_as_plain_sse(acme):
    async with aconnect_sse(acme.http, "GET", "/sse/hitl") as source:
        await acme.decide(await open_hold(acme))
        events = (event.json() async for event in source.aiter_sse() if event.data)
        changes = [(await anext(events))["change"] for _ in range(3)]

    assert changes == ["OPENED", "DECIDED", "APPLIED"]


async def test_in_bulk_each_decision_stands_or_fails_alone(acme):
    first, second = await open_hold(acme, "a"), await open_hold(acme, "b")
    inputs = [
        {"id": first["id"], "revision": 7, "decision": "APPROVE"},
        {"id": second["id"], "revision": 1, "decision": "DENY"},
    ]

    outcomes = await acme.query(
        """mutation($inputs: [DecideHitlItemInput!]!) {
          decideHitlItems(inputs: $inputs) { item { status } userErrors { code } }
        }""",
        inputs=inputs,
    )

    assert outcomes == [
        {"item": None, "userErrors": [{"code": "CONFLICT"}]},
        {"item": {"status": "DENIED"}, "userErrors": []},
    ]


async def test_deciding_takes_a_role_and_sight_of_the_item(acme):
    hold = await open_hold(acme)
    member = await acme.colleague("member", role=MemberRole.MEMBER)
    blind = await acme.colleague("blind", hidden=["workload"])

    assert (await member.decide(hold))["userErrors"][0]["code"] == "FORBIDDEN"
    assert (await blind.decide(hold))["userErrors"][0]["code"] == "NOT_FOUND"
    assert (await member.error(VERIFY))[0] == (await blind.error(VERIFY))[0] == "FORBIDDEN"


async def test_a_proposer_approves_only_in_a_one_person_tenant_that_opted_out(acme):
    first, second = await open_hold(acme, "a"), await open_hold(acme, "b")
    ours = update(hitl_items).filter_by(tenant_id=acme.tenant_id)
    await acme.sql(ours.values(proposed_by="operator"))
    assert (await acme.decide(first))["userErrors"][0]["code"] == "FORBIDDEN"

    await acme.mutate("setSelfApproval", allowed="true")
    assert (await acme.decide(first))["item"]["status"] == "APPROVED"
    approval, opt_out = await acme.all("auditLog", "action details")
    assert (opt_out["action"], approval["details"]["selfApproved"]) == (
        "settings.self_approval",
        True,
    )

    colleague = await acme.colleague("second")
    assert (await acme.decide(second))["userErrors"][0]["code"] == "FORBIDDEN"
    assert (await colleague.decide(second))["item"]["status"] == "APPROVED"


async def test_an_item_says_who_took_part_and_what_the_caller_would_be_refused(acme):
    await acme.mutate("setActionPolicy", action='"create_task"', input="{approvals: 2}")
    first, second, bystander = [await acme.colleague(name, role="manager") for name in "abc"]
    viewer = await acme.colleague("viewer", role="viewer")
    older = await propose(acme, "create_task", title="Older")
    proposal = await propose(acme, "create_task", title="Call back", assignee="c")

    async def read(person, selection):
        item = f'node(id: "{proposal["id"]}") {{ ... on ActionProposal {{ {selection} }} }}'
        return await person.query(f"{{ {item} }}")

    async def refusals(person):
        asked = "a: refusal(decision: APPROVE)", "d: refusal(decision: DENY)", "runRefusal"
        told = await read(person, " ".join(f"{one} {{ code }}" for one in asked))
        return [one and one["code"] for one in told.values()]

    assert await refusals(viewer) == ["FORBIDDEN"] * 3
    assert await refusals(acme) == ["FORBIDDEN", None, "FORBIDDEN"]
    await approve(first, proposal)
    assert await refusals(first) == ["CONFLICT", None, "FORBIDDEN"]
    assert await refusals(second) == [None, None, "FORBIDDEN"]
    token = await approve(second, proposal)
    assert await refusals(first) == ["CONFLICT", "CONFLICT", None]
    assert await refusals(bystander) == ["CONFLICT", "CONFLICT", "FORBIDDEN"]

    await execute(first, proposal, token)
    assert await read(
        viewer,
        """proposer { userId } decider { userId } assignee { userId }
        approvals { approver { userId } } run { executor { userId } }""",
    ) == {
        "proposer": {"userId": "operator"},
        "decider": {"userId": "b"},
        "assignee": {"userId": "c"},
        "approvals": [{"approver": {"userId": name}} for name in "ab"],
        "run": {"executor": {"userId": "a"}},
    }
    latest = "filter: {statuses: [PENDING, APPROVED]}, orderBy: UPDATED_AT_DESC"
    assert await acme.all("hitlQueue", "id", latest) == [
        {"id": proposal["id"]},
        {"id": older["id"]},
    ]


async def test_the_audit_log_seals_what_the_approver_saw_as_documented(acme):
    hold = await open_hold(acme)
    await acme.decide(hold, comment="Retired in März")

    [entry] = await acme.all(
        "auditLog", "sequence at actor action subjectId details previousHash hash"
    )

    seen = entry["details"]["seen"]
    assert (seen["revision"], seen["preview"]["entities_removed"]) == (1, 5)
    compact = {"separators": (",", ":"), "ensure_ascii": False}
    entry["at"] = datetime.fromisoformat(entry["at"]).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    entry["details"] = json.dumps(entry["details"], sort_keys=True, **compact)
    *covered, sealed = entry.values()
    assert (
        sha256(json.dumps([str(acme.tenant_id), *covered], **compact).encode()).hexdigest()
        == sealed
    )


@pytest.mark.parametrize("tampering", [update(audit_log).values(actor="other"), delete(audit_log)])
async def test_a_changed_or_dropped_entry_breaks_the_chain(acme, tampering):
    await asyncio.gather(*(acme.mutate("setSelfApproval", allowed="false") for _ in range(3)))
    assert await acme.query(VERIFY) == {"entries": 3, "brokenAt": None}

    await acme.sql(tampering.filter_by(tenant_id=acme.tenant_id, sequence=2))

    assert await acme.query(VERIFY) == {"entries": 1, "brokenAt": 2}


async def test_an_idempotency_key_replays_the_first_reply_and_refuses_other_input(acme):
    hold = await open_hold(acme)
    key = {"x-idempotency-key": "once"}

    replies = await asyncio.gather(*(acme.decide(hold, headers=key) for _ in range(3)))

    assert replies == [{"item": {"status": "APPROVED", "revision": 1}, "userErrors": []}] * 3
    assert (await acme.query(VERIFY))["entries"] == 1
    other = "mutation { setSelfApproval(allowed: false) { __typename } }"
    assert (await acme.error(other, headers=key))[0] == "CONFLICT"


async def test_an_operation_that_fails_under_a_key_leaves_nothing_and_can_be_retried(acme):
    operation = """mutation($id: ID!) {
      setSelfApproval(allowed: true) { tenant { selfApproval } }
      rollbackSync(id: $id) { __typename }
    }"""
    key = {"x-idempotency-key": "again"}

    failed = await acme.execute(operation, headers=key, id="\0")
    assert (failed["data"], (await acme.query(VERIFY))["entries"]) == (None, 0)

    retried = await acme.execute(operation, headers=key, id="absent")
    assert retried["data"]["setSelfApproval"] == {"tenant": {"selfApproval": True}}
