import gzip
import json
import zlib
from hashlib import sha256

import pytest
from sqlalchemy import select

from models.syncs import sync_parts
from tests.harness.graphs import ago, automation, edge, graph, node

PATH = "workload { name } identity { name } resource { name } actions conditional"


async def test_a_graph_goes_through_six_stages_and_yields_a_path(acme):
    sync = await acme.ingest(graph(automation(actions=["write", "read"])))

    stages = [
        (one["stage"], one["attempts"], bool(one["finishedAt"])) for one in sync["checkpoints"]
    ]
    names = ("IMPORT", "RESOLVE", "RECONCILE", "PROJECT", "EVALUATE", "PUBLISH")
    assert stages == [(name, 1, True) for name in names]
    times = [one[end] for one in sync["checkpoints"] for end in ("startedAt", "finishedAt")]
    assert times == sorted(times)
    assert sync["metrics"]["recordsReceived"] == sync["metrics"]["entitiesCreated"] == 5
    assert await acme.all("authorityPaths", PATH) == [
        {
            "workload": {"name": "payroll"},
            "identity": {"name": "payroll-identity"},
            "resource": {"name": "payroll-data"},
            "actions": ["read", "write"],
            "conditional": False,
        }
    ]


async def test_an_entity_id_follows_from_tenant_system_and_source_id(acme):
    await acme.ingest(graph([node("job", "workload"), node("101", "company")]))

    def expected(last, type_=""):
        return sha256(f"{acme.tenant_id}{type_}:hr:{last}".encode()).hexdigest()[:24]

    assert await acme.entity("job") == {"id": expected("job")}
    assert await acme.entity("101") == {"id": expected("101", "/account")}


async def test_a_sync_id_again_is_a_no_op_or_with_other_content_a_conflict(acme):
    scan = graph(automation())
    first = await acme.ingest(scan)

    repeat = await acme.send(dict(reversed(scan.items())))
    conflict = await acme.send(scan | {"nodes": [], "edges": []})

    assert (repeat.status_code, repeat.json()["id"]) == (200, first["id"])
    assert conflict.status_code == 409
    assert await acme.count("syncs") == 1


async def test_the_same_content_under_a_new_id_changes_nothing(acme):
    items = automation(sensitivity="restricted")
    await acme.ingest(graph(items))

    again = await acme.ingest(graph(items))

    assert {name: count for name, count in again["metrics"].items() if count} == {
        "recordsReceived": 5,
        "entitiesUnchanged": 5,
    }
    assert {one["version"] for one in await acme.all("entities", "version")} == {1}


async def test_gzip_is_unpacked(acme):
    body = gzip.compress(json.dumps(graph(automation())).encode())

    response = await acme.http.post("/api/v1/ingest", content=body)

    assert (await acme.finished(response.json()["id"]))["metrics"]["entitiesCreated"] == 5


WORKLOAD, ROLE = node("w", "workload"), node("r", "role")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"nodes": [WORKLOAD, WORKLOAD]}, "nodes[1].nodeId: duplicate node 'w'"),
        ({"nodes": [WORKLOAD, WORKLOAD | {"nodeId": "x"}]}, "nodes[1]: duplicate of nodes[0]"),
        ({"edges": [edge("w", "RUNS_AS", "x")]}, "edges[0].targetNodeId: dangling edge"),
        ({"edges": [edge("w", "RUNS_AS", "r")]}, "but 'r' is of type role"),
        ({"edges": [edge("w", "LIKES", "r")]}, "edges[0].edgeType"),
        ({"nodes": [node("w", "workload", system="a:b")]}, "must not contain a colon"),
        ({"nodes": [node("w\0", "workload")]}, "nodes[0]."),
        ({"scanScope": {"mode": "targeted"}}, "scanScope.scannedEntityTypes"),
        ({"scanScope": {"mood": "incremental"}}, "scanScope.mood"),
        ({"scannedAt": ago(-1)}, "is in the future"),
        ({"schemaVersion": 2}, "schemaVersion"),
    ],
)
async def test_a_bad_graph_is_refused_by_position_and_nothing_is_stored(acme, changes, expected):
    response = await acme.send(graph([WORKLOAD, ROLE]) | changes)

    assert response.status_code == 422
    assert expected in response.json()["errors"][0]["message"]
    assert await acme.count("syncs") == 0


async def test_an_edge_waits_for_the_connector_that_supplies_its_target(acme):
    workload, *rest = automation(system="entra")[:5]
    runs_as = edge("payroll", "RUNS_AS", ("entra", "payroll-identity"))
    await acme.ingest(graph([workload, runs_as], connector="scheduler"))
    assert await acme.count("authorityPaths") == 0

    await acme.ingest(graph([*rest, *automation()[6:]], connector="directory"))

    assert await acme.count("authorityPaths") == 1


async def test_paths_pass_through_groups_and_assumed_identities_even_in_a_cycle(acme):
    items = [
        *automation("admin")[1:5],
        *automation("admin")[6:],
        node("job", "workload"),
        node("me", "identity"),
        node("team", "identity"),
        edge("job", "RUNS_AS", "me"),
        edge("me", "MEMBER_OF", "team"),
        edge("team", "CAN_ASSUME", "admin-identity", conditional=True),
        edge("admin-identity", "CAN_ASSUME", "me"),
    ]
    await acme.ingest(graph(items))

    [path] = await acme.all("authorityPaths", "conditional grants { via { name } role { name } }")

    via = [{"name": "team"}, {"name": "admin-identity"}]
    assert path == {"conditional": True, "grants": [{"via": via, "role": {"name": "admin-role"}}]}


@pytest.mark.parametrize(("denied", "left"), [(["write"], [["read"]]), (["*"], [])])
async def test_what_is_denied_makes_no_path(acme, denied, left):
    denial = [
        node("no", "permission", actions=denied, effect="deny"),
        edge("payroll-role", "GRANTS", "no"),
        edge("no", "APPLIES_TO", "payroll-data"),
    ]
    await acme.ingest(graph([*automation(actions=["read", "write"]), *denial]))

    assert [path["actions"] for path in await acme.all("authorityPaths", "actions")] == left


async def test_unfit_nodes_are_quarantined_and_the_counts_add_up(acme):
    sync = await acme.ingest(graph([WORKLOAD, node("p", "permission"), node("s", "spaceship")]))

    held = await acme.all("quarantine", "sourceId stage reason")
    assert sorted(held, key=str) == [
        {"sourceId": "p", "stage": "validate", "reason": "schema_field_missing_required"},
        {"sourceId": "s", "stage": "filter", "reason": "schema_entity_type_not_allowed"},
    ]
    counts = [sync["metrics"][name] for name in ("recordsReceived", "recordsQuarantined")]
    assert (*counts, sync["metrics"]["entitiesCreated"]) == (3, 2, 1)


async def test_only_the_schemas_fields_are_kept_and_secrets_are_never_stored(acme):
    key = node("key", "credential", clientSecret="hunter2", tags={"password": "hunter2"}, id="x")

    sync = await acme.ingest(graph([key], tenantId="hunter2"))

    assert sync["readings"][0]["ignored"] == ["clientSecret", "id"]
    assert sync["warnings"] == ["The key 'tenantId' was ignored."]
    [part] = await acme.sql(select(sync_parts).where(sync_parts.c.sync_id == sync["id"]))
    assert b"hunter2" not in zlib.decompress(part.content)


async def test_two_connectors_combine_into_one_entity(acme):
    await acme.ingest(graph([node("db", "resource", sensitivity="internal")], connector="a"))
    await acme.ingest(graph([node("db", "resource", businessDomain="hr")], connector="b"))

    fields = (await acme.entity("db", "fields"))["fields"]

    assert (fields["sensitivity"], fields["business_domain"]) == ("internal", "hr")


async def test_the_json_schema_is_published(acme):
    schema = (await acme.http.get("/api/v1/ingest/schema")).json()

    assert schema["required"] == ["schemaVersion", "syncId", "connectorId", "scannedAt", "nodes"]


async def test_a_record_keeps_the_status_that_is_a_nodes_default(acme):
    await acme.ingest(graph([node("t", "ticket") | {"status": "active"}, node("u", "ticket")]))

    said, silent = [(await acme.entity(key, "fields"))["fields"] for key in "tu"]

    assert (said["status"], silent.get("status")) == ("active", None)


async def test_a_property_beside_properties_is_read_or_reported(acme):
    stray = node("db", "resource") | {"sensitivity": "restricted", "colour": "red"}

    sync = await acme.ingest(graph([stray]))

    assert (await acme.entity("db", "fields"))["fields"]["sensitivity"] == "restricted"
    assert sync["readings"][0]["ignored"] == ["colour"]
