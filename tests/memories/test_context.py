"""From notes, documents and memories to signals, suggestions and approved changes."""

import json

from tests.harness.workspace import Workspace
from tests.memories.remembering import change, forget, remember, seen, share

PROPOSAL = """id revision action parameters before
  citation { quote status wasPrivate source { id } }"""
SUGGESTED = "suggestedChanges { entityId field value quote sourceId isPrivate }"


async def conflicts(member, entity_id):
    wanted = f'filter: {{kinds: "memory_conflict", status: OPEN, entityId: "{entity_id}"}}'
    selection = "explanation memory { id } suggestedActions { action parameters }"
    return await member.all("signals", selection, wanted)


async def write(member, entity_id, body, shared=True, **more):
    fields = {"name": "Call", "body": body, "account_id": entity_id, "shared": shared, **more}
    return await member.edit("create", type="note", fields=fields)


async def suggested(member, entity_id):
    found = (await member.overview(entity_id, SUGGESTED))["suggestedChanges"]
    return {one["field"]: one for one in found}


async def propose(member, suggestion, **changes):
    given = {name: value for name, value in suggestion.items() if name != "isPrivate"}
    payload = await member.query(
        "mutation($input: ProposeFromContextInput!) { proposeFromContext(input: $input)"
        f" {{ proposal {{ {PROPOSAL} }} userErrors {{ code field }} }} }}",
        input=given | changes,
    )
    return payload["proposal"] or tuple(payload["userErrors"][0].values())


async def citation(member, proposal):
    reading = f"query($id: ID!) {{ node(id: $id) {{ ... on ActionProposal {{ {PROPOSAL} }} }} }}"
    found = await member.query(reading, id=proposal["id"])
    return found and found["citation"]


async def test_a_conflict_follows_the_memory_and_the_truth_and_tells_of_no_private_one(team):
    owner, author, elm = team.owner, team.author, team.ids["Elm"]
    memory = await remember(author, "Signed today. ARR is now $120k.", elm)
    amount = {"amount": "120000", "currency": "USD"}
    assert memory["claim"] == {"field": "arr", "value": amount, "readFromText": True}
    assert memory["conflict"]["truth"]["amount"] == "100000"
    assert (await remember(team.limited, "ARR is now $120k.", elm))["claim"] is None
    assert (await remember(author, "ARR is now $130k.", elm, claim=None))["claim"] is None

    await share(author, owner, memory)
    [signal] = await conflicts(team.colleague, elm)
    assert signal["explanation"] == "The memory has 120,000 USD, and the record has 100,000 USD."
    assert signal["memory"] == {"id": memory["id"]}
    assert signal["suggestedActions"][1]["parameters"] == {"field": "arr", "value": amount}
    assert await conflicts(team.limited, elm) == []

    for given, count in (({"fields": {"arr": 120300}}, 0), ({"revert": ["arr"]}, 1)):
        await owner.edit("update", id=elm, **given)
        await owner.settled()
        assert len(await conflicts(owner, elm)) == count
        assert bool((await seen(author, memory))["conflict"]) == bool(count)

    changed = await change(author, memory, text="Health dropped to 45.")
    await owner.settled()
    assert changed["conflict"] == {"field": "health_score", "remembered": 45, "truth": 80}
    assert await conflicts(owner, elm) == []


async def test_a_note_changes_the_truth_only_through_an_approved_proposal(team):
    owner, author, fir = team.owner, team.author, team.ids["Fir"]
    await write(author, fir, "Health is 10.", created_at="2020-01-01")  # older than the truth
    note = await write(author, fir, "The renewal date\tmoved to 1 March 2027. ARR is now $120k.")
    found = await suggested(team.colleague, fir)
    assert (found.keys(), (await suggested(team.limited, fir)).keys()) == (
        {"renewal_date", "arr"},
        {"renewal_date"},
    )
    assert [
        await propose(author, found["arr"], quote="ARR is now $150k"),
        await propose(author, found["arr"], quote="ARR is now $12"),
        await propose(author, found["arr"], sourceId=fir),
        await propose(team.limited, found["arr"]),
    ] == [*[("INVALID", ["quote"])] * 2, ("NOT_FOUND", ["sourceId"]), ("INVALID", None)]

    proposal = await propose(author, found["renewal_date"], quote="the renewal date moved")
    assert (proposal["action"], proposal["before"]) == ("update_field", "2031-01-15")
    assert await citation(owner, proposal) == {
        "quote": "The renewal date moved",
        "status": "STANDS",
        "wasPrivate": False,
        "source": {"id": note["id"]},
    }
    assert (await suggested(author, fir)).keys() == {"arr"}
    decision = f'{{id: "{proposal["id"]}", revision: 1, decision: APPROVE}}'
    token = (await owner.mutate("decideHitlItem", "approvalToken", input=decision))["approvalToken"]
    await owner.mutate("executeAction", id=json.dumps(proposal["id"]), approvalToken=f'"{token}"')
    await owner.settled()
    fields = (await owner.overview(fir, "entity { fields }"))["entity"]["fields"]
    assert (fields["renewal_date"], fields["arr"]["amount"]) == ("2027-03-01", "100000")

    stale = await propose(author, found["arr"])
    await author.edit("update", id=note["id"], fields={"body": "ARR is now $120k or less."})
    assert (await citation(owner, stale))["status"] == "CHANGED"
    assert (await owner.decide(stale))["userErrors"][0]["code"] == "CONFLICT"
    assert (await owner.decide(stale, "DENY"))["userErrors"] == []


async def test_a_private_source_is_quoted_only_if_its_owner_says_so(team):
    owner, author, gorse = team.owner, team.author, team.ids["Gorse"]
    await write(author, gorse, "Health is 60.", shared=False)
    memory = await remember(author, "Dana is leaving. Health is now 45.", gorse)
    [suggestion] = (await suggested(author, gorse)).values()

    assert (suggestion["value"], suggestion["isPrivate"]) == (45, True)
    assert await suggested(owner, gorse) == {}
    assert await propose(owner, suggestion, discloseQuote=True) == ("NOT_FOUND", ["sourceId"])
    assert await propose(author, suggestion) == ("INVALID", ["discloseQuote"])
    proposal = await propose(author, suggestion, discloseQuote=True)
    shown = {"quote": "Health is now 45.", "status": "STANDS", "wasPrivate": True, "source": None}
    assert await citation(owner, proposal) == shown
    await forget(author, memory)
    assert await citation(owner, proposal) == shown | {"status": "GONE"}


async def paste(member, title, text, *entity_ids):
    given = f"title: {json.dumps(title)}, text: {json.dumps(text)}"
    given = f"{{{given}, entityIds: {json.dumps(entity_ids)}}}"
    added = await member.mutate("createDocument", "document { id }", input=given)
    await member.settled()
    return added["document"]["id"]


async def test_a_passage_is_a_source_and_a_quote_is_hidden_with_its_document(team):
    owner, author, hazel = team.owner, team.author, team.ids["Hazel"]
    ticket = await owner.edit("create", type="ticket", fields={"name": "Outage"})
    minutes = "# Minutes\n\nHeadcount is 250. The owner is now Dana Whitfield."
    await paste(author, "Minutes", minutes, hazel, ticket["id"])
    await paste(author, "Draft proposal", "ARR is now $500k.", hazel)
    await paste(author, "Two customers", "Health is 12.", hazel, team.ids["Ivy"])

    [suggestion] = (await suggested(author, hazel)).values()  # the owner could be the ticket's
    proposal = await propose(author, suggestion)
    kept = await remember(author, "They have grown", hazel, sourceId=suggestion["sourceId"])

    assert proposal["parameters"] == {"field": "employees", "value": 250}
    assert proposal["citation"]["source"]["id"].startswith("passage:")
    assert await citation(team.limited, proposal) is None
    assert kept["origin"] == "DOCUMENT"


async def test_goals_and_shared_context_fill_their_layers_and_move_their_signals(stack):
    owner = await Workspace.create(stack)
    await owner.import_csv("account", "id,name,arr", "a,Alder,90000")
    alder = (await owner.entity("a"))["id"]

    async def kinds():
        await owner.settled()
        return {one["kind"] for one in await owner.open_signals()}

    await write(owner, alder, "Long ago", created_at="2020-01-01")
    fields = {"name": "Go live", "status": "Off track", "account_id": alder}
    goal = await owner.edit("create", type="goal", fields=fields)
    assert await kinds() == {"context_gap", "goal_at_risk"}

    await owner.edit("update", id=goal["id"], fields={"status": "On track", "progress": "40%"})
    document_id = await paste(owner, "Review", "All is well.", alder)
    layers = await owner.overview(alder, "goals { nodes { progress } } context { totalCount }")
    assert layers == {"goals": {"nodes": [{"progress": 40}]}, "context": {"totalCount": 1}}
    assert await kinds() == set()

    await owner.mutate("updateDocument", id=json.dumps(document_id), input="{shared: false}")
    assert await kinds() == {"context_gap"}
