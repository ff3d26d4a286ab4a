"""An access graph of 100,000 nodes and 300,000 edges, from its upload to its signed packs."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from uuid import uuid4

from app.cli.client import Json
from benchmarks.bench import Bench, at_most, report_growth, report_repeats
from benchmarks.floor import EDGE, ENTITY, floor_seconds
from domain.ids import entity_id

SERVICES = 5_000  # each of 20 nodes and 60 edges, which give 10 paths and 10 findings
MOST_FLOORS, MOST_GB = 12, 1.5
SYSTEM = "platform"
_COUNTS = {
    "workload": 2,
    "identity": 2,
    "role": 4,
    "permission": 5,
    "resource": 5,
    "connection": 1,
    "owner": 1,
}


def run(bench: Bench) -> None:
    with bench.tenant("tenth") as client:
        tenth = bench.run_import(client, scan(SERVICES // 10))
    floor = _floor(bench)
    with bench.tenant("graph") as client:
        first = bench.run_import(client, scan(SERVICES))
        unchanged = bench.run_import(client, scan(SERVICES))
        changed = bench.run_import(client, scan(SERVICES, one_changed_in=100))

    counted, gigabytes = first.sync["metrics"], bench.worker_peak_bytes() / 1e9
    print(
        f"A graph of {counted['entitiesCreated']:,} nodes and {counted['edgesWritten']:,} edges: "
        f"{counted['authorityPathsCreated']:,} paths, {counted['findingsOpened']:,} findings, "
        f"{counted['evidencePacksSealed']:,} packs"
    )
    print(f"  the floor {floor:.1f} s; from upload to published {first.seconds:.1f} s")
    print(f"  times the floor: {at_most(first.seconds / floor, MOST_FLOORS)}")
    print(f"  the worker's peak, in GB: {at_most(gigabytes, MOST_GB)}")
    report_repeats(first, unchanged, changed)
    report_growth(tenth, first)


def scan(services: int, one_changed_in: int | None = None) -> dict[str, str]:
    """A changed service has a new name for each node, and rights that change its findings."""
    changed = range(0, services, one_changed_in) if one_changed_in else ()
    document = {
        "schemaVersion": 1,
        "connectorId": SYSTEM,
        "syncId": str(uuid4()),
        "scannedAt": datetime.now(UTC).isoformat(),
        "nodes": [node for one in range(services) for node in _nodes(one, one in changed)],
        "edges": [edge for one in range(services) for edge in _edges(one, services)],
    }
    return {"graph.json": json.dumps(document)}


def _nodes(service: int, is_changed: bool = False) -> Iterator[Json]:
    for type_, count in _COUNTS.items():
        for number in range(count):
            properties = {
                "permission": {"actions": ["read", "write"] if is_changed else ["read"]},
                "resource": {"sensitivity": "restricted" if number else "internal"},
                "connection": {"host": f"service-{service}.internal", "egress": "internal"},
                "owner": {"kind": "person"},
            }
            yield {
                "nodeId": (name := _name(service, type_, number)),
                "nodeType": type_,
                "sourceSystem": SYSTEM,
                "sourceId": name,
                "displayName": f"{'New ' * is_changed}{type_} {number} of service {service}",
                "properties": properties.get(type_, {}),
            }


def _edges(service: int, services: int) -> Iterator[Json]:
    def edge(
        type_: str, source: tuple[str, int], target: tuple[str, int], of: int = service
    ) -> Json:
        ends = {"sourceNodeId": _name(service, *source), "targetNodeId": _name(of, *target)}
        return {"edgeType": type_, **ends}

    for one in range(2):
        yield edge("RUNS_AS", ("workload", one), ("identity", one))
        yield edge("INVOKES", ("workload", one), ("connection", 0))
    for type_, source, target, each in (
        ("HAS_ROLE", "identity", "role", 3),
        ("GRANTS", "role", "permission", 3),
        ("APPLIES_TO", "permission", "resource", 2),
    ):
        for one in range(_COUNTS[source]):
            for other in range(one, one + each):
                yield edge(type_, (source, one), (target, other))
    for type_ in ("workload", "identity", "role", "resource", "connection"):
        for one in range(_COUNTS[type_]):
            yield edge("OWNED_BY", (type_, one), ("owner", 0)) | {"properties": {"primary": True}}
            yield edge("OWNED_BY", (type_, one), ("owner", 0), of=(service + 1) % services)


def _name(service: int, type_: str, number: int) -> str:
    return f"service-{service}/{type_}-{number % _COUNTS[type_]}"


def _floor(bench: Bench) -> float:
    def id_of(name: str) -> str:
        return entity_id("floor", SYSTEM, name)

    nodes = [
        (id_of(name), one["nodeType"], SYSTEM, name, one["displayName"], fields)
        for service in range(SERVICES)
        for one in _nodes(service)
        for name, fields in [(one["sourceId"], json.dumps(one["properties"]))]
    ]
    edges = [
        (id_of(one["sourceNodeId"]), one["edgeType"], id_of(one["targetNodeId"]), fields)
        for service in range(SERVICES)
        for one in _edges(service, SERVICES)
        for fields in [json.dumps(one.get("properties", {}))]
    ]
    return floor_seconds(bench, ENTITY, nodes) + floor_seconds(bench, EDGE, edges)
