from datetime import UTC, datetime, timedelta

import pytest

from resolvers.schema import schema
from tests.harness.everything import selection_of
from tests.harness.graphs import automations, graph
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace

MANY = "query($ids: [ID!]!, $at: DateTime) { entity360s(ids: $ids, asOf: $at) { %s } }"
NAMES = "nodes { name }"


@pytest.fixture(scope="module")
async def owner(stack):
    workspace = await Workspace.create(stack)
    numbers = range(8)
    files = {
        "accounts.csv": [
            "id,name,industry,health score",
            *(f"a{n},Firm {n},Oak,90" for n in numbers),
        ],
        "contacts.csv": ["id,email,company id", *(f"c{n},p{n}@f{n}.example,a{n}" for n in numbers)],
        "goals.csv": ["id,goal,company id", *(f"g{n},Goal {n},a{n}" for n in numbers)],
        "activities.csv": [
            "id,subject,activity date,company id,contact id",
            *(f"x{n},Kick-off {n},2026-01-05,a{n}," for n in numbers),
            *(f"y{n},Call {n},2026-02-05,,c{n}" for n in numbers),
        ],
    }
    long_ago = (datetime.now(UTC) - timedelta(days=12)).isoformat()
    for name, lines in files.items():
        type_ = name.removesuffix("s.csv").replace("ie", "y")
        await workspace.import_csv(type_, *lines, scannedAt=long_ago)
    await workspace.ingest(graph(automations(8, sensitivity="restricted")))
    soon = datetime.now(UTC).date() + timedelta(20)
    workspace.before = datetime.now(UTC).isoformat()
    await workspace.import_csv(
        "account", "id,health score,renewal date", *(f"a{n},40,{soon}" for n in numbers)
    )
    return workspace


async def test_one_request_has_every_layer(owner):
    account = await owner.entity("a3", "id firstSeenAt updatedAt")

    seen = await owner.overview(
        account["id"],
        f"truth {{ field changedAt source {{ connectorId sourceId }} }} context {{ {NAMES} }}"
        f" goals {{ {NAMES} }} relatedCounts {{ type count }} signals {{ nodes {{ kind }} }}"
        " situations { nodes { title } } completeness { score missing } freshness { ageDays }",
    )

    assert [(one["field"], one["changedAt"]) for one in seen["truth"]] == [
        ("name", account["firstSeenAt"]),
        ("industry", account["firstSeenAt"]),
        ("health_score", account["updatedAt"]),
        ("renewal_date", account["updatedAt"]),
    ]
    assert seen["truth"][0]["source"] == {"connectorId": "crm", "sourceId": "a3"}
    assert seen["context"]["nodes"] == [{"name": "Call 3"}, {"name": "Kick-off 3"}]
    assert seen["goals"]["nodes"] == [{"name": "Goal 3"}]
    counts = {one["type"]: one["count"] for one in seen["relatedCounts"]}
    assert counts == {"activity": 1, "contact": 1, "goal": 1}
    assert {"kind": "health_drop"} in seen["signals"]["nodes"]
    assert {"title": "Renewal at risk: Firm 3"} in seen["situations"]["nodes"]
    missing = ["domain", "owner", "arr", "country"]
    assert seen["completeness"] == {"score": 0.5, "missing": missing}
    assert seen["freshness"] == {"ageDays": 0}


async def test_each_layer_can_be_read_as_it_was(owner):
    selection = (
        "situations { totalCount } truth { value } signals { nodes { kind } } freshness { ageDays }"
    )

    then = await owner.overview((await owner.entity("a3"))["id"], selection, owner.before)

    assert (then["truth"][-1], then["freshness"]) == ({"value": 90}, {"ageDays": 12})
    assert {"kind": "health_drop"} not in then["signals"]["nodes"]
    assert then["situations"] == {"totalCount": 0}


@pytest.mark.parametrize("type_", ["account", "workload"])
async def test_many_at_once_cost_no_more_statements_and_say_the_same(owner, type_):
    ids = [one["id"] for one in await owner.all("entities", "id", f'filter: {{types: "{type_}"}}')]
    operation = MANY % selection_of(schema._schema.type_map["Entity360"], 2)

    with count_statements() as for_one:
        [last] = await owner.query(operation, ids=ids[-1:])
    with count_statements() as for_all:
        many = await owner.query(operation, ids=[*ids, "unknown"])

    assert many[-2:] == [last, None]
    assert len(for_all) <= len(for_one)


async def test_a_layer_pages_for_each_parent(owner):
    ids = [(await owner.entity(key))["id"] for key in ("a1", "a2")]
    paged = "context(first: 1%s) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }"
    first = [one["context"] for one in await owner.query(MANY % (paged % ""), ids=ids)]
    after = f', after: "{first[1]["pageInfo"]["endCursor"]}"'

    second = (await owner.overview(ids[1], paged % after))["context"]

    assert [(one["nodes"], one["totalCount"]) for one in first] == [
        ([{"name": "Call 1"}], 2),
        ([{"name": "Call 2"}], 2),
    ]
    assert (second["nodes"], second["pageInfo"]["hasNextPage"]) == ([{"name": "Kick-off 2"}], False)
