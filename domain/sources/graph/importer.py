"""Graphs in Spine's own format, from any system that has no importer."""

from dataclasses import fields
from typing import Any

import orjson
from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from domain.errors import UnreadableFile
from domain.registry.catalogue import find_type
from domain.registry.text import storable
from domain.sources.documents import read_documents
from domain.sources.graph.checks import find_problems
from domain.sources.graph.format import GraphDocument, GraphEdge, GraphNode, Reference
from domain.sources.importer import Accepted, Choices, Importer, Part, Payload
from domain.sources.scan import (
    Coverage,
    Edge,
    Execution,
    Node,
    Ref,
    Scan,
    ScanMode,
    Scope,
    Tombstone,
)
from domain.sources.secrets import without_secrets
from domain.sources.upload import Upload

_MOST_ERRORS = 20


def accept_graph(upload: Upload) -> Accepted:
    documents = read_documents(upload)
    if not documents or len(documents) > 1 or not isinstance(documents[0], dict):
        raise UnreadableFile(upload.name, "a graph is one JSON object")
    sizes = (documents[0].get(key) for key in ("nodes", "edges", "evidence", "tombstones"))
    upload.check_record_count(max(len(size) if isinstance(size, list) else 0 for size in sizes))
    try:
        graph = GraphDocument.model_validate(_with_strays_gathered(documents[0]))
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        raise UnreadableFile(upload.name, cause, place=place.lstrip(".")) from None
    for place, cause in find_problems(graph):
        raise UnreadableFile(upload.name, cause, place=place)

    items: list[GraphNode | GraphEdge] = [*graph.nodes, *graph.edges]
    for item in items:
        if item.properties:
            item.properties = without_secrets(item.properties)
    stored = graph.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    stored |= dict.fromkeys(graph.model_extra or ())  # their names only, to be reported
    part = Part(upload.name, orjson.dumps(stored, option=orjson.OPT_SORT_KEYS))
    return Accepted(
        part,
        graph.connector_id,
        graph.scan_scope.mode,
        graph.scanned_at,
        graph.sync_id,
        records=len(graph.nodes),
    )


def _with_strays_gathered(document: dict[str, Any]) -> dict[str, Any]:
    """A property written beside `properties` is read, or reported, as if it were in it."""
    gathered = dict(document)
    for key, kind in (("nodes", GraphNode), ("edges", GraphEdge)):
        known = {spelling for one in fields(kind) for spelling in (one.name, to_camel(one.name))}
        if isinstance(items := document.get(key), list):
            gathered[key] = [_gather_strays(item, known) for item in items]
    return gathered


def _gather_strays(item: Any, known: set[str]) -> Any:
    if not isinstance(item, dict) or item.keys() <= known:
        return item
    strays = {key: value for key, value in item.items() if key not in known}
    inside = item.get("properties", {})
    return item | {"properties": strays | inside} if isinstance(inside, dict) else item


def _accept(upload: Upload, choices: Choices) -> Accepted | None:
    first = (read_documents(upload) or [None])[0]
    is_graph = isinstance(first, dict) and "nodes" in first
    if is_graph and first.keys() & {"schemaVersion", "syncId", "connectorId"}:
        return accept_graph(upload)
    return None


def _read(payload: Payload) -> Scan:
    graph = GraphDocument.model_validate_json(payload.parts[0].content)
    refs = {node.node_id: _ref(node) for node in graph.nodes}
    return Scan(
        scope=_scope(graph, payload.mode),
        nodes=list(map(_node, graph.nodes)),
        edges=[_edge(edge, refs) for edge in graph.edges],
        tombstones=[Tombstone(_ref(one), one.node_type) for one in graph.tombstones],
        executions=[
            Execution(
                _ref(use),
                refs[use.actor_node_id],
                refs[use.resource_node_id] if use.resource_node_id else None,
                use.action,
                use.outcome,
                use.occurred_at,
            )
            for use in graph.evidence
        ],
        coverage=[
            Coverage(one.source_system, one.starts_at, one.ends_at) for one in graph.coverage
        ],
        errors=_errors(graph),
        warnings=[f"The key {name[:80]!r} was ignored." for name in graph.model_extra or ()],
    )


def _ref(reference: Reference | GraphNode) -> Ref:
    return Ref(reference.source_system, reference.source_id)


def _node(node: GraphNode) -> Node:
    own = {
        "name": node.display_name,
        "subtype": node.subtype,
        "created_at": node.created_at,
        "status": node.status,
    }
    properties = node.properties | {name: value for name, value in own.items() if value is not None}
    known = find_type(node.node_type)
    if known and known.is_graph:
        properties.setdefault("status", "active")
    return Node(node.node_type, _ref(node), properties)


def _edge(edge: GraphEdge, refs: dict[str, Ref]) -> Edge:
    target = _ref(edge.target_ref) if edge.target_ref else refs[edge.target_node_id or ""]
    return Edge(edge.edge_type, refs[edge.source_node_id], target, edge.properties)


def _scope(graph: GraphDocument, mode: ScanMode) -> Scope | None:
    if mode is ScanMode.INCREMENTAL:
        return None
    systems, names = graph.scan_scope.source_systems, graph.scan_scope.scanned_entity_types
    types = frozenset(known.name for known in map(find_type, names or ()) if known)
    return Scope(
        types=types if names or mode is ScanMode.TARGETED else None,
        source_systems=None if systems is None else frozenset(systems),
    )


def _errors(graph: GraphDocument) -> list[str]:
    in_scope = graph.scan_scope.errors
    if isinstance(in_scope, dict):
        in_scope = [in_scope] if any(in_scope.values()) else []
    cut_short = ["The scan was truncated."] if graph.truncated else []
    reported = (*cut_short, *graph.errors, *in_scope)[:_MOST_ERRORS]
    texts = (one if isinstance(one, str) else orjson.dumps(one).decode() for one in reported)
    return [storable(text[:500]) for text in texts]


GRAPH = Importer("graph", 1, "graphs in its own JSON format", _accept, _read)
