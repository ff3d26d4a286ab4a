import json

HEADER = "id,name,industry,arr,health score"


async def test_a_record_is_made_changed_and_removed_through_the_pipeline(acme):
    given = {"name": "Alder", "website": "https://www.Alder.example/", "arr": "€1,200.50"}
    made = await acme.edit("create", type="company", fields=given)
    assert made["fields"]["domain"] == "alder.example"
    assert made["fields"]["arr"] == {"amount": "1200.5", "currency": "EUR"}

    changed = await acme.edit("update", id=made["id"], fields={"arr": 900, "website": None})
    assert changed["fields"] == {"name": "Alder", "arr": {"amount": "900", "currency": "EUR"}}

    removed = await acme.mutate("removeRecord", "entity { removedAt }", id=json.dumps(made["id"]))
    assert removed["entity"]["removedAt"]
    assert await acme.count("syncs", '{connectorId: "spine:people"}') == 3


async def test_a_new_currency_relabels_the_amounts_that_were_in_the_old_one(acme):
    def amounts(fields):
        return [" ".join(fields[name].values()) for name in ("arr", "annual_revenue")]

    header = "id,name,currency,arr,turnover"
    await acme.import_csv("account", header, "a,Alder,USD,100,9 CHF", "b,Birch,,100,9 CHF")
    alder = (await acme.entity("a"))["id"]
    own = await acme.edit("create", type="account", fields={"arr": 5, "annual_revenue": "6 USD"})

    for account, expected in ((alder, ["100 EUR", "9 CHF"]), (own["id"], ["5 EUR", "6 EUR"])):
        changed = await acme.edit("update", id=account, fields={"currency": "eur"})
        assert amounts(changed["fields"]) == expected

    await acme.import_csv("account", "id,currency", "b,GBP")
    await acme.import_csv("account", header, "a,Alder,USD,200,9 CHF")
    truth = (await acme.overview(alder, "truth { field value }"))["truth"]
    assert amounts({one["field"]: one["value"] for one in truth}) == ["200 EUR", "9 CHF"]
    assert amounts((await acme.entity("b", "fields"))["fields"]) == ["100 GBP", "9 CHF"]
    reverted = await acme.edit("update", id=alder, revert=["currency"])
    assert amounts(reverted["fields"]) == ["200 USD", "9 CHF"]

    await acme.edit("update", id=alder, fields={"annual_revenue": "8 GBP"})
    changed = await acme.edit("update", id=alder, fields={"currency": "EUR"})
    assert amounts(changed["fields"]) == ["200 EUR", "8 GBP"]


async def test_an_edit_outranks_later_syncs_until_it_is_reverted(acme):
    await acme.import_csv("account", HEADER, "a,Alder,Freight,100,80")
    account = (await acme.entity("a"))["id"]

    await acme.edit("update", id=account, fields={"industry": "Shipping", "arr": None})
    await acme.import_csv("account", HEADER, "a,Alder,Haulage,200,81")

    truth = "truth { field value source { byPerson } rivals { value } }"
    by_field = {one.pop("field"): one for one in (await acme.overview(account, truth))["truth"]}
    assert by_field["industry"] == {
        "value": "Shipping",
        "source": {"byPerson": True},
        "rivals": [{"value": "Haulage"}],
    }
    assert (by_field["arr"]["value"], by_field["health_score"]["value"]) == (None, 81)

    fields = (await acme.edit("update", id=account, revert=["industry", "arr"]))["fields"]
    assert (fields["industry"], fields["arr"]["amount"]) == ("Haulage", "200")
    assert await acme.refusal("removeRecord", id=json.dumps(account)) == "INVALID"


async def test_a_persons_name_follows_an_edit_of_its_parts(acme):
    await acme.import_csv("contact", "id,first name,last name", "c,Mara,Oyelaran")
    contact = (await acme.entity("c"))["id"]

    married = await acme.edit("update", "name", id=contact, fields={"last_name": "Wren"})
    reverted = await acme.edit("update", "name", id=contact, revert=["last_name"])

    assert (married["name"], reverted["name"]) == ("Mara Wren", "Mara Oyelaran")


async def test_what_cannot_be_right_is_refused_with_its_cause_and_starts_no_sync(acme):
    limited = await acme.colleague("limited", hidden=["account.arr"])
    viewer = await acme.colleague("viewer", role="viewer")
    for member, type_, fields, code, cause in (
        (acme, "account", {"nmae": "x"}, "INVALID", "no field 'nmae'"),
        (acme, "account", {"renewal_date": "03/04/2026"}, "INVALID", "renewal_date"),
        (acme, "account", {"arr": 5, "currency": "doubloons"}, "INVALID", "currency"),
        (acme, "account", {"name": None}, "INVALID", "at least one"),
        (acme, "account", ["name"], "INVALID", "must be an object"),
        (acme, "workload", {"name": "x"}, "INVALID", "access graph"),
        (limited, "account", {"arr": 1}, "INVALID", "no field 'arr'"),
        (viewer, "account", {"name": "x"}, "FORBIDDEN", "may not"),
    ):
        refusal = await member.edit("create", type=type_, fields=fields)
        assert (refusal[0], cause in refusal[1]) == (code, True), refusal

    assert await acme.count("syncs") == 0


async def test_a_note_is_private_until_it_is_shared_and_stays_its_authors(acme):
    await acme.import_csv("account", HEADER, "a,Alder,,,")
    account, author = (await acme.entity("a"))["id"], await acme.colleague("author", role="member")
    fields = {"name": "Unhappy", "body": "They may leave.", "account_id": account}
    note = (await author.edit("create", type="note", fields=fields))["id"]
    around = "context { totalCount } relatedCounts { type } timeline { nodes { summary } }"

    seen = await acme.overview(account, around), await acme.all("auditLog", "details")
    assert "note" not in str(seen)
    assert "leave" not in str(seen)
    assert await acme.count("entities", f'{{relatedTo: "{note}"}}') == 0
    assert (await acme.edit("update", id=note, fields={"shared": True}))[0] == "NOT_FOUND"

    await author.edit("update", id=note, fields={"shared": True})

    assert (await acme.overview(account, around))["context"]["totalCount"] == 1
    assert (await acme.edit("update", id=note, fields={"body": "All is well."}))[0] == "FORBIDDEN"


async def test_a_repeated_creation_with_one_idempotency_key_makes_one_record(acme):
    operation = """mutation {
      createRecord(input: {type: "account", fields: {name: "Alder"}}) { entityId entity { id } }
    }"""
    replies = [await acme.execute(operation, {"x-idempotency-key": "k"}) for _ in range(2)]
    await acme.settled()

    [made] = await acme.all("entities", "id")
    expected = {"createRecord": {"entityId": made["id"], "entity": None}}
    assert [reply["data"] for reply in replies] == [expected, expected]


async def test_each_field_of_a_merged_entity_goes_to_its_own_latest_edit_or_choice(acme):
    await acme.import_csv("account", "id,name,industry", "a,Alder,Freight", "b,Birch,Timber")
    a, b = [one["id"] for one in await acme.all("entities", "id")]
    await acme.edit("update", id=a, fields={"industry": "Shipping", "city": "Leeds"})
    await acme.edit("update", id=b, fields={"city": "York"})
    winners = f'{{field: "industry", entityId: "{b}"}}'
    terms = f'{{entityIds: ["{a}", "{b}"], survivorId: "{a}", winners: {winners}}}'
    await acme.start("mergeEntities", input=terms)

    other = (await acme.edit("update", id=a, fields={"country": "UK"}))["fields"]
    again = (await acme.edit("update", id=a, fields={"industry": "Shipping"}))["fields"]

    assert (other["industry"], other["city"]) == ("Timber", "York")
    assert (again["industry"], again["city"]) == ("Shipping", "York")


async def test_a_record_made_in_spine_is_changed_by_any_edit_and_by_no_file(acme):
    given = {"name": "Alder", "updated_at": "2026-03-02"}
    made = (await acme.edit("create", type="account", fields=given))["id"]
    exported = (await acme.query("{ entitiesCsv { csv } }"))["csv"]

    await acme.import_files({"accounts.csv": exported})
    earlier = {"name": "Birch", "updated_at": "2026-03-01"}

    assert await acme.all("quarantine", "reason") == [{"reason": "made_in_spine"}]
    assert (await acme.edit("update", "name", id=made, fields=earlier))["name"] == "Birch"
