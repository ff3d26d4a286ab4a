"""A member's calls about memories."""

import json

MEMORY = """id kind text origin confidence shared author { userId } entity { name }
  claim { field value readFromText } conflict { field remembered truth }
  shareRequest { id revision status }"""
_OUTCOME = f"{{ memory {{ {MEMORY} }} userErrors {{ code field }} }}"


def _outcome(payload):
    """The memory, or the code and field of the refusal."""
    return payload["memory"] or (payload["userErrors"][0]["code"], *_fields(payload))


def _fields(payload):
    return payload["userErrors"][0]["field"] or ()


async def remember(member, text, entity=None, kind="FACT", **more):
    creating = f"mutation($input: CreateMemoryInput!) {{ createMemory(input: $input) {_OUTCOME} }}"
    given = {"kind": kind, "text": text, "entityId": entity, **more}
    return _outcome(await member.query(creating, input=given))


async def change(member, memory, **changes):
    updating = (
        "mutation($id: ID!, $input: UpdateMemoryInput!)"
        f" {{ updateMemory(id: $id, input: $input) {_OUTCOME} }}"
    )
    return _outcome(await member.query(updating, id=memory["id"], input=changes))


async def do(member, verb, memory):
    """`share` or `unshare` it."""
    call = f"mutation($id: ID!) {{ {verb}Memory(id: $id) {_OUTCOME} }}"
    return _outcome(await member.query(call, id=memory["id"]))


async def share(author, approver, memory):
    asked = await do(author, "share", memory)
    assert (await approver.decide(asked["shareRequest"]))["userErrors"] == []
    return memory


async def forget(member, memory):
    return await member.mutate("forgetMemory", "deletedId", id=json.dumps(memory["id"]))


async def seen(member, memory, selection=MEMORY):
    reading = f"query($id: ID!) {{ node(id: $id) {{ ... on Memory {{ {selection} }} }} }}"
    return await member.query(reading, id=memory["id"])
