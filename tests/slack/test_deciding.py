"""Clicks: signed, taken once, from linked members, and under the rules of the API."""

import json

import pytest
from sqlalchemy import func, update

from domain.errors import Unauthenticated
from domain.vendors import webhooks
from domain.vendors.slack import Slack
from models.slack import slack_links
from tests.harness.live import connect, connector, deliver, execute, propose, reread
from tests.harness.stack import until
from tests.vendors.fake import WEBHOOK_SECRET
from tests.vendors.fake_slack import CHANNEL, signed
from tests.vendors.fakes import PUBLIC_URL

SHARED_URL = f"{PUBLIC_URL}/webhooks/slack"


class App:
    """A Slack app in one workspace, whose requests go to one address."""

    def __init__(self, workspace, team, url=SHARED_URL, secret=WEBHOOK_SECRET):
        self.workspace, self.team, self.url, self.secret = workspace, team, url, secret

    async def send(self, request):
        return await deliver(self.workspace, self.url, *request)

    async def type(self, user, text):
        reply = (await self.send(signed(self.team.command(user, text), self.secret))).json()
        assert reply["response_type"] == "ephemeral"
        return reply["text"]

    async def link(self, member, user):
        assert "now count" in await self.type(user, f"link `{await code_for(member)}` ")

    async def answer_to(self, request):
        assert (await self.send(request)).status_code == 200
        await until(lambda: self.team.whispers)
        return self.team.whispers.pop()[1]

    async def click(self, user, message, label="Approve"):
        return await self.answer_to(signed(self.team.click(user, message, label), self.secret))


async def code_for(member):
    return (await member.mutate("linkSlackUser", "code", id='"slack"'))["code"]


async def posted(workspace, team, text="Hello"):
    proposal = await propose(workspace, "slack_message", text=text)
    await workspace.settled()
    return proposal, team.messages[-1]


@pytest.fixture
async def app(acme, team):
    await connect(acme, team, settings={"channel": CHANNEL})
    return App(acme, team)


async def test_a_click_is_the_linked_members_decision_under_every_rule(acme, team, app):
    manager = await acme.colleague("manager", role="manager")
    await app.link(acme, "UOWNER")
    await app.link(await acme.colleague("member", role="member"), "UMEMBER")
    proposal, first = await posted(acme, team)
    assert team.headlines == ["Action proposal to review: Post a Slack message"]
    early = signed(team.click("UMANAGER", first, "Approve"))
    assert "not linked" in await app.answer_to(early)
    await app.link(manager, "UMANAGER")
    assert (await app.send(early)).status_code == 409
    assert "may not decide" in await app.click("UMEMBER", first)
    assert "other than its proposer" in await app.click("UOWNER", first)

    key = json.dumps(proposal["id"])
    await acme.mutate("reviseAction", id=key, parameters='{text: "Goodbye"}')
    await acme.settled()
    assert "revision 2, not 1" in await app.click("UMANAGER", first)
    assert (await reread(acme, proposal))["approvals"] == []
    second = team.messages[1]
    assert (await app.click("UMANAGER", second)).startswith("Approved.")
    assert "already been approved" in await app.click("UMANAGER", second, "Deny")
    await acme.settled()
    assert team.headlines == ["Revised: Post a Slack message", "Approved: Post a Slack message"]
    assert [len(one["blocks"]) for one in team.messages] == [1, 1]
    entries = await acme.all("auditLog", "actor action details")
    [approval] = [one for one in entries if one["action"] == "hitl.approve"]
    assert (approval["actor"], "UMANAGER" in str(approval["details"])) == ("manager", True)

    token = (await manager.mutate("renewApprovalToken", "approvalToken", id=key))["approvalToken"]
    assert await execute(manager, proposal, token) is None
    await acme.settled()
    assert team.headlines[2:] == ["Goodbye"]
    assert not any(token[:14].encode() in call.state.body for call in team.calls)


async def test_a_click_counts_only_if_slack_signed_it_just_now(acme, team, app, vendors):
    await app.link(acme, "UOWNER")
    proposal, message = await posted(acme, team)
    click = team.click("UOWNER", message, "Deny")
    body, headers = signed(click)
    for status, request in (
        (401, signed(click, "another secret")),
        (401, signed(click, age=310)),
        (401, signed(click, age=-400)),
        (401, (body.replace(b"spine.deny", b"spine.approve"), headers)),
        (401, (body, {})),
        (403, signed(vendors["slack"].new_account().click("UOWNER", message, "Deny"))),
        (422, signed({"payload": "[]"})),
        (422, signed({"payload": click["payload"].replace("hitl:", "\\u0000")})),
        (200, signed({"ssl_check": "1"})),
    ):
        assert (await app.send(request)).status_code == status
    assert (await reread(acme, proposal))["status"] == "PENDING"
    assert await app.answer_to(signed(click, age=200)) == "Denied."
    assert (await reread(acme, proposal))["status"] == "DENIED"


@pytest.mark.slow
async def test_a_link_needs_a_fresh_code_and_ends_with_its_member(acme, team, app, vendors):
    manager = await acme.colleague("manager", role="manager")
    _, message = await posted(acme, team)
    lapsed = await code_for(manager)
    ours = update(slack_links).filter_by(tenant_id=acme.tenant_id)
    await acme.sql(ours.values(code_expires_at=func.now()))
    assert "Not linked" in await app.type("UMANAGER", f"link {lapsed}")
    code = await code_for(manager)
    assert "Not linked" in await App(acme, vendors["slack"].new_account()).type("UELSE", code)
    assert "link CODE" in await app.type("UMANAGER", "help")
    assert "manager" in await app.type("UMANAGER", f"link {code}")
    assert "Not linked" in await app.type("UELSE", f"link {code}")
    assert "another member" in await app.type("UMANAGER", f"link {await code_for(acme)}")
    links = [await connector(one, "slack", "linkedSlackUser") for one in (manager, acme)]
    assert [one["linkedSlackUser"] for one in links] == ["UMANAGER", None]

    await manager.mutate("unlinkSlackUser", id='"slack"')
    assert "not linked" in await app.click("UMANAGER", message)
    await app.link(manager, "UMANAGER")
    await acme.mutate("removeMember", userId='"manager"')
    await acme.colleague("manager", role="manager")
    assert "not linked" in await app.click("UMANAGER", message)


@pytest.mark.slow
async def test_a_link_holds_for_one_tenant_and_one_signing_secret(acme, globex, team, app):
    await connect(globex, team, settings={"channel": CHANNEL})
    manager = await acme.colleague("manager", role="manager")
    await app.link(manager, "UMANAGER")
    (_, ours), (_, theirs) = await posted(acme, team), await posted(globex, team)
    assert "not linked" in await app.click("UMANAGER", theirs)

    secret = "the secret of the tenant's own app"
    await acme.mutate("configureConnector", input=f'{{id: "slack", webhookSecret: "{secret}"}}')
    own = App(acme, team, (await connector(acme, "slack", "webhookUrl"))["webhookUrl"], secret)
    assert "not linked" in await own.click("UMANAGER", ours)
    assert (
        await own.send(signed(team.click("UMANAGER", theirs, "Deny"), secret))
    ).status_code == 403
    assert "Not linked" in await own.type("UMANAGER", await code_for(globex))
    await own.link(manager, "UMANAGER")
    await acme.mutate("pauseConnector", id='"slack"')
    assert "paused" in await own.click("UMANAGER", ours)
    await acme.mutate("resumeConnector", id='"slack"')
    await acme.mutate("setActionPolicy", action='"slack_message"', input="{approvals: 2}")
    assert "waits for others" in await own.click("UMANAGER", ours)


def test_the_example_in_slacks_guide_verifies(monkeypatch):
    body = (
        b"token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow"
        b"&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner"
        b"&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands"
        b"%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN"
        b"&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
    )
    signature = "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"
    headers = {"x-slack-request-timestamp": "1531420618", "x-slack-signature": signature}
    example = (webhooks.Delivery("", headers, body), "8f742231b10e8888abcd99yyyzzz85a5")
    with pytest.raises(Unauthenticated, match="within 300 s"):
        Slack.verify(*example)
    monkeypatch.setattr(webhooks, "TOLERANCE_SECONDS", float("inf"))
    assert Slack.verify(*example) == signature
