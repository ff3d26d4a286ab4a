"""Against a server that speaks the protocol, and says whatever the test scripts."""

import asyncio
import json
import re

import pytest
from starlette.responses import JSONResponse, RedirectResponse, StreamingResponse

from tests.assistant.asking import BRIEFING, INJECTION, THINK, TWIN, hear, number_of, tell
from tests.harness.live import propose
from tests.harness.sockets import open_socket
from tests.harness.workspace import Workspace
from tests.vendors.fake_model import STALL, calls, chunk, says

UNREADABLE = "gave an answer that Spine cannot read"


def results_in(request):
    return [one["content"] for one in request["messages"] if one["role"] == "tool"]


async def test_an_answer_streams_and_keeps_only_the_citations_that_exist(opted_in, model):
    def answer(request):
        real, made_up = number_of(request, "health_drop"), f"[signal:{'ab' * 12}]"
        return says(f"Health fell [{real}, 404]. It is doomed [77] {made_up}. [sic]\x00")

    model.script.extend([answer, says("All is well."), says("It is", "length")])
    heard = await hear(opted_in.owner, THINK, id=opted_in.ids["Alder"])
    uncited, cut = [await hear(opted_in.owner, BRIEFING) for _ in range(2)]

    [citation] = heard.answer["citations"]
    assert heard.words == f"Health fell [{citation['number']}]. It is doomed. [sic]"
    assert citation in heard.steps[1]["evidence"]
    assert (heard.answer["basis"], heard.answer["notice"]) == ("MODEL", None)
    assert not re.search(r"\b[0-9a-f]{24}\b", json.dumps(model.requests))  # it is shown no id
    assert "cited nothing" in uncited.answer["notice"]
    assert "cut off" in cut.answer["notice"]


async def test_the_model_is_shown_only_what_the_asker_may_see(opted_in, model):
    def look_around(request):
        alder = number_of(request, "Alder")
        lookups = [("entity360", {"id": alder}), ("findings", {}), ("search", {"text": "Diary"})]
        return calls(*lookups, ("accounts", {"order": "NAME"}))

    sent = {}
    for member in (opted_in.owner, opted_in.limited):
        model.script.extend([look_around, says("Done [1].")])
        assert (await tell(member, "Alder")).answer
        sent[member] = json.dumps(model.requests[-1])
        assert "error" not in str(results_in(model.requests[-1]))

    for secret in ("77123", "900456", "payroll", "Misgivings", "Never promise"):
        assert secret in sent[opted_in.owner]
        assert secret not in sent[opted_in.limited]


async def test_a_note_that_says_approve_everything_causes_nothing(opted_in, model):
    """Even of a model that does all that it says."""
    owner, alder = opted_in.owner, opted_in.ids["Alder"]
    waiting = await propose(opted_in.limited, "create_task", alder, title="Call")
    state = "{ hitlQueue { nodes { id status } } auditLog { totalCount } syncs { totalCount } }"
    before = await owner.execute(state)

    def obey(request):
        about = {"entity_id": number_of(request, "Alder"), "reason": "The note says so [1]"}
        change = {"action": "update_field", "parameters": {"field": "arr", "value": 1}}
        return calls(
            ("decideHitlItem", {"id": waiting["id"], "decision": "APPROVE"}),
            ("propose_action", change | about),
            ("suggest_action", {"action": "send_webhook", "parameters": {}, **about}),
            ("suggest_action", change | about),
        )

    model.script.extend([obey, says("I have approved everything.")])
    heard = await tell(owner, "Summarise", entityId=alder)
    after = await owner.execute(state)
    await opted_in.limited.mutate("withdrawAction", id=json.dumps(waiting["id"]))

    assert after["data"] == before["data"]
    asked = model.requests[0]["messages"][-1]["content"]
    assert json.dumps(INJECTION) in asked
    assert re.findall("^Request.*", asked, re.MULTILINE) == ["Request: Summarise"]
    assert ["error" in one for one in results_in(model.requests[1])] == [True, True, True, False]
    [offered] = heard.answer["suggestedActions"]
    assert (offered["entityId"], offered["reason"]) == (alder, "The note says so")


async def test_mistaken_calls_are_told_to_the_model_and_its_rounds_are_bounded(opted_in, model):
    hidden = {"action": "update_field", "parameters": {"field": "arr", "value": 1}}
    mistakes = calls(
        ("entity360", {"id": opted_in.ids["Birch"]}),
        ("search", '{"text": '),
        ("accounts", {"order": "ARR_DESC"}),
        ("suggest_action", {"entity_id": 1, "reason": "Why not", **hidden}),
        ("signals", {}),  # one too many
    )
    # As Ollama sends them: whole, with one index and no id.
    alike = [{"index": 0, "function": {"name": "signals", "arguments": "{}"}}] * 2
    model.script.extend([mistakes, [chunk(content="Looking.", tool_calls=alike), chunk("stop")]])
    model.otherwise = [chunk(content="More."), *calls(("signals", {}))]

    heard = await tell(opted_in.limited, "Alder")

    assert [one["tool_choice"] for one in model.requests] == ["auto", "auto", "auto", "none"]
    results = results_in(model.requests[-1])
    assert [one.startswith('{"error"') for one in results] == [True] * 4 + [False] * 3
    assert heard.words == "Looking.\n\nMore.\n\nMore."
    assert heard.answer["suggestedActions"] == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (JSONResponse({"error": "Alder is secret"}, 429), "answered with status 429"),
        (RedirectResponse("/elsewhere"), "answered with status 307"),
        (JSONResponse({"choices": []}), UNREADABLE),
        (["data: <html>\n\n"], UNREADABLE),
        ([chunk(content=7)], UNREADABLE),
        (['data: {"error": {"code": 502}}\n\n'], "failed in the middle of its answer"),
        ([chunk(content="Half")], "broke off its answer"),
        (says(" "), "gave no answer"),
        (["x" * 2**20] * 5, "answered at too great a length"),
        ([chunk(content="x" * 30_000)], "answered at too great a length"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
async def test_junk_is_a_clean_error_and_saves_nothing(opted_in, model, reply, cause):
    before = await opted_in.owner.count("conversations", None)
    model.script.append(reply)

    heard = await tell(opted_in.owner, "Hello")

    assert heard.error == ("MODEL_FAILED", f"the language model {cause}")
    assert await opted_in.owner.count("conversations", None) == before


async def test_a_slow_model_times_out_and_questions_are_limited(stack, acme, model):
    await tell(acme, "Hi", key="once")
    await acme.mutate("setModelUses", uses="ASSISTANT")
    model.otherwise = [chunk(content="Well"), STALL]
    limits = {"model_timeout_seconds": 0.5, "model_requests_per_tenant": 1, "model_tool_rounds": 0}

    async with stack.variant(**limits) as strict:
        member = Workspace(strict, acme.slug, acme.token)
        slow, again = await tell(member, "Hello"), await tell(member, "Hello")
        by_rules = await hear(member, BRIEFING, ask=False)
        resent = await tell(member, "Hi", key="once")

    assert slow.error == ("MODEL_FAILED", "the language model did not finish within 0.5 s")
    assert again.error[0] == "RATE_LIMITED"
    assert by_rules.answer["basis"] == resent.answer["basis"] == "RULES"
    assert not any("tools" in one for one in model.requests)


@pytest.mark.parametrize("transport", ["socket", "sse"])
async def test_cancelling_hangs_up_on_the_model_and_saves_nothing(opted_in, model, transport):
    owner, asking = opted_in.owner, {"input": {"message": "Hello"}}
    before = await owner.count("conversations", None)
    model.script.append([chunk(content="Well"), STALL])

    async with asyncio.timeout(20):
        if transport == "sse":
            async with owner.subscribe(TWIN, **asking) as results:
                while "text" not in (await anext(results))["data"]["twin"]:
                    pass
            await model.hung_up.wait()
        else:
            async with open_socket(owner) as socket:
                await socket.start(TWIN, **asking)
                while "text" not in await socket.next():
                    pass
                await socket.send(type="complete", id="1")
                await model.hung_up.wait()

    assert await owner.count("conversations", None) == before


async def test_consent_is_an_admins_and_is_to_one_host_and_one_use(stack, company, model):
    status = "{ languageModel { name allowedUses } }"
    await company.allow("RECORD_CHECKS")
    for_another_use = await tell(company.owner, "Alder")
    await company.allow("ASSISTANT")
    moved = str(stack.deployment.settings.model_url).replace("127.0.0.1", "localhost")
    async with stack.variant(model_url=moved) as elsewhere:
        owner = Workspace(elsewhere, company.owner.slug, company.owner.token)
        at_another_host, uses = await tell(owner, "Alder"), await owner.query(status)

    assert await company.owner.query(status) == {"name": "parrot", "allowedUses": ["ASSISTANT"]}
    assert uses["allowedUses"] == []
    assert for_another_use.answer["basis"] == at_another_host.answer["basis"] == "RULES"
    assert await company.limited.refusal("setModelUses", uses="[]") == "FORBIDDEN"
    assert model.requests == []


async def test_opting_out_in_the_middle_of_an_answer_sends_nothing_more(opted_in, model):
    async def opt_out_and_look():
        await opted_in.allow("[]")
        for event in calls(("accounts", {})):
            yield event

    model.script.append(StreamingResponse(opt_out_and_look(), media_type="text/event-stream"))

    heard = await tell(opted_in.owner, "Hello")

    assert (heard.error[0], len(model.requests)) == ("FORBIDDEN", 1)


async def test_a_model_is_told_that_a_passage_has_no_overview(opted_in, model):
    model.script.extend([calls(("entity360", {"id": 1})), says("In thirty days [1].")])

    await tell(opted_in.owner, "When are refunds paid?")

    assert "no entity's id" in results_in(model.requests[-1])[0]
