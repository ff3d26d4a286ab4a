"""A part of the access graph, in memory: as it is, as it was, or as a plan would leave it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cache

from sqlalchemy import bindparam, select

from domain.registry.graph import ENDPOINTS, EdgeType
from domain.store.edges import EDGE_KEY, EdgeKey, Properties
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.plan import Plan
from domain.tenancy.visibility import EVERYTHING
from models.base import AnySelect, valid
from models.bulk import among_given, select_given
from models.database import Transaction
from models.spine import edges


class Graph:
    """Loads a level at a time, so its statements grow with depth and not with size."""

    def __init__(
        self, tx: Transaction, *, as_of: datetime | None = None, plan: Plan | None = None
    ) -> None:
        self._tx = tx
        self._as_of = as_of
        self._plan = plan
        self._loaded: set[str] = set()
        self.known: dict[str, Entity] = {}  # removed ones too
        self._outgoing: defaultdict[tuple[str, str], dict[str, Properties]] = defaultdict(dict)

    def node(self, entity_id: str) -> Entity | None:
        """A loaded entity, unless it is removed."""
        entity = self.known.get(entity_id)
        return entity if entity and entity.removed_at is None else None

    def follow(self, source: Entity, *types: EdgeType) -> Iterator[tuple[Entity, Properties]]:
        """An edge counts only once its target exists, with a type that the edge allows."""
        for edge_type in types:
            for target_id, properties in sorted(self.targets(source, edge_type).items()):
                target = self.node(target_id)
                if target and target.type in ENDPOINTS[edge_type].targets:
                    yield target, properties

    def targets(self, source: Entity, edge_type: EdgeType) -> dict[str, Properties]:
        return self._outgoing.get((source.id, edge_type), {})

    async def load_nodes(self, entity_ids: Iterable[str]) -> None:
        """Load entities, without their edges."""
        missing = {key for key in entity_ids if key not in self.known}
        if self._plan:
            planned = self._plan.entities
            self.known |= {key: planned[key].after for key in missing if key in planned}
        stored = (key for key in missing if key not in self.known)
        self.known |= await load_entities(self._tx, EVERYTHING, stored, self._as_of)

    async def load(self, entity_ids: Iterable[str]) -> None:
        """Load entities, and all that their edges lead to."""
        frontier = set(entity_ids) - self._loaded
        while frontier:
            self._loaded |= frontier
            await self.load_nodes(frontier)
            found = await self._edges("source_id", frontier)
            for edge, properties in found.items():
                self._outgoing[edge.source_id, edge.type][edge.target_id] = properties
            frontier = {edge.target_id for edge in found} - self._loaded

    async def incoming(self, entity_ids: Collection[str]) -> Collection[EdgeKey]:
        return await self._edges("target_id", entity_ids)

    async def ancestors(self, entity_ids: Iterable[str]) -> set[str]:
        """These entities, and every one from which edges lead to them."""
        reached = set(entity_ids)
        frontier = set(reached)
        while frontier:
            frontier = {edge.source_id for edge in await self.incoming(frontier)} - reached
            reached |= frontier
        return reached

    async def _edges(self, end: str, ids: Collection[str]) -> dict[EdgeKey, Properties]:
        statement = _edges_by(end, is_current=self._as_of is None)
        planned = self._plan.changes.edges if self._plan else {}
        planner = self._plan.changes.connector_id if self._plan else None
        said: defaultdict[EdgeKey, dict[str, Properties]] = defaultdict(dict)
        for *key, connector_id, properties in await select_given(
            self._tx, statement, ids, as_of=self._as_of
        ):
            edge = EdgeKey._make(key)
            if connector_id != planner or edge not in planned:
                said[edge][connector_id] = properties
        for edge, written in planned.items():
            is_access = written is not None and edge.type != EdgeType.HOLDS_DATA_OF
            if is_access and planner and getattr(edge, end) in ids:
                said[edge][planner] = written or {}
        return {edge: by_connector[min(by_connector)] for edge, by_connector in said.items()}


@cache
def _edges_by(end: str, *, is_current: bool) -> AnySelect:
    return (
        select(*EDGE_KEY, edges.c.connector_id, edges.c.properties)
        .where(valid(edges, None if is_current else bindparam("as_of")), among_given(edges.c[end]))
        # Accounts are no part of authority, and a pack must tell nothing of them.
        .where(edges.c.type != EdgeType.HOLDS_DATA_OF)
        .order_by(edges.c.connector_id)
    )
