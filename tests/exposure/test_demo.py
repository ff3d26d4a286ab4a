"""The demo's answers, against sums done by hand from `app/demo`. No test changes its data."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest

from app.cli.client import client_for
from app.demo.loading import load_demo
from app.operations import FOLDER
from tests.harness.live import propose
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace

ARR = {"Alder": 184_000, "Birch": 96_000, "Cedar": 240_000, "Elm": 57_000, "Fir": 132_000}
EVERYONE = sum(ARR.values()) + 38_500 + 21_000 + 74_000
TOUCHED = "exposure { accountCount arr { amount currency } accounts { nodes { name } } }"


@pytest.fixture(scope="module")
async def demo(stack):
    workspace = await Workspace.create(stack)

    def load():
        with client_for(stack.url, workspace.token) as client:
            load_demo(client, lambda _: None)

    await asyncio.to_thread(load)
    return workspace


def dollars(exposure):
    assert [one["currency"] for one in exposure["arr"]] in ([], ["USD"])
    return sum(float(one["amount"]) for one in exposure["arr"])


def customers(exposure):
    return [one["name"].split()[0] for one in exposure["accounts"]["nodes"]]


def arr_of(*names):
    return sum(ARR[name] for name in names)


async def ranked(member, field, selection, arguments="", first=7):
    items, cursors, after = [], [], None
    while True:
        page = await member.query(
            f"query($after: String) {{ {field}({arguments} first: {first}, after: $after)"
            f" {{ nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }}",
            after=after,
        )
        items += page["nodes"]
        cursors.append(after := page["pageInfo"]["endCursor"])
        if not page["pageInfo"]["hasNextPage"]:
            return items


async def test_one_query_says_which_ownerless_automations_can_send_whose_data_to_a_model(demo):
    answer = await demo.query((FOLDER / "examples" / "10_exposure.graphql").read_text())

    each = [
        (one["automation"]["name"], customers(one["exposure"]), dollars(one["exposure"]))
        for one in answer["nodes"]
    ]
    assert each == [
        ("Call note taker", ["Cedar", "Alder", "Fir"], 556_000),
        ("Ticket summariser", ["Cedar", "Alder", "Birch"], 520_000),
    ]
    total = answer["total"]
    assert (total["accountCount"], dollars(total)) == (4, arr_of("Alder", "Birch", "Cedar", "Fir"))
    assert customers(total["renewals"]) == ["Alder", "Cedar"]
    assert dollars(total["renewals"]) == arr_of("Alder", "Cedar")


async def test_findings_and_groups_rank_by_exposure_across_pages(demo):
    for field in ("findings", "findingGroups"):
        found = await ranked(demo, field, f"id {TOUCHED}", "orderBy: EXPOSURE")

        amounts = [dollars(one["exposure"]) for one in found]
        assert amounts == sorted(amounts, reverse=True)
        assert (amounts[0], amounts[-1]) == (EVERYONE, 0)
        assert len({one["id"] for one in found}) == len(found) == await demo.count(field)

    of_paths = await demo.findings(
        'types: "ownership_unknown", onPaths: true',
        f"entity {{ name }} path {{ resource {{ name }} }} {TOUCHED}",
    )
    assert {
        one["path"]["resource"]["name"]: customers(one["exposure"])
        for one in of_paths
        if one["entity"]["name"] == "Ticket summariser"
    } == {"ticket archive": ["Cedar", "Alder", "Birch"], "Alder Freight attachments": ["Alder"]}
    past = '{ findings(orderBy: EXPOSURE, filter: {asOf: "2020-01-01T00:00:00Z"}) { totalCount } }'
    assert (await demo.error(past))[0] == "INVALID"


async def test_an_account_shows_what_reaches_its_data_and_why(demo):
    elm = (await demo.entity("105", type="account"))["id"]
    reached = "nodes { automation { name } resources { nodes { name } } }"

    seen = await demo.overview(elm, f"reachedBy {{ {reached} }}")
    ownerless = await demo.overview(elm, "reachedBy(filter: {ownerless: true}) { totalCount }")
    links = await demo.all(
        "dataLinks",
        "resource { name } account { name } origin claim { source line }",
        f'filter: {{accountId: "{elm}"}}',
    )

    assert {
        one["automation"]["name"]: [it["name"] for it in one["resources"]["nodes"]]
        for one in seen["reachedBy"]["nodes"]
    } == {"Renewal forecaster": ["warehouse"]} | {
        name: ["billing"] for name in ("invoicer", "backup", "deployer")
    }
    assert ownerless["reachedBy"]["totalCount"] == 2
    assert {one["resource"]["name"]: (one["account"], one["claim"]) for one in links} == {
        "billing": ({"name": "Elm Outfitters"}, {"source": "data-map", "line": 5}),
        "warehouse": (None, {"source": "data-map", "line": 6}),
    }


async def test_previews_show_the_customers_affected(demo):
    findings = await demo.findings('types: "llm_egress", onPaths: false', "id entity { name }")
    ids = {one["entity"]["name"]: one["id"] for one in findings}
    await demo.mutate(
        "proposeRiskAcceptance",
        ids=json.dumps([ids["Ticket summariser"], ids["Call note taker"]]),
        until=json.dumps((datetime.now(UTC) + timedelta(30)).isoformat()),
        reason='"Approved vendor"',
    )
    await propose(demo, "create_task", None, {"findingId": ids["Call note taker"]}, title="Ask")

    kinds = ("DeletionHold", "RiskAcceptance", "ActionProposal")
    shown = " ".join(f"... on {kind} {{ {TOUCHED} }}" for kind in kinds)
    items = await demo.all("hitlQueue", f"kind {shown}")

    assert {one["kind"]: customers(one["exposure"]) for one in items if "exposure" in one} == {
        "DELETION_HOLD": ["Elm"],
        "RISK_ACCEPTANCE": ["Cedar", "Alder", "Fir", "Birch"],
        "ACTION_PROPOSAL": ["Cedar", "Alder", "Fir"],
    }


async def test_a_manager_who_may_not_see_the_graph_is_told_but_shown_none_of_it(demo):
    manager = await demo.colleague("am", role="member", hidden=["workload"])
    alder = (await demo.entity("101", type="account"))["id"]

    seen = await manager.overview(
        alder,
        "reachedBy { totalCount nodes { ownerless } } situations { nodes { kind } }"
        " signals { nodes { kind severity title explanation evidence } }",
    )

    [signal] = [one for one in seen["signals"]["nodes"] if one["kind"] == "data_exposed"]
    assert (signal["severity"], signal["evidence"]) == ("HIGH", {"worst_severity": "HIGH"})
    nodes = await demo.all("entities", "name", 'filter: {sourceSystem: "demo-support"}')
    assert [one for one in nodes if one["name"] in str(signal)] == []
    assert {"kind": "EXPOSURE"} in seen["situations"]["nodes"]
    assert seen["reachedBy"] == {"totalCount": 0, "nodes": []}
    assert [await manager.count(one) for one in ("exposures", "dataLinks", "dataClaims")] == [0] * 3
    assert await manager.refusal("addDataTagRule", tag='"tenant"') == "FORBIDDEN"


async def test_hidden_accounts_and_figures_show_in_no_value_or_order(demo):
    blind = await demo.colleague("sec", role="member", hidden=["account"])
    hidden = ["account.arr", "account.renewal_date"]
    partly = await demo.colleague("ops", role="member", hidden=hidden)
    figures = "exposure { accountCount arr { amount } unknownArrCount renewals { accountCount } }"

    for field in ("findings", "findingGroups"):
        usual = [one["id"] for one in await demo.all(field, "id")]
        unseen = await blind.all(field, f"id {figures}", "orderBy: EXPOSURE")
        counted = await ranked(partly, field, f"id {figures}", "orderBy: EXPOSURE", 20)

        assert unseen == [{"id": key, "exposure": None} for key in usual]
        counts = {one["id"]: one["exposure"].pop("accountCount") for one in counted}
        assert list(counts) == sorted(usual, key=lambda key: -counts[key])
        assert {value for one in counted for value in one["exposure"].values()} == {None}

    everything = "{ exposures { totalCount total { accounts { nodes { name } } } } }"
    assert await blind.query(everything) == {"totalCount": 0, "total": None}
    names = [one["name"] for one in (await partly.query(everything))["total"]["accounts"]["nodes"]]
    assert names == sorted(names)
    packs = await blind.findings('types: "llm_egress"', "evidencePack { markdown }")
    assert "Call note taker" in str(packs)
    assert "demo-crm" not in str(packs)


async def test_statements_do_not_grow_with_the_page(demo):
    renewals = "exposure { renewals { accountCount accounts { nodes { name } } } }"
    operation = f"""query($first: Int!) {{
      findings(first: $first, orderBy: EXPOSURE) {{ nodes {{ {TOUCHED} {renewals} }} }}
    }}"""

    with count_statements() as few:
        await demo.query(operation, first=2)
    with count_statements() as many:
        await demo.query(operation, first=40)

    assert len(few) == len(many) > 0


async def test_it_has_documents_to_search(demo):
    await demo.settled()

    [hit] = await demo.all("search", "title", 'text: "terminate", byMeaning: false')

    assert hit == {"title": "Alder Freight: service agreement"}
