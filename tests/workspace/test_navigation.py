from tests.harness.statements import count_statements

MENU = "domain basis domains places modules { id }"
DENSITY = "level records recordsNeeded emptyTypes sources advice"


async def menu(workspace, arguments="", **headers):
    found = await workspace.query(f"{{ navigation{arguments} {{ {MENU} }} }}", headers=headers)
    return found | {"modules": [one["id"] for one in found["modules"]]}


async def densities(workspace):
    operation = f"{{ viewer {{ tenant {{ modules {{ id density {{ {DENSITY} }} }} }} }} }}"
    modules = (await workspace.query(operation))["tenant"]["modules"]
    return {one["id"]: one["density"] for one in modules}


async def test_a_menu_comes_from_the_grant_else_the_tenant_else_the_department(acme):
    member = await acme.colleague("kit", role="member")

    async def basis_and_modules():
        found = await menu(member)
        return found["basis"], found["modules"]

    assert len((await menu(member))["modules"]) == 18
    await acme.mutate("updateMember", userId='"kit"', grant="{department: FINANCE}")
    assert await basis_and_modules() == ("DOMAIN", ["billing", "budgets", "accounts", "personal"])
    await acme.mutate("configureTenant", input="{products: [PROCUREMENT]}")
    assert await basis_and_modules() == ("TENANT", ["procurement", "personal"])
    await acme.mutate("configureTenant", input='{name: "Acme"}')
    assert (await basis_and_modules())[0] == "TENANT"
    await acme.mutate("updateMember", userId='"kit"', grant='{modules: ["deals"]}')
    assert await basis_and_modules() == ("GRANT", ["deals", "personal"])
    await acme.mutate("configureTenant", input="{products: null}")
    assert (await menu(acme))["basis"] == "DOMAIN"


async def test_a_view_context_picks_a_domain_and_grants_nothing(acme):
    member = await acme.colleague("kit", role="viewer")
    await acme.mutate("updateMember", userId='"kit"', grant="{products: [MARKETING]}")
    finance = {"x-view-context": "finance"}

    assert (await menu(acme, **finance))["modules"][0] == "billing"
    assert (await menu(acme, "(domain: IT_ADMIN)", **finance))["modules"] == ["access", "personal"]
    theirs = await menu(member, **finance)
    assert (theirs["basis"], theirs["modules"]) == ("VIEW", ["accounts", "personal"])
    assert theirs["domains"] == ["CUSTOMER_SUCCESS", "MARKETING", "PERSONAL", "BIZOPS"]
    wrong = await acme.error("{ navigation { domain } }", headers={"x-view-context": "moon"})
    assert wrong[0] == "INVALID"


async def test_places_follow_abilities(acme):
    everybodys = set((await menu(await acme.colleague("kit", role="viewer")))["places"])

    for role, hidden, more in (
        ("manager", [], {"IMPORTS", "REVIEW_QUEUE"}),
        ("auditor", [], {"AUDIT_LOG"}),
        ("admin", [], {"IMPORTS", "REVIEW_QUEUE", "SETTINGS", "MEMBERS", "AUDIT_LOG"}),
        ("admin", ["account.arr"], {"IMPORTS", "REVIEW_QUEUE", "SETTINGS"}),
    ):
        places = (await menu(await acme.colleague("kit", role=role, hidden=hidden)))["places"]
        assert set(places) == everybodys | more
    places = (await menu(await acme.colleague("kit", role="viewer", hidden=["workload"])))["places"]
    assert everybodys - set(places) == {"FINDINGS"}


async def test_density_counts_what_the_caller_sees_in_one_statement(acme):
    tickets = "id,subject\n" + "\n".join(f"{n},Broken {n}" for n in range(12))
    await acme.import_files({"tickets.csv": tickets}, source="desk")
    await acme.edit("create", type="task", fields={"name": "Mine"})
    limited = await acme.colleague("kit", hidden=["ticket", "opportunity"])

    with count_statements() as statements:
        ours = await densities(acme)
    theirs = await densities(limited)

    assert list(ours["support"].values()) == [
        "ENOUGH",
        10,
        0,
        ["article"],
        ["RECORDS", "LIVE"],
        None,
    ]
    assert list(theirs["support"].values()) == [
        *("EMPTY", 0, 10, ["article"], ["RECORDS"]),
        "Import a table of articles.",
    ]
    assert (ours["personal"]["level"], theirs["personal"]["level"]) == ("SPARSE", "EMPTY")
    assert (ours["deals"]["level"], theirs["deals"]) == ("EMPTY", None)
    assert ours["access"]["sources"] == ["KUBERNETES", "AWS", "ENTRA", "GRAPH"]
    assert sum("FROM entities" in one for one in statements) == 1
