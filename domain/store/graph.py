"""A part of the access graph, in memory: as it is, as it was, or as a plan would leave it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cache
from operator import itemgetter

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

_Followed = list[tuple[Entity, Properties]]

# Accounts are no part of authority, and a pack must tell nothing of them. Owners are loaded apart,
# with their history, but a change to one concerns what it owns.
_LEFT_OUT = {
    "source_id": (EdgeType.HOLDS_DATA_OF, EdgeType.OWNED_BY),
    "target_id": (EdgeType.HOLDS_DATA_OF,),
}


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
        self._followed: dict[tuple[str, str], _Followed] = {}

    def node(self, entity_id: str) -> Entity | None:
        """A loaded entity, unless it is removed."""
        entity = self.known.get(entity_id)
        return entity if entity and entity.removed_at is None else None

    def follow(self, source: Entity, edge_type: EdgeType) -> _Followed:
        """An edge counts only once its target exists, with a type that the edge allows."""
        key = source.id, edge_type
        if key not in self._outgoing:
            return []
        if key not in self._followed:
            allowed = ENDPOINTS[edge_type].targets
            self._followed[key] = [
                (target, properties)
                for target_id, properties in sorted(self._outgoing[key].items())
                if (target := self.node(target_id)) and target.type in allowed
            ]
        return self._followed[key]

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
        """Load entities, and all that their edges lead to, but for owners."""
        frontier = set(entity_ids) - self._loaded
        while frontier:
            self._loaded |= frontier
            await self.load_nodes(frontier)
            found = await self._edges("source_id", frontier)
            for (source_id, type_, target_id), properties in found.items():
                self._outgoing[source_id, type_][target_id] = properties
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
        """Of several connectors that assert an edge, the first by name gives its properties."""
        statement = _edges_by(end, is_current=self._as_of is None)
        rows = await select_given(self._tx, statement, ids, as_of=self._as_of)
        said = [
            (connector_id, EdgeKey(source_id, type_, target_id), properties)
            for source_id, type_, target_id, connector_id, properties in rows
        ]
        if self._plan:
            planner, planned = self._plan.changes.connector_id, self._plan.changes.edges
            at, left_out = EdgeKey._fields.index(end), _LEFT_OUT[end]
            said = [one for one in said if one[0] != planner or one[1] not in planned]
            said += (
                (planner, edge, written)
                for edge, written in planned.items()
                if edge[at] in ids and written is not None and edge.type not in left_out
            )
        said.sort(key=itemgetter(0), reverse=True)
        return {edge: properties for _, edge, properties in said}


@cache
def _edges_by(end: str, *, is_current: bool) -> AnySelect:
    return (
        select(*EDGE_KEY, edges.c.connector_id, edges.c.properties)
        .where(valid(edges, None if is_current else bindparam("as_of")), among_given(edges.c[end]))
        .where(*(edges.c.type != type_ for type_ in _LEFT_OUT[end]))
    )
