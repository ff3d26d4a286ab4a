"""What is suggested can be proposed and run as it stands, by the member to whom it is suggested."""

from tests.harness.graphs import ago, automation, graph
from tests.harness.live import PROPOSE, approve, connect, connect_endpoint, execute, reread
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace
from tests.vendors.fake_slack import CHANNEL

SUGGESTED = "suggestedActions { action parameters missing reason entityId signalId findingId }"
UNOWNED = 'types: "ownership_unknown", onPaths: false'
ANSWERS = {"owner": "Pat Quill", "value": "2099-01-01", "channel": CHANNEL}


def deals(count):
    rows = (f"d{n},Deal {n},Proposal,{ago(25 - n)[:10]}" for n in range(count))
    return ["id,name,stage,close_date", *rows]


async def offered(member):
    """For the findings, the signals and the agents."""
    found = (
        await member.findings(UNOWNED, SUGGESTED),
        await member.open_signals(SUGGESTED),
        await member.query(f"{{ agents {{ {SUGGESTED} }} }}"),
    )
    return [[one for each in some for one in each["suggestedActions"]] for some in found]


def actions(offers):
    return [[one["action"] for one in some] for some in offers]


async def test_each_is_one_that_the_caller_can_propose_and_that_then_runs(acme, vendors):
    await acme.ingest(graph(automation()))
    await acme.import_csv("opportunity", *deals(1))
    await connect_endpoint(acme, vendors["endpoint"].new_account().url)
    await connect(acme, vendors["slack"].new_account(), settings={})
    for_finding, for_signal, for_agents = await offered(acme)
    assert for_agents == for_signal
    assert [(one["action"], one["missing"]) for one in for_finding + for_signal] == [
        ("assign_owner", ["owner"]),
        ("create_task", []),
        ("send_webhook", []),
        ("create_task", []),
        ("update_field", ["value"]),
        ("slack_message", ["channel"]),
        ("send_webhook", []),
    ]

    viewer = await acme.colleague("viewer", role="viewer")
    assert await offered(viewer) == [[], [], []]
    hidden = ["task", "role", "opportunity.close_date"]
    assert await offered(await acme.colleague("blind", role="member", hidden=hidden)) == [[]] * 3
    taskless = await acme.colleague("taskless", role="member", hidden=["task"])
    assert actions(await offered(taskless))[0] == ["assign_owner", "send_webhook"]

    manager, proposals = await acme.colleague("manager", role="manager"), []
    for one in for_finding + for_signal:
        one["parameters"] |= {name: ANSWERS[name] for name in one.pop("missing")}
        proposals.append(proposal := (await acme.query(PROPOSE, input=one))["proposal"])
        assert await execute(acme, proposal, await approve(manager, proposal)) is None
    await acme.settled()
    assert {(await reread(acme, one))["state"] for one in proposals} == {"EXECUTED", "CONFIRMED"}
    assert await offered(acme) == [[], [], []]  # the finding and the signal have ended


async def test_a_policy_or_a_paused_connector_withdraws_them_and_lists_are_batched(acme, vendors):
    org = vendors["salesforce"].new_account()
    org.put("Opportunity", Name="Big", StageName="Proposal", CloseDate=ago(28)[:10])
    await connect(acme, org, types=["opportunity"])
    await connect_endpoint(acme, vendors["endpoint"].new_account().url)
    with count_statements() as few:
        assert actions(await offered(acme))[1] == ["create_task", "update_field", "send_webhook"]
    async with acme.stack.variant(outbound_hosts=[]) as unlisted:
        member = Workspace(unlisted, acme.slug, acme.token)
        assert actions(await offered(member))[1] == ["create_task", "update_field"]
    await acme.mutate("pauseConnector", id='"salesforce"')
    assert actions(await offered(acme))[1] == ["send_webhook"]
    await acme.mutate("pauseConnector", id='"endpoint"')
    await acme.mutate("setActionPolicy", action='"update_field"', input="{enabled: false}")

    await acme.import_csv("opportunity", *deals(20))
    with count_statements() as many:
        _, for_signals, for_agents = await offered(acme)
    assert actions([for_signals, for_agents]) == [["create_task"] * 20, ["create_task"] * 9]
    assert "Deal 0 " in for_agents[0]["reason"]
    assert len(many) <= len(few)
