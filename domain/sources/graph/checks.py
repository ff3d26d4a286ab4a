"""What a schema cannot say: that a graph's parts fit together."""

from collections.abc import Iterator

from domain.registry.catalogue import TYPES, find_type
from domain.registry.graph import ENDPOINTS
from domain.sources.graph.format import GraphDocument, GraphEdge, GraphNode, Reference
from domain.sources.scan import ScanMode

Problem = tuple[str, str]  # a place and a cause


def find_problems(graph: GraphDocument) -> Iterator[Problem]:
    yield from _scope_problems(graph)
    yield from _identity_problems(graph)
    types = {node.node_id: _canonical(node.node_type) for node in graph.nodes}
    for index, edge in enumerate(graph.edges):
        yield from ((f"edges[{index}]{at}", cause) for at, cause in _edge_problems(edge, types))
    for index, use in enumerate(graph.evidence):
        for field, node_id in (("actor", use.actor_node_id), ("resource", use.resource_node_id)):
            if node_id is not None and node_id not in types:
                yield f"evidence[{index}].{field}NodeId", f"no node has the id {node_id!r}"
    for index, period in enumerate(graph.coverage):
        if period.ends_at < period.starts_at:
            yield f"coverage[{index}]", "it ends before it starts"


def _identity_problems(graph: GraphDocument) -> Iterator[Problem]:
    by_node_id: dict[str, int] = {}
    by_entity: dict[tuple[str, ...], int] = {}
    for index, node in enumerate(graph.nodes):
        if by_node_id.setdefault(node.node_id, index) != index:
            yield f"nodes[{index}].nodeId", f"duplicate node {node.node_id!r}"
        if (first := by_entity.setdefault(_entity(node, node.node_type), index)) != index:
            yield f"nodes[{index}]", f"duplicate of nodes[{first}]: same sourceSystem and sourceId"
    for index, gone in enumerate(graph.tombstones):
        if gone.node_type and find_type(gone.node_type) is None:
            yield f"tombstones[{index}].nodeType", f"{gone.node_type!r} is not an entity type"
        elif (alive := by_entity.get(_entity(gone, gone.node_type))) is not None:
            yield f"tombstones[{index}]", f"nodes[{alive}] says that it exists"


def _entity(reference: Reference | GraphNode, type_name: str | None) -> tuple[str, ...]:
    """A record's id is its own within its type; a node's, within its source system."""
    known = find_type(type_name or "")
    within = known.name if known and not known.is_graph else ""
    return within, reference.source_system, reference.source_id


def _canonical(type_name: str) -> str:
    known = find_type(type_name)
    return known.name if known else type_name


def _scope_problems(graph: GraphDocument) -> Iterator[Problem]:
    scope, place = graph.scan_scope, "scanScope.scannedEntityTypes"
    if scope.mode is ScanMode.TARGETED and not scope.scanned_entity_types:
        yield place, "a targeted scan must name the types that it scanned"
    for name in scope.scanned_entity_types or ():
        if find_type(name) is None:
            yield place, f"{name!r} is not one of {', '.join(TYPES)}"


def _edge_problems(edge: GraphEdge, types: dict[str, str]) -> Iterator[Problem]:
    if (edge.target_node_id is None) == (edge.target_ref is None):
        yield "", "give either targetNodeId or targetRef"
    allowed = ENDPOINTS[edge.edge_type]
    for end, node_id, fitting in (
        ("source", edge.source_node_id, allowed.sources),
        ("target", edge.target_node_id, allowed.targets),
    ):
        if node_id is None:
            continue
        if node_id not in types:
            yield f".{end}NodeId", f"dangling edge: no node has the id {node_id!r}"
        elif types[node_id] not in fitting:
            wanted = f"the {end} of {edge.edge_type} must be of type {' or '.join(fitting)}"
            yield f".{end}NodeId", f"{wanted}, but {node_id!r} is of type {types[node_id]}"
