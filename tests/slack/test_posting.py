"""What reaches a channel: each thing once, as text, and only what every member may see."""

import json
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update
from starlette.responses import JSONResponse, Response

from domain.vendors.slack_messages import escaped
from models.outbox import outbox
from tests.harness.graphs import ago, automation, graph
from tests.harness.live import CONNECT, act, connect, connect_by_oauth, connector, propose, wanted
from tests.vendors.fake_slack import CHANNEL, OTHER_CHANNEL, refusal

LOUD = "<!channel> & <https://a.example|Co>"
QUIET = "&lt;!channel&gt; &amp; &lt;https://a.example|Co&gt;"


async def score(workspace, **scores):
    rows = (f"{name},{LOUD if name == 'loud' else name},{one}" for name, one in scores.items())
    await workspace.import_csv("account", "id,name,health score", *rows)
    await workspace.settled()


async def test_new_signals_are_posted_once_whatever_slack_does(acme, team):
    await score(acme, old=90, loud=90, mild=90)
    await score(acme, old=10)
    await connect(acme, team, settings={"channel": CHANNEL, "min_severity": "high"})
    team.answer(Response(status_code=429, headers={"Retry-After": "0"}), Response(status_code=503))
    team.lose_next_answer(refusal("fatal_error"))
    await score(acme, loud=50, mild=72)
    assert team.headlines == [f"High signal: {QUIET}: health fell from 90 to 50"]
    assert "<" not in json.dumps(team.messages)

    await score(acme, loud=40, mild=30)
    assert team.headlines[1:] == ["High signal: mild: health fell from 90 to 30"]


async def test_a_risk_acceptance_explains_the_worst_findings_that_fit(acme, team):
    await connect(acme, team, settings={"channel": CHANNEL, "min_severity": None})
    crowding = [one for n in range(4) for one in automation(f"{n}{'&' * 150}")]
    await acme.ingest(graph([*automation(sensitivity="restricted"), *crowding]))
    found = await acme.findings(selection="id severity explanation entity { name }")
    ours = [one for one in found if one["entity"]["name"] == "payroll"]
    for some in (ours, [one for one in found if one not in ours][:5]):
        ids, until = json.dumps([one["id"] for one in some]), json.dumps(ago(-30))
        await acme.mutate("proposeRiskAcceptance", ids=ids, until=until, reason='"Our secret"')
        await acme.settled()

    plain, crowded = (unescape(one["text"]).splitlines() for one in team.messages)
    worst = next(one for one in ours if one["severity"] == "HIGH")
    assert plain[1] == f"• High: {worst['explanation']}"
    assert all(one["explanation"] in "".join(plain) for one in ours)
    assert (crowded[1][:2], crowded[-2][-14:]) == ("• ", "more, in Spine")
    assert len(crowded) > 3
    assert "secret" not in json.dumps(team.messages)


@pytest.mark.slow
async def test_a_channel_hears_only_what_every_member_may_see(acme, team):
    admin = await acme.colleague("admin", role="admin", hidden=["account.health_score"])
    settings = {"channel": CHANNEL, "includes_restricted": True}
    refused = await admin.query(CONNECT, input=wanted(team, settings=settings), token=team.token)
    assert [one["code"] for one in refused["userErrors"]] == ["FORBIDDEN"]
    await connect(admin, team, settings={"channel": CHANNEL})
    await score(acme, Alder=90)
    await score(acme, Alder=10)
    await acme.import_csv("contact", "id,name,email", "c,Pat,pat@a.example", "d,Pat,pat@a.example")
    assert await acme.candidates()
    proposal = await propose(acme, "create_task", title="See the dentist")
    await acme.settled()
    await acme.decide(proposal, "DENY")
    assert team.headlines == ["Denied: Create a personal task"]
    assert not any(b"dentist" in call.state.body for call in team.calls)

    await connect(acme, team, settings=settings | {"item_kinds": ["merge_candidate"]})
    assert team.headlines[1:] == [
        "Merge candidate to review: Merge 2 contact records into Pat",
        "High signal: Alder: health fell from 90 to 10",
    ]


@pytest.mark.slow
async def test_what_could_not_be_posted_follows_when_it_can(acme, team):
    await connect(acme, team, settings={"channel": CHANNEL})
    del team.channels[CHANNEL]
    first, second, _ = [await propose(acme, "slack_message", text=text) for text in "abc"]
    await acme.settled()
    assert "invite the app" in (await connector(acme, "slack", "lastError"))["lastError"]

    await acme.mutate("pauseConnector", id='"slack"')
    team.channels[CHANNEL] = []
    await acme.decide(first, "DENY")
    assert team.messages == []
    await acme.mutate("resumeConnector", id='"slack"')
    await acme.settled()
    assert len(team.messages) == 2
    assert await connector(acme, "slack", "lastError") == {"lastError": None}

    team.messages.clear()  # somebody deletes them
    await acme.decide(second, "DENY")
    team.expire_tokens()
    last = await propose(acme, "slack_message", text="d")
    await acme.settled()
    assert await connector(acme, "slack", "status") == {"status": "NEEDS_RECONNECTION"}
    team.token = team.issue()
    await connect(acme, team)
    assert [last["id"] in one["text"] for one in team.messages] == [True]
    assert (await acme.mutate("disconnect", id='"slack"'))["userErrors"] == []


@pytest.mark.slow
async def test_a_worker_that_loses_its_job_in_mid_post_leaves_one_message(acme, team):
    async def take_the_job_away(request):
        team.hooks.clear()
        held = update(outbox).filter_by(tenant_id=acme.tenant_id, kind="post_to_slack")
        team.add(json.loads(request.state.body))
        await acme.sql(held.values(state="pending", lease=None, sent_at=None))
        return JSONResponse({"ok": True, "ts": team.messages[0]["ts"]})

    await connect(acme, team, settings={"channel": CHANNEL})
    team.hooks.append(take_the_job_away)
    proposal = await propose(acme, "slack_message", text="a")
    await acme.settled()
    await acme.decide(proposal, "DENY")
    assert team.headlines == ["Denied: Post a Slack message"]
    assert any(call.url.path.endswith("history") for call in team.calls)


async def test_an_approved_message_is_posted_once_though_its_answer_is_lost(acme, team):
    assert (await connect_by_oauth(acme, team))["sync"] is None
    team.expire_tokens()
    team.refresh_errors.append("internal_error")
    team.lose_next_answer(Response(status_code=502), chatter=20)
    done = await act(acme, "slack_message", text=LOUD, channel=OTHER_CHANNEL)
    assert (done["state"], team.refreshes, team.messages) == ("EXECUTED", 1, [])
    [message] = [one for one in team.channels[OTHER_CHANNEL] if one["text"] != "chatter"]
    assert message["blocks"][0]["text"] == {"type": "plain_text", "text": QUIET, "emoji": False}

    failed = await act(acme, "slack_message", text="Hello", channel="C0UNINVITED")
    assert failed["run"]["error"] == "Slack answered not_in_channel: invite the app to the channel"
    for unfit in ({"channel": None}, {"channel": "#general"}, {"text": "&" * 601}):
        parameters = {"text": "a", "channel": CHANNEL} | unfit
        assert (await propose(acme, "slack_message", **parameters))[0] == "INVALID"


async def test_only_a_working_bot_token_and_a_channels_id_are_taken(acme, team):
    team.answer(JSONResponse({"ok": True, "team": "Larkspur", "team_id": team.id}))
    for token, settings, words in (
        (team.token, {}, "bot token"),
        ("xoxb-unknown", {}, "invalid_auth"),
        (team.token, {"channel": "general"}, "channel's id"),
        (team.token, {"min_severity": "grave"}, "CRITICAL"),
    ):
        payload = await acme.query(CONNECT, input=wanted(team, settings=settings), token=token)
        assert words in payload["userErrors"][0]["message"]


@given(st.text("<>&@!|;ltampg# *"))
def test_escaped_text_has_no_markup_and_reads_as_it_was(text):
    assert not {"<", ">"} & set(escaped(text))
    assert unescape(escaped(text)) == text
