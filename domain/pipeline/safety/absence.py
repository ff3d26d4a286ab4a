"""What a scan's silence means. A connector can take back only what it said, within its scope."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from domain.pipeline.records.batch import Reason
from domain.pipeline.resolution import Resolution
from domain.pipeline.safety.history import Newer
from domain.registry.graph import ENDPOINTS, EdgeType
from domain.registry.schema import Schema
from domain.sources.scan import Scan, Scope
from domain.store.assertions import Assertion, Summary, load_summaries
from domain.store.edges import EdgeKey, Properties, load_edges_of
from domain.store.plan import Changes
from models.database import Transaction


@dataclass(frozen=True)
class Holdings:
    """All that a connector asserted before this scan."""

    connector_id: str
    entities: Mapping[str, Summary]
    edges: Mapping[EdgeKey, Properties]

    @classmethod
    async def load(cls, tx: Transaction, connector_id: str) -> "Holdings":
        entities = await load_summaries(tx, connector_id)
        return cls(connector_id, entities, await load_edges_of(tx, connector_id))

    def within(self, scope: Scope) -> "Holdings":
        entities = {
            key: one for key, one in self.entities.items() if scope.has(one.type, one.source_system)
        }
        edges = {
            key: one
            for key, one in self.edges.items()
            if (key.source_id in entities and key.target_id in entities)
            or self._has_edge(scope, key)
        }
        return Holdings(self.connector_id, entities, edges)

    def count_types(self, entity_ids: Collection[str]) -> Counter[str]:
        """Placeholders count in no ratio."""
        found = map(self.entities.__getitem__, entity_ids)
        return Counter(one.type for one in found if not one.placeholder)

    def _has_edge(self, scope: Scope, edge: EdgeKey) -> bool:
        """A scan that did not look at both ends could not have reported it."""
        allowed = ENDPOINTS[EdgeType(edge.type)]
        source, target = self.entities.get(edge.source_id), self.entities.get(edge.target_id)
        if source is None and scope.source_systems is not None:
            return False
        return all(
            scope.has(end.type, end.source_system)
            if end
            else scope.types is None or scope.types.issuperset(types)
            for end, types in ((source, allowed.sources), (target, allowed.targets))
        )


def trusted_scope(
    schema: Schema, scan: Scan, resolution: Resolution, holdings: Holdings
) -> Scope | None:
    """Where absence counts: nowhere after an error, nor among rows that cannot be told apart."""
    if scan.scope is None or scan.errors:
        return None
    doubtful = {
        batch.entity_type.name
        for batch, record, _, reason, _ in resolution.rejections
        if reason is Reason.MALFORMED_ROW and record.entity_id not in holdings.entities
    }
    scan.warnings += (
        f"No {name} was removed, because a malformed row may stand for one that seems absent."
        for name in sorted(doubtful)
    )
    # Members share a connector, and one's file says nothing of another's records.
    personal = {name for name, known in schema.types.items() if known.is_personal}
    types = frozenset(schema.types) if scan.scope.types is None else scan.scope.types
    return Scope(types - doubtful - personal, scan.scope.source_systems)


def find_absent(in_scope: Holdings, resolution: Resolution, edges: Collection[EdgeKey]) -> Changes:
    assertions: dict[str, Assertion | None] = {
        key: resolution.demoted.get(key)
        for key in in_scope.entities
        if key not in resolution.seen or key in resolution.demoted
    }
    lost = (key for key in in_scope.edges if key not in edges)
    return Changes(in_scope.connector_id, assertions, dict.fromkeys(lost))


def unless_known_later(removals: Changes, holdings: Holdings, newer: Newer) -> Changes:
    """What a later scan has spoken of is not this one's to remove."""
    known = holdings.entities
    assertions = {
        key: demoted
        for key, demoted in removals.assertions.items()
        if not newer.knows_entity(key, (known[key].type, known[key].source_system))
    }
    edges = dict.fromkeys(edge for edge in removals.edges if not newer.reported(edge))
    return Changes(removals.connector_id, assertions, edges)
