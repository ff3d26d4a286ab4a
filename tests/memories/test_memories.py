import json
from datetime import UTC, datetime

import pytest

from domain.vendors.slack import SlackSettings
from tests.harness.live import connect, propose
from tests.harness.workspace import Workspace
from tests.memories.remembering import change, do, forget, remember, seen, share
from tests.vendors.fake_slack import CHANNEL

PREVIEW = """query($id: ID!) { node(id: $id) { ... on MemoryShare {
  title text memoryKind revision subject { name } claim { value } conflict { truth }
} } }"""


async def texts(member, entity_id, as_of=None):
    overview = await member.overview(entity_id, "memories { totalCount nodes { text } }", as_of)
    assert overview["memories"]["totalCount"] == len(overview["memories"]["nodes"])
    return [one["text"] for one in overview["memories"]["nodes"]]


async def test_a_memory_is_private_until_another_approves_and_again_once_it_changes(team):
    owner, author, colleague, alder = team.owner, team.author, team.colleague, team.ids["Alder"]
    memory = await remember(author, "Calls, not emails", alder, "PREFERENCE")
    assert (memory["origin"], memory["confidence"], memory["shared"]) == ("PERSON", 1, False)
    assert (await texts(owner, alder), await seen(owner, memory)) == ([], None)
    assert await do(owner, "share", memory) == ("NOT_FOUND", "id")

    stale = (await do(author, "share", memory))["shareRequest"]
    request = (await change(author, memory, text="Calls, before noon"))["shareRequest"]
    preview = await owner.query(PREVIEW, id=request["id"])
    assert preview["title"] == "Share a preference about Alder with the team"
    assert (preview["text"], preview["revision"]) == ("Calls, before noon", 2)
    assert await colleague.query(PREVIEW, id=request["id"]) is None
    assert await colleague.count("hitlQueue", "{kinds: MEMORY_SHARE}") == 0
    assert (await owner.decide(stale))["userErrors"][0]["code"] == "CONFLICT"

    await owner.decide(request)
    while_shared = datetime.now(UTC).isoformat()
    assert await texts(colleague, alder) == ["Calls, before noon"]
    assert await change(owner, memory, text="Emails") == ("FORBIDDEN", "id")
    assert (await change(author, memory, kind="PREFERENCE"))["shared"]  # which changes nothing
    assert not (await change(author, memory, text="Never call"))["shared"]
    assert await texts(colleague, alder) == []
    assert await texts(colleague, alder, while_shared) == ["Calls, before noon"]
    assert await texts(colleague, alder, datetime.now(UTC).isoformat()) == []
    entries = await owner.all("auditLog", "action details", f'subjectId: "{request["id"]}"')
    assert "Calls, before noon" in str(entries)

    assert (await forget(author, memory))["deletedId"] == memory["id"]
    assert await texts(author, alder, while_shared) == []


async def test_no_change_slips_in_between_an_approval_and_its_job(team):
    owner, author = team.owner, team.author
    memory = await remember(author, "Harmless")
    request = (await do(author, "share", memory))["shareRequest"]
    decision = f'{{id: "{request["id"]}", revision: 1, decision: APPROVE}}'

    async with owner.worker_held_up():
        [payload] = await owner.mutate("decideHitlItems", "item { status }", inputs=decision)
        await change(author, memory, text="Harmful")

    assert payload["item"] == {"status": "APPROVED"}
    assert await seen(owner, memory) is None


async def test_its_author_cannot_approve_it_and_can_take_it_back(team):
    owner, author = team.owner, team.author
    own = await remember(owner, "Mine")
    request = (await do(owner, "share", own))["shareRequest"]
    assert (await owner.decide(request))["userErrors"][0]["code"] == "FORBIDDEN"
    await forget(owner, own)
    assert (await team.limited.decide(request))["userErrors"][0]["code"] == "CONFLICT"

    memory = await remember(author, "Discounts need two signatures", kind="RULE")
    await owner.decide((await do(author, "share", memory))["shareRequest"], "DENY")
    assert await seen(owner, memory) is None
    await share(author, owner, memory)
    assert await do(team.colleague, "unshare", memory) == ("FORBIDDEN", "id")
    await do(owner, "unshare", memory)
    assert (await seen(owner, memory), (await seen(author, memory))["shared"]) == (None, False)


async def test_origins_filters_and_refusals(team):
    author, birch = team.colleague, team.ids["Birch"]
    note = await author.edit("create", type="note", fields={"name": "Call", "body": "Likes tea"})
    made = await author.mutate("createApiKey", "secret", input='{name: "k", scopes: WRITE}')
    key = Workspace(author.stack, author.slug, made["secret"], author.tenant_id)
    kept = [
        await remember(author, "Likes TEA, 100%", birch, sourceId=note["id"]),
        await remember(author, "Öl is their trade", birch, "INSIGHT", fromAssistant=True),
        await remember(key, "Pays late", fromAssistant=True, confidence=0.2),
    ]

    assert [(one["origin"], one["confidence"]) for one in kept] == [
        ("NOTE", 0.7),
        ("ASSISTANT", 0.7),
        ("API_KEY", 0.2),
    ]
    assert await seen(author, kept[0], "source { id }") == {"source": {"id": note["id"]}}
    for wanted, count in {
        'text: "tea likes"': 1,
        'text: "öL"': 1,
        'text: "%"': 1,
        f'entityId: "{birch}"': 2,
        f'entityId: "{birch}", kinds: INSIGHT': 1,
        'origins: API_KEY, shared: false, authorId: "ben"': 1,
    }.items():
        assert await author.count("memories", f"{{{wanted}}}") == count, wanted
    assert [
        await remember(author, " "),
        await remember(author, "x" * 4001),
        await remember(author, "x", confidence=1.5),
        await remember(author, "x", note["id"]),
        await remember(team.owner, "x", sourceId=note["id"]),
        await remember(author, "x", claim={"field": "arr", "value": 1}),
        await remember(author, "x", birch, claim={"field": "arr", "value": "lots"}),
        await remember(team.limited, "x", birch, claim={"field": "arr", "value": 1}),
    ] == [
        ("INVALID", "text"),
        ("INVALID", "text"),
        ("INVALID", "confidence"),
        ("INVALID", "entityId"),
        ("NOT_FOUND", "sourceId"),
        *[("INVALID", "claim")] * 3,
    ]


async def test_a_memory_follows_a_merge_and_is_hidden_with_what_it_claims(team):
    owner, author, cedar, damson = team.owner, team.author, team.ids["Cedar"], team.ids["Damson"]
    memory = await remember(author, "As agreed", damson, claim={"field": "arr", "value": "100k"})
    request = (await do(author, "share", memory))["shareRequest"]
    assert await team.limited.query(PREVIEW, id=request["id"]) is None
    await owner.decide(request)
    before = datetime.now(UTC).isoformat()

    merge = f'{{entityIds: {json.dumps([cedar, damson])}, survivorId: "{cedar}"}}'
    await owner.start("mergeEntities", input=merge)

    assert (await texts(owner, cedar), await texts(owner, cedar, before)) == (["As agreed"], [])
    assert (await seen(owner, memory))["entity"] == {"name": "Cedar"}
    assert await owner.count("memories", f'{{entityId: "{damson}"}}') == 1
    assert (await texts(team.limited, cedar), await seen(team.limited, memory)) == ([], None)


async def test_a_request_reaches_the_feeds_of_reviewers_and_no_channel(team, vendors):
    author, slack = team.author, vendors["slack"].new_account()
    await connect(team.owner, slack, settings={"channel": CHANNEL})
    cursor = (await author.query("{ hitlQueue { feedCursor } }"))["feedCursor"]
    request = (await do(author, "share", await remember(author, "Hush")))["shareRequest"]
    task = await propose(author, "create_task", None, title="Call")
    await author.settled()

    feed = "subscription($after: String) { hitlFeed(after: $after) { item { id } } }"
    for member, first in ((team.owner, request), (team.colleague, task)):
        async with member.subscribe(feed, after=cursor) as results:
            assert (await anext(results))["data"]["hitlFeed"]["item"]["id"] == first["id"]
    assert [one.split(":")[0] for one in slack.headlines] == ["Action proposal to review"]
    with pytest.raises(ValueError, match="a memory is private"):
        SlackSettings(item_kinds=["memory_share"])
