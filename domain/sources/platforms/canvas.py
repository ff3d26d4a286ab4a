"""The nodes and edges of one source, as they are being drawn."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from domain.errors import TooLarge
from domain.registry.graph import GRAPH_TYPE_NAMES, EdgeType
from domain.sources.platforms.owners import Owner, primary_among
from domain.sources.scan import Edge, Node, Ref, Scan, Scope


class Canvas:
    """If a node or an edge is drawn twice, the first stands."""

    most_edges: float = math.inf  # grants multiply, so a small file can describe a huge graph

    def __init__(self, source: str) -> None:
        self.source = source
        self.nodes: dict[Ref, Node] = {}
        self.warnings: set[str] = set()
        self._edges: dict[tuple[EdgeType, Ref, Ref], Mapping[str, Any] | None] = {}

    def node(self, type: str, ref: Ref, *, placeholder: bool = False, **properties: Any) -> Ref:
        if ref not in self.nodes:
            self.nodes[ref] = Node(type, ref, _filled(properties), placeholder)
        return ref

    def stored_node(
        self, type: str, ref: Ref, document: Mapping[str, Any], **properties: Any
    ) -> Ref:
        """A node that carries its object to the next import. It replaces any placeholder."""
        self.nodes[ref] = Node(type, ref, _filled(properties), document=document)
        return ref

    def edge(self, type: EdgeType, source: Ref, target: Ref, **properties: Any) -> None:
        self._edges.setdefault((type, source, target), properties or None)
        if len(self._edges) > self.most_edges:
            raise TooLarge(f"{self.source}: over the limit of {self.most_edges:,} edges")

    def owned_by(self, owned: Ref, owners: list[Owner]) -> None:
        primary = primary_among(owners)
        for owner in owners:
            ref = Ref(self.source, owner.source_id)
            self.node("owner", ref, name=owner.name, kind=owner.kind, email=owner.email)
            stated = {"primary": owner is primary, "from": owner.origin}
            self.edge(EdgeType.OWNED_BY, owned, ref, **stated)

    def scan(self) -> Scan:
        return Scan(
            Scope(types=GRAPH_TYPE_NAMES),
            nodes=[self.nodes[ref] for ref in sorted(self.nodes)],
            edges=[Edge(*ends, self._edges[ends]) for ends in sorted(self._edges)],
            warnings=sorted(self.warnings),
        )


def _filled(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"status": "active"} | {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in properties.items()
        if value not in (None, "", [], {})
    }
