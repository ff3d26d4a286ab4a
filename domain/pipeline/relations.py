"""A scan's edges, tombstones and usage logs, with entity ids in place of the source's own."""

from collections.abc import Iterator
from functools import cache, partial
from uuid import UUID

from domain.ids import Prefix, derive_id, entity_id
from domain.pipeline.records.identifying import id_of
from domain.registry.business import ACCOUNT
from domain.registry.catalogue import find_type
from domain.registry.graph import EDGE_PROPERTIES, EdgeType
from domain.registry.values import parser_for
from domain.sources.scan import Edge, Scan
from domain.store.edges import EdgeKey, Properties
from domain.store.usage import Execution, Period

_PARSERS = {field.name: parser_for(field) for field in EDGE_PROPERTIES}


def edges_of(scan: Scan, tenant_id: UUID) -> dict[EdgeKey, Properties]:
    tenant = str(tenant_id)
    node_id = cache(partial(entity_id, tenant))  # most nodes are at the end of several edges
    edges: dict[EdgeKey, Properties] = {}
    for edge in scan.edges:
        if edge.type is EdgeType.HOLDS_DATA_OF:
            target_id = id_of(tenant, ACCOUNT, *edge.target)
        else:
            target_id = node_id(*edge.target)
        properties = edges.setdefault(EdgeKey(node_id(*edge.source), edge.type, target_id), {})
        if edge.properties:
            properties.update(_properties(edge, scan))
    return edges


def tombstones_of(scan: Scan, tenant_id: UUID) -> Iterator[str]:
    for ref, type_name in scan.tombstones:
        known = find_type(type_name or "")
        if known is None:
            yield entity_id(tenant_id, *ref)
        elif not known.is_personal:  # which could be anybody's
            yield id_of(str(tenant_id), known, *ref)


def executions_of(scan: Scan, tenant_id: UUID) -> Iterator[Execution]:
    tenant = str(tenant_id)
    for ref, actor, resource, action, outcome, occurred_at, target in scan.executions:
        yield Execution(
            derive_id(Prefix.EXECUTION, tenant, *ref),
            *ref,
            entity_id(tenant, *actor),
            resource and entity_id(tenant, *resource),
            action,
            outcome,
            occurred_at,
            target,
        )


def periods_of(scan: Scan, tenant_id: UUID) -> Iterator[Period]:
    for system, starts_at, ends_at, detailed, actor in scan.coverage:
        actor_id = entity_id(tenant_id, *actor) if actor else ""
        yield Period(system, starts_at, ends_at, detailed, actor_id)


def _properties(edge: Edge, scan: Scan) -> Properties:
    kept = {}
    for name, value in (edge.properties or {}).items():
        try:
            if parsed := _PARSERS[name](value):
                kept[name] = parsed
        except (KeyError, ValueError):
            scan.warnings.append(f"The property {name[:80]!r} of a {edge.type} edge was ignored.")
    return kept
