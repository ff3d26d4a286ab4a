import json

import pytest

HEADER = "id,name,email,phone,job title"
MARA = "1,Mara Oyelaran,mara.oyelaran@alder.example,+44 20 7946 0101,Buyer"
MARA_AGAIN = "2,Mara Oyelaran,mara.oyelaran@alder.example,020 7946 0101,Head of buying"
MARA_THRICE = "3,Mara Oyelarn,mara.oyelaran@alder.example,,"
STRANGER = "9,Tobias Wren,t.wren@birch.example,+44 113 496 0555,Engineer"
TRUTH = "truth { field value source { sourceId } rivals { value sourceId } }"


async def groups(workspace):
    found = await workspace.candidates()
    return sorted(sorted(one["sourceId"] for one in group["entities"]) for group in found)


async def ids(workspace, type_="contact"):
    listed = await workspace.all("entities", "id sourceId", f'filter: {{types: "{type_}"}}')
    return {one["sourceId"]: one["id"] for one in listed}


async def merge(workspace, *entity_ids, **more):
    given = {"entityIds": json.dumps(entity_ids), "survivorId": f'"{entity_ids[0]}"', **more}
    spelt = ", ".join(f"{name}: {value}" for name, value in given.items())
    return (await workspace.start("mergeEntities", input=f"{{{spelt}}}"))["id"]


async def children(workspace, entity_id):
    related = (await workspace.overview(entity_id, "related { nodes { name } }"))["related"]
    return [one["name"] for one in related["nodes"]]


async def test_a_candidate_follows_its_records_and_nothing_merges_by_itself(acme):
    await acme.import_csv("contact", HEADER, MARA, MARA_AGAIN, STRANGER)
    [first] = await acme.candidates("title score reasons { field agreement } expiresAt")
    assert first["title"] == "Merge 2 contact records into Mara Oyelaran"
    assert (first["score"] > 0.9, first["expiresAt"]) == (True, None)
    assert {"field": "email", "agreement": "SAME"} in first["reasons"]
    assert len(await ids(acme)) == 3

    await acme.import_csv("contact", HEADER, MARA_THRICE, source="billing")
    [grown] = await acme.candidates()
    assert (grown["id"], grown["revision"], await groups(acme)) == (first["id"], 2, [list("123")])
    assert (await acme.decide(first))["userErrors"][0]["code"] == "CONFLICT"

    await acme.import_csv("contact", HEADER, "3,Ines Falk,ines@cedar.example,,", source="billing")
    await acme.import_csv("contact", HEADER, "2,Otto Brandt,otto@elm.example,555 0100,Cook")
    assert await groups(acme) == []
    assert await acme.count("hitlQueue", "{statuses: CANCELLED}") == 1


async def test_children_notes_and_old_ids_follow_a_merge_a_sync_and_an_undo(acme):
    header = "id,name,domain,arr"
    await acme.import_csv("account", header, "a,Alder Freight Ltd,alder.example,100")
    await acme.import_csv("account", header, "b,Alder Freight,alder.example,", source="billing")
    await acme.import_csv("ticket", "id,subject,company id", "t,Late export,a")
    await acme.import_csv("invoice", "id,name,customer id", "i,March,b", source="billing")
    known = await ids(acme, "account")
    a, b = known["a"], known["b"]
    await acme.edit("create", type="note", fields={"name": "Call back", "account_id": b})

    [candidate] = await acme.candidates()
    await acme.decide(candidate)

    assert await ids(acme, "account") == {"a": a}
    assert await acme.entity("b") == {"id": a}
    assert await acme.count("entities", '{sourceSystem: "billing", types: "account"}') == 1
    assert await acme.query(f'{{ node(id: "{b}") {{ id }} }}') == {"id": a}
    assert await children(acme, b) == ["Call back", "Late export", "March"]
    assert await groups(acme) == []

    await acme.import_csv("account", header, "b,Alder Freight,alder.example,250", source="billing")
    await acme.import_csv("invoice", "id,name,customer id", "j,April,b", source="billing")
    seen = await acme.overview(a, f"merges {{ id mergedBy candidateId }} {TRUTH}")
    arr = next(one for one in seen["truth"] if one["field"] == "arr")
    assert (arr["value"]["amount"], arr["source"]["sourceId"]) == ("250", "b")
    assert [(one["value"]["amount"], one["sourceId"]) for one in arr["rivals"]] == [("100", "a")]
    assert await children(acme, a) == ["April", "Call back", "Late export", "March"]
    [made] = seen["merges"]
    assert (made["mergedBy"], made["candidateId"]) == ("operator", candidate["id"])
    assert await acme.refusal("rollbackSync", id=json.dumps(made["id"])) == "INVALID"

    await acme.start("undoMerge", made["id"])

    assert await ids(acme, "account") == known
    assert await children(acme, a) == ["Late export"]
    assert await children(acme, b) == ["April", "Call back", "March"]
    assert (await acme.entity("a", "fields"))["fields"]["arr"]["amount"] == "100"
    assert await groups(acme) == []
    assert await acme.refusal("undoMerge", id=json.dumps(made["id"])) == "NOT_FOUND"


async def test_a_pair_kept_apart_is_not_proposed_again_even_through_a_third(acme):
    await acme.import_csv("contact", HEADER, MARA, MARA_AGAIN)
    await acme.decide((await acme.candidates())[0], "DENY")

    await acme.import_csv("contact", HEADER, MARA, "2" + MARA[1:])
    assert await groups(acme) == []

    await acme.import_csv("contact", HEADER, MARA_THRICE)
    assert await groups(acme) in ([["1", "3"]], [["2", "3"]])


async def test_part_of_a_candidate_merges_as_previewed_and_the_rest_is_kept_apart(acme):
    await acme.import_csv("contact", HEADER, MARA, MARA_AGAIN, MARA_THRICE, STRANGER)
    known, [candidate] = await ids(acme), await acme.candidates()
    winners = [{"field": "job_title", "entityId": known["1"]}]
    terms = {"entityIds": [known["1"], known["2"]], "survivorId": known["2"], "winners": winners}
    shown = await acme.query(
        "query($id: ID!, $merge: MergeInput) { node(id: $id) { ... on MergeCandidate"
        " { mergePreview(merge: $merge) { survivor { id } fields { field value } } } } }",
        id=candidate["id"],
        merge=terms,
    )
    for wrong in (
        {"entityIds": [known["1"], known["9"]]},
        {"entityIds": [known["1"]]},
        terms | {"survivorId": known["3"]},
        {"winners": [{"field": "job_title", "entityId": known["3"]}]},
    ):
        assert (await acme.decide(candidate, merge=wrong))["userErrors"][0]["code"] == "INVALID"

    await acme.decide(candidate, merge=terms)

    merged, preview = await acme.entity("1", "id fields"), shown["mergePreview"]
    assert merged["id"] == preview["survivor"]["id"] == known["2"]
    assert merged["fields"] == {one["field"]: one["value"] for one in preview["fields"]}
    assert merged["fields"]["job_title"] == "Buyer"
    assert (sorted(await ids(acme)), await groups(acme)) == (["2", "3", "9"], [])


async def test_source_priority_beats_recency_and_applies_to_what_is_already_merged(acme):
    for source, industry in (("crm", "Freight"), ("billing", "Other")):
        await acme.import_csv("account", "id,industry", f"{source},{industry}", source=source)
    await merge(acme, *(await ids(acme, "account")).values())
    assert (await acme.entity("crm", "fields"))["fields"]["industry"] == "Other"

    await acme.start("setSourcePriority", sourceSystems='["crm"]')

    assert (await acme.entity("crm", "fields"))["fields"]["industry"] == "Freight"


async def test_one_merge_of_a_chain_can_be_undone_and_the_past_is_kept(acme):
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch", "c,Cedar")
    await acme.import_csv("ticket", "id,subject,company id", *(f"{n},Of {n},{n}" for n in "abc"))
    a, b, c = (await ids(acme, "account")).values()
    before = (await acme.entity("b", "updatedAt", "ticket"))["updatedAt"]
    first = await merge(acme, a, b)
    await merge(acme, c, b)
    assert await children(acme, b) == ["Of a", "Of b", "Of c"]

    await acme.start("undoMerge", first)

    assert (await children(acme, a), await children(acme, b)) == (["Of a", "Of c"], ["Of b"])
    then = await acme.overview(a, "entity { name } merges { id }", before)
    assert then == {"entity": {"name": "Alder"}, "merges": []}


async def test_an_entity_outlives_the_removal_of_its_survivor_at_the_source(acme):
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch")
    a, b = (await ids(acme, "account")).values()
    await merge(acme, a, b)

    await acme.import_csv("account", "id,name,is deleted", "a,Alder,true")
    await acme.settled()
    for hold in await acme.holds():
        await acme.decide(hold)

    assert await acme.entity("a", "id name removedAt") == {
        "id": a,
        "name": "Birch",
        "removedAt": None,
    }


async def test_a_sync_between_a_decision_and_its_job_opens_no_second_candidate(acme):
    await acme.import_csv("contact", HEADER, MARA, MARA_AGAIN)
    [candidate] = await acme.candidates()
    decision = f'{{id: "{candidate["id"]}", revision: 1, decision: APPROVE}}'

    async with acme.worker_held_up():
        await acme.upload({"contacts.csv": f"{HEADER}\n{MARA}s"}, type="contact", source="crm")
        await acme.mutate("decideHitlItem", input=decision)

    assert (len(await ids(acme)), await acme.count("hitlQueue", "{statuses: CANCELLED}")) == (1, 0)


@pytest.mark.parametrize(("role", "code"), [("member", "FORBIDDEN"), ("manager", "INVALID")])
async def test_only_a_reviewer_merges_and_only_records_of_one_type(acme, role, code):
    await acme.import_files(
        {"accounts.csv": "id,name\na,A", "contacts.csv": "id,name\nb,B"}, source="crm"
    )
    both = [one["id"] for one in await acme.all("entities", "id")]
    colleague = await acme.colleague("colleague", role=role)

    assert (
        await colleague.refusal("mergeEntities", input=f"{{entityIds: {json.dumps(both)}}}") == code
    )
