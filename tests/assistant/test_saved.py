"""Conversations and drafts."""

import json

from tests.assistant.asking import ANSWER, key_of, number_of, tell
from tests.vendors.fake_model import says

CONVERSATION = f"""query($id: ID!) {{ conversation(id: $id) {{
  kind title entity {{ name }} turns {{ nodes {{ message answer {{ {ANSWER} }} }} }}
}} }}"""
SAVE_DRAFT = """mutation($input: SaveDraftInput!) {
  saveDraft(input: $input) { draft { id } userErrors { code } }
}"""


async def answers_in(member, id):
    return [one["answer"] for one in (await member.query(CONVERSATION, id=id))["turns"]["nodes"]]


async def test_a_conversation_remembers_and_is_its_authors_alone(opted_in, model):
    owner, other = opted_in.owner, opted_in.limited
    model.script.extend([says("Offer training [1]."), says("In March.")])
    start = {"kind": "BRAINSTORM", "entityId": opted_in.ids["Alder"], "key": "first"}

    first = await tell(owner, "How do we  keep them?", **start)
    resent = await tell(owner, "How do we  keep them?", **start)
    saved_id = first.answer["conversationId"]
    second = await tell(owner, "When?", conversationId=saved_id)

    assert resent.answer == first.answer
    system, asked, answered, last = (one["content"] for one in model.requests[1]["messages"])
    assert "Brainstorm" in system
    assert (asked, answered) == ("How do we  keep them?", "Offer training.")
    assert "health_drop" in last
    saved = await owner.query(CONVERSATION, id=saved_id)
    assert (saved["title"], saved["entity"]) == ("How do we keep them?", {"name": "Alder"})
    assert await answers_in(owner, saved_id) == [first.answer, second.answer]
    assert (await tell(owner, "Something else", key="first")).error[0] == "CONFLICT"
    assert {(await tell(owner, text)).error[0] for text in (" ", "x" * 4_001)} == {"INVALID"}

    own = {"id": json.dumps(saved_id)}
    assert await other.query(CONVERSATION, id=saved_id) is None
    assert (await tell(other, "Go on", conversationId=saved_id)).error[0] == "NOT_FOUND"
    assert await other.refusal("renameConversation", title='"Mine"', **own) == "NOT_FOUND"
    assert await other.refusal("deleteConversation", **own) == "NOT_FOUND"
    await owner.mutate("renameConversation", title='"Plan"', **own)
    assert (await owner.query(CONVERSATION, id=saved_id))["title"] == "Plan"
    assert (await owner.mutate("deleteConversation", "deletedId", **own))["deletedId"] == saved_id
    assert await owner.query(CONVERSATION, id=saved_id) is None
    assert len(model.requests) == 2


async def test_a_saved_answer_follows_what_its_author_may_see_now(opted_in, model):
    owner, reader = opted_in.owner, await opted_in.owner.colleague("sam", role="member")
    note = await owner.edit("create", type="note", fields={"name": "Quince", "shared": True})
    await owner.settled()
    model.otherwise = lambda request: says(f"See this [{number_of(request, 'Quince')}].")
    heard = await tell(reader, "Quince", entityId=note["id"])
    saved_id = heard.answer["conversationId"]

    await owner.edit("update", id=note["id"], fields={"shared": False})
    [unshared] = await answers_in(reader, saved_id)
    await owner.colleague("sam", hidden=["account.arr"])
    model.otherwise = says("Nothing.")
    await tell(reader, "And?", conversationId=saved_id)

    assert heard.cited == [note["id"]]
    assert (unshared["text"], unshared["citations"]) == ("See this.", [])
    assert [one and one["text"] for one in await answers_in(reader, saved_id)] == [None, "Nothing."]
    assert "See this" not in json.dumps(model.requests[-1])


async def test_a_key_gets_an_answer_and_no_conversation(opted_in, model):
    model.otherwise = says("Hello.")

    heard = await tell(await key_of(opted_in.owner, "READ"), "Hello")

    assert (heard.words, heard.answer["conversationId"]) == ("Hello.", None)
    assert "suggest_action" not in json.dumps(model.requests)


async def test_a_draft_has_no_marks_and_can_be_kept_and_edited(opted_in, model):
    owner, other, alder = opted_in.owner, opted_in.limited, opted_in.ids["Alder"]
    model.otherwise = lambda request: says(f"Dear Alder [{number_of(request, 'Alder')}], hello.")

    heard = await tell(owner, "A check-in email", kind="DRAFT", entityId=alder)
    made = await owner.query(SAVE_DRAFT, input={"title": "Check-in", "text": heard.words})
    edit = {"id": made["draft"]["id"], "title": "Check-in", "text": "Hi", "entityId": alder}
    await owner.query(SAVE_DRAFT, input=edit)

    assert (heard.words, heard.cited) == ("Dear Alder, hello.", [alder])
    [kept] = await owner.all("drafts", "text entity { id }")
    assert kept == {"text": "Hi", "entity": {"id": alder}}
    assert await other.all("drafts", "id") == []
    assert (await other.query(SAVE_DRAFT, input=edit))["userErrors"] == [{"code": "NOT_FOUND"}]
    await owner.mutate("deleteDraft", id=json.dumps(edit["id"]))
    assert await owner.all("drafts", "id") == []
