TYPES = "{ entityTypes(domain: %s) { name builtIn object fields { name kind refersTo builtIn } } }"


async def test_a_tenants_own_type_is_imported_linked_filtered_and_its_alone(acme, globex):
    await acme.mutate("defineType", input='{name: "site_visit", domain: SERVICE}')
    for field in (
        'name: "cost", kind: MONEY, expected: true',
        'name: "customer", refersTo: "company", headers: ["Visited"]',
    ):
        defined = await acme.mutate("defineField", input=f'{{type: "site_visit", {field}}}')
        assert defined["userErrors"] == []

    await acme.import_csv("site_visit", "id,name,Cost,Visited", "1,Survey,$90,Alder", "2,Fit,,")
    await acme.import_csv("account", "id,name", "a,Alder")

    dear = '{types: "site_visit", where: {field: "cost", atLeast: 50}}'
    selection = "__typename references { relation entity { name } } ... on Record { owner }"
    assert await acme.all("entities", selection, f"filter: {dear}") == [
        {
            "__typename": "Record",
            "references": [{"relation": "customer", "entity": {"name": "Alder"}}],
            "owner": None,
        }
    ]
    lacking = await acme.entity("2", "overview { completeness { score missing } }")
    assert lacking["overview"]["completeness"] == {"score": 0.5, "missing": ["cost"]}
    listed = (await acme.query(TYPES % "SERVICE"))[-1]
    assert (listed["name"], listed["builtIn"], listed["object"]) == ("site_visit", False, "Record")
    assert listed["fields"][-1]["refersTo"] == "account"
    limited = await acme.colleague("kit", hidden=["contact.phone"])
    shown = await limited.query(
        '{ entityTypes(names: ["site_visit", "contact", "opportunity"])'
        " { pluralTitle columns { title } } }"
    )
    assert [(one["pluralTitle"], *(c["title"] for c in one["columns"][:3])) for one in shown] == [
        ("Site visits", "Customer", "Cost", "Owner"),
        ("Contacts", "Account", "Email", "Job title"),
        ("Opportunities", "Account", "Stage", "Amount"),
    ]
    assert "site_visit" not in str(await globex.query(TYPES % "SERVICE"))
    assert await acme.refusal("removeType", name='"site_visit"') == "CONFLICT"
    assert await acme.refusal("removeField", type='"site_visit"', name='"cost"') == "CONFLICT"


async def test_a_new_field_is_filled_by_importing_the_same_file_again(acme):
    rows = ("id,name,Support Tier", "a,Alder,Gold")
    await acme.import_csv("account", *rows)
    await acme.mutate("defineField", input='{type: "account", name: "support_teir"}')
    await acme.mutate("defineField", input='{type: "account", name: "support_tier"}')
    removed = await acme.mutate("removeField", type='"company"', name='"support_teir"')

    await acme.import_csv("account", *rows)

    assert removed["userErrors"] == []
    assert (await acme.entity("a", "fields"))["fields"]["support_tier"] == "Gold"


async def test_a_definition_that_would_clash_or_break_is_refused(acme):
    member = await acme.colleague("member", role="member")
    for mutation, given, code in (
        ("defineType", 'name: "company"', "CONFLICT"),
        ("defineType", 'name: "companies"', "CONFLICT"),
        ("defineType", 'name: "teammember"', "CONFLICT"),
        ("defineType", 'name: "Drop Table"', "INVALID"),
        ("defineType", 'name: "diary", domain: PERSONAL', "INVALID"),
        ("defineField", 'type: "account", name: "arr"', "CONFLICT"),
        ("defineField", 'type: "account", name: "account_id"', "CONFLICT"),
        ("defineField", 'type: "account", name: "healthscore"', "CONFLICT"),
        ("defineField", 'type: "account", name: "niche", headers: "Sector"', "CONFLICT"),
        ("defineField", 'type: "account", name: "spine_type"', "INVALID"),
        ("defineField", 'type: "account", name: "id"', "INVALID"),
        ("defineField", 'type: "workload", name: "tier"', "INVALID"),
        ("defineField", 'type: "account", name: "memo", refersTo: "note"', "INVALID"),
        ("narrowConnector", 'connectorId: "crm", ignoredFields: "contact.email"', "INVALID"),
    ):
        assert await acme.refusal(mutation, input=f"{{{given}}}") == code, given
    assert await member.refusal("defineType", input='{name: "site"}') == "FORBIDDEN"


async def test_a_narrowed_connector_brings_only_its_types_and_fields(acme):
    limits = '{connectorId: "crm", types: "company", ignoredFields: "account.arr"}'
    shown = await acme.mutate("narrowConnector", "tenant { narrowings { types } }", input=limits)

    for source in ("crm", "billing"):
        await acme.import_csv("account", "id,name,arr", f"{source},{source},5", source=source)
    refused = await acme.import_csv("ticket", "id,subject", "t,Late")

    assert shown["tenant"]["narrowings"] == [{"types": ["account"]}]
    listed = await acme.all("entities", "fields")
    assert [sorted(one["fields"]) for one in listed] == [["arr", "name"], ["name"]]
    assert refused["metrics"]["recordsQuarantined"] == 1


async def test_half_a_persons_name_on_another_type_leaves_its_name_alone(acme):
    await acme.mutate("defineField", input='{type: "account", name: "last_name"}')
    made = await acme.edit("create", type="account", fields={"name": "Alder"})

    edited = await acme.edit("update", "name", id=made["id"], fields={"last_name": "Wren"})

    assert edited["name"] == "Alder"
