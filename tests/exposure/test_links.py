"""The four ways to link, through the life of the accounts and resources that they name."""

import json

from tests.harness.graphs import automation, automations, edge, graph, node

ACCOUNTS = (
    "id,name,domain,arr,currency",
    "a,Alder,alder.example,100,USD",
    "b,Birch & Co,birch.example,20.50,EUR",
    "c,Cedar,cedar.example,,",
    "d,Dogwood,dogwood.example,7,USD",
)
TOTAL = "{ exposures { total { accountCount unknownArrCount arr { amount currency } } } }"


def scan(*, is_linked=True):
    tags = {"acme.io/Customer": "birch-co"} if is_linked else {}
    stated = [edge("payroll-data", "HOLDS_DATA_OF", ("crm", "a"))] if is_linked else []
    data = node("payroll-data", "resource", sensitivity="restricted", tags=tags)
    return graph([*automation(), data, *stated])


async def send(member, *lines, name="links.csv", **form):
    files = {"file": (name, "\n".join(lines))}
    reply = await member.http.post("/api/v1/data-links", files=files, data=form)
    await member.settled()
    return reply.json()


async def linked(member):
    links = await member.all("dataLinks", "origin account { sourceId }")
    return {one["origin"]: one["account"]["sourceId"] for one in links}


async def total(member):
    found = (await member.query(TOTAL))["total"]
    sums = {one["currency"]: float(one["amount"]) for one in found["arr"]}
    return found["accountCount"], found["unknownArrCount"], sums


async def ranking(member):
    ranked = await member.all("exposures", "automation { name }")
    return [one["automation"]["name"] for one in ranked]


async def warned(member):
    signals = await member.open_signals("kind entity { sourceId }")
    return sorted(one["entity"]["sourceId"] for one in signals if one["kind"] == "data_exposed")


async def test_links_wait_for_both_sides_follow_merges_and_can_be_removed(acme):
    all_four = {"GRAPH": "a", "TAG_RULE": "b", "FILE": "c", "MUTATION": "d"}
    rule = await acme.mutate("addDataTagRule", "claim { id problems { cause } }", tag='"customer"')
    pair = await acme.mutate("linkData", "claim { id }", resource='"payroll-data"', account='"d"')
    report = await send(acme, "Resource,Customer", "payroll-data,www.cedar.example")
    assert rule["claim"]["problems"] == [{"cause": "UNKNOWN_RESOURCE"}]
    assert [one["cause"] for one in report["problems"]] == ["UNKNOWN_ACCOUNT", "UNKNOWN_RESOURCE"]

    await acme.ingest(scan())
    assert await acme.count("dataClaims", "{linked: false}") == 3
    await acme.import_csv("account", *ACCOUNTS)
    await acme.ingest(scan())
    assert await linked(acme) == all_four
    assert await total(acme) == (4, 1, {"EUR": 20.5, "USD": 107})
    assert await warned(acme) == ["a", "b", "c", "d"]

    ids = [(await acme.entity(key, type="account"))["id"] for key in "abcd"]
    chosen = f'winners: [{{field: "arr", entityId: "{ids[0]}"}}]'
    terms = f'{{entityIds: {json.dumps(ids)}, survivorId: "{ids[0]}", {chosen}}}'
    merge = await acme.start("mergeEntities", input=terms)
    assert await linked(acme) == dict.fromkeys(all_four, "a")
    assert (await total(acme), await warned(acme)) == ((1, 0, {"USD": 100}), ["a"])
    await acme.start("undoMerge", merge["id"])
    assert await linked(acme) == all_four

    claims = json.dumps([rule["claim"]["id"], pair["claim"]["id"]])
    await acme.start("removeDataClaims", ids=claims)
    await acme.start("removeDataClaims", source='"links"')
    assert (await linked(acme), await warned(acme)) == ({"GRAPH": "a"}, ["a"])
    await acme.ingest(scan(is_linked=False))
    assert (await linked(acme), await warned(acme), await total(acme)) == ({}, [], (0, 0, {}))


async def test_a_list_reports_each_row_that_it_cannot_link_and_replaces_the_last(acme):
    await acme.import_csv("account", *ACCOUNTS, "e,Alder,other.example,1,USD")
    twins = [node("db", "resource", system) | {"nodeId": system} for system in ("eu", "us")]
    await acme.ingest(graph([*automation(sensitivity="restricted"), *twins]))

    report = await send(
        acme,
        "Data map;;",
        "Customer;Resource;System",
        "Cedar;payroll-data;",
        "Alder;payroll-data;",
        "Oak;payroll-data;",
        "Cedar;db;",
        "Dogwood;db;eu",
        name="Data map 2026-03.csv",
    )
    assert (report["source"], report["rows"], report["linked"]) == ("data map", 5, 2)
    assert [(one["line"], one["cause"]) for one in report["problems"]] == [
        (4, "AMBIGUOUS_ACCOUNT"),
        (5, "UNKNOWN_ACCOUNT"),
        (6, "AMBIGUOUS_RESOURCE"),
    ]
    assert "Alder (crm a) and Alder (crm e)" in report["problems"][0]["message"]
    assert await warned(acme) == ["c"]

    header, name = "Resource,Customer", "Data map 2026-04.csv"
    torn = await send(acme, header, "payroll-data,b", "payroll-data,", name=name)
    assert (torn["removed"], torn["problems"][0]["cause"]) == (0, "UNREADABLE_ROW")
    whole = await send(acme, header, "payroll-data,b", name=name)
    assert (whole["removed"], await warned(acme)) == (5, ["b"])

    assert "it has no rows" in (await send(acme, header, name=name))["errors"][0]["message"]
    misdirected = await acme.upload({"links.csv": f"{header}\ndb,Cedar"})
    assert "spine link" in misdirected.json()["refused"][0]["message"]
    refusals = [
        await acme.refusal("linkData", resource='"db"', account='"Cedar"'),
        await acme.refusal("linkData", resource='"payroll-data"', account=f'"{"0" * 24}"'),
        await acme.refusal("removeDataClaims", source='"other"'),
    ]
    assert refusals == ["INVALID", "NOT_FOUND", "NOT_FOUND"]
    assert await acme.count("dataClaims") == 1

    findings = json.dumps([one["id"] for one in await acme.findings()])
    await acme.mutate("triageFindings", ids=findings, to="FALSE_POSITIVE")
    await acme.settled()
    assert await warned(acme) == []


async def test_the_tenants_currency_ranks_first_and_a_hold_names_whom_it_would_remove(acme):
    await acme.import_csv("account", *ACCOUNTS)
    items = [
        item
        for key in "bcd"
        for item in (*automation(key), edge(f"{key}-data", "HOLDS_DATA_OF", ("crm", key)))
    ]
    await acme.ingest(graph(items))
    assert await ranking(acme) == ["d", "b", "c"]
    await acme.import_csv("account", ACCOUNTS[0], "c,Cedar Two,cedar.example,1,USD")
    assert await ranking(acme) == ["d", "c", "b"]
    await acme.start("setDefaultCurrency", currency='"EUR"')
    assert await ranking(acme) == ["b", "d", "c"]

    await acme.import_csv("account", *ACCOUNTS[:2], mode="full")
    shown = "... on DeletionHold { exposure { accounts { nodes { sourceId } } } }"
    [hold] = await acme.all("hitlQueue", shown, "filter: {kinds: DELETION_HOLD}")
    assert [one["sourceId"] for one in hold["exposure"]["accounts"]["nodes"]] == ["b", "d", "c"]

    await acme.ingest(graph([item for item in items if "targetRef" not in item]))
    holds = await acme.all("hitlQueue", shown, "filter: {kinds: DELETION_HOLD}")
    assert holds == [hold, hold]
    assert await (await acme.colleague("sec", hidden=["account"])).holds() == []


async def test_a_shared_store_takes_in_new_accounts_and_a_held_loss_ends_no_exposure(acme):
    def jobs(effect):
        permissions = (
            node(f"job{n}-permission", "permission", actions=["read"], effect=effect)
            for n in range(4)
        )
        return graph([*automations(4, sensitivity="restricted"), *permissions])

    await acme.mutate("linkData", resource='"job0-data"', account='"*"')
    await acme.ingest(jobs("allow"))
    await acme.import_csv("account", *ACCOUNTS[:3])
    assert await warned(acme) == ["a", "b"]

    await acme.ingest(jobs("deny"))
    [hold] = await acme.holds()
    assert (await total(acme))[0] == 2
    await acme.decide(hold)
    assert ((await total(acme))[0], await warned(acme)) == (0, [])
