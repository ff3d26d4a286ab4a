"""With no language model."""

import json
import re

from domain.assistant.advice import ADVICE
from domain.signals.agents import AGENTS
from tests.assistant.asking import BRIEFING, CITATION, THINK, hear, tell
from tests.harness.workspace import Workspace

INSIGHT = f"""key kind severity title whatHappened why whatToDo entity {{ name }}
  citations {{ {CITATION} }} suggestedActions {{ action }}"""


async def insights(member, arguments="first: 25"):
    asking = f"{{ briefing({arguments}) {{ basis insights {{ {INSIGHT} }} }} }}"
    briefing = await member.query(asking)
    assert briefing["basis"] == "RULES"
    return briefing["insights"]


def accounts_in(found):
    return [one["entity"]["name"] for one in found if one["kind"] == "ACCOUNT"]


def test_every_kind_of_signal_has_advice():
    assert ADVICE.keys() == {one.kind for agent in AGENTS for one in agent.triggers}


async def test_the_briefing_ranks_by_severity_and_then_by_the_revenue_that_the_caller_sees(company):
    whole, part = await insights(company.owner), await insights(company.limited)
    [alder] = [one for one in whole if one["entity"] == {"name": "Alder"}]
    severities = [one["severity"] for one in whole]

    assert severities == sorted(severities, key=["CRITICAL", "HIGH", "MEDIUM", "LOW"].index)
    assert {one["kind"] for one in whole} == {"ACCOUNT", "FINDINGS"}
    assert accounts_in(whole) == ["Birch", "Alder", "Cedar [2]"]
    assert alder["title"] == "Alder: renewal at risk"
    assert alder["why"].endswith("Its ARR is 77,123 USD.")
    assert alder["whatToDo"] == "Prepare the renewal. Ask the customer what has changed."
    assert [one["source"]["__typename"] for one in alder["citations"]] == ["Signal"] * 2
    assert alder["suggestedActions"] == [{"action": "create_task"}] * 2
    assert accounts_in(part) == ["Alder", "Birch", "Cedar [2]"]  # by the number of signals
    assert any(one["why"].endswith("1 customer, with an ARR of 5,150 USD.") for one in whole)
    assert not re.search("77,123|900,456|payroll", json.dumps(part))
    assert accounts_in(await insights(company.owner, "mine: true")) == ["Birch"]
    assert await insights(company.owner, "first: 1") == whole[:1]
    assert (await company.owner.error("{ briefing(first: 26) { basis } }"))[0] == "INVALID"


async def test_what_is_acknowledged_leaves_the_briefing_and_a_saved_insight_stays(company):
    owner, before = company.owner, await insights(company.owner)
    [birch] = [one for one in before if one["entity"] == {"name": "Birch"}]
    key = json.dumps(birch["key"])
    await owner.mutate("saveInsight", key=key)
    saved = await owner.mutate("saveInsight", "savedInsight { id }", key=key)
    [of_group, *_] = await owner.all("signals", "id title", 'filter: {kinds: "finding_opened"}')
    ids = json.dumps([of_group["id"], *(one["source"]["id"] for one in birch["citations"])])

    await owner.mutate("acknowledgeSignals", ids=ids)
    after = await insights(owner)
    kept = await owner.all("savedInsights", f"insight {{ {INSIGHT} }}")
    refusal = await owner.refusal("saveInsight", key=key)
    await owner.mutate("reopenSignals", ids=ids)

    gone = [one["title"] for one in before if one not in after]
    assert sorted(gone) == sorted([birch["title"], of_group["title"]])
    assert kept == [{"insight": birch | {"suggestedActions": []}}]
    assert refusal == "NOT_FOUND"
    saved_id = json.dumps(saved["savedInsight"]["id"])
    assert await company.limited.refusal("deleteSavedInsight", id=saved_id) == "NOT_FOUND"
    assert not (await owner.mutate("deleteSavedInsight", id=saved_id))["userErrors"]


async def test_think_concludes_from_signals_and_findings_and_nothing_is_sent(company, model):
    account = await hear(company.owner, THINK, id=company.ids["Alder"])
    workload = await hear(company.owner, THINK, id=company.ids["payroll"])
    told = await hear(company.owner, BRIEFING)
    reached = await hear(company.owner, THINK, id=company.ids["Cedar [2]"])
    unseen = await hear(company.limited, THINK, id=company.ids["Cedar [2]"])

    assert [step["title"] for step in account.steps][:2] == ["Read the record", "Read its signals"]
    assert account.words.startswith("Alder [1] has 2 open signals.")
    assert "Prepare the renewal." in account.words
    assert {one["signalId"] for one in account.answer["suggestedActions"]} < set(account.cited)
    assert "Finding" in {one["source"]["__typename"] for one in workload.answer["citations"]}
    assert re.search(r"reach the data of Cedar \(2\) \S+, with an ARR of 5,150 USD", workload.words)
    assert "Its data can be reached by payroll" in reached.words
    assert "payroll" not in unseen.words
    for heard in (account, workload, told):
        assert heard.answer["basis"] == "RULES"
        assert "has not opted in" in heard.answer["notice"]
        marks = {int(number) for number in re.findall(r"\[(\d+)\]", heard.words)}
        assert marks == {one["number"] for one in heard.answer["citations"]} != set()
    assert model.requests == []


async def test_think_takes_a_hidden_entity_for_an_unknown_one(company, globex):
    hidden = await hear(company.limited, THINK, id=company.ids["payroll"])
    foreign = await hear(globex, THINK, id=company.ids["Alder"])

    assert hidden.error == foreign.error == ("NOT_FOUND", "there is no entity with this id")
    assert (await hear(globex, BRIEFING)).words == "Nothing needs your attention."


async def test_chat_gives_the_matching_evidence_and_says_that_no_model_is_set(company, stack):
    async with stack.variant(model_url=None, model_name=None) as plain:
        owner = Workspace(plain, company.owner.slug, company.owner.token)
        asked = await tell(owner, "What is going on with alder's renewal?")
        marked = await tell(owner, "Cedar")
        written = await tell(owner, "When are refunds paid?")
        refusal = await owner.refusal("setModelUses", uses="ASSISTANT")

    assert asked.words.startswith("I cannot write an answer, because no language model is set.")
    assert company.ids["Alder"] in asked.cited
    assert "health" in asked.words
    assert "Cedar (2)" in marked.words  # a name does not pass for a citation
    assert "Terms: Refunds are paid within thirty days. [1]" in written.words
    assert [one["source"]["__typename"] for one in written.answer["citations"]] == ["Passage"]
    assert refusal == "INVALID"


async def test_a_message_may_have_more_words_than_a_search(company):
    heard = await tell(company.owner, f"Refunds {'退款' * 200}")

    assert "Refunds are paid" in heard.words


async def test_chat_finds_the_memories_that_the_caller_may_see(company):
    question = "What have we promised?"

    assert "Remembered: Never promise a date. [" in (await tell(company.owner, question)).words
    assert "Never" not in (await tell(company.limited, question)).words
    assert (await tell(company.owner, "😀")).words.endswith("Nothing matches.")


async def test_a_merged_name_leads_to_its_survivor(acme):
    await acme.import_csv("account", "id,name", "a,Quince", "b,Rowan")
    ids = {one["name"]: one["id"] for one in await acme.all("accounts", "id name")}
    merging = f'{{entityIds: {json.dumps([*ids.values()])}, survivorId: "{ids["Rowan"]}"}}'
    await acme.start("mergeEntities", input=merging)
    await acme.settled()

    assert "Rowan [1] has" in (await tell(acme, "How is Quince?")).words


async def test_think_says_that_an_entity_has_been_removed(acme):
    gone = await acme.edit("create", type="account", fields={"name": "Quince"})
    await acme.start("removeRecord", gone["id"])
    await acme.settled()

    assert "It has been removed." in (await hear(acme, THINK, id=gone["id"])).words
