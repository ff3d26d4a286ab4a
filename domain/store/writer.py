"""The one writer of entities, assertions, edges and links."""

from operator import itemgetter

from domain.store.assertions import Assertion
from domain.store.directory import natural_key
from domain.store.edges import EdgeKey
from domain.store.entity import Entity, lookup_key
from domain.store.links import relink
from domain.store.plan import Plan
from domain.store.versions import begin, expire
from models.database import Transaction
from models.spine import assertions, edges, entities

_OWN_COLUMNS = Entity._fields.index("valid_at")  # the rest come from the stamp


async def write(tx: Transaction, plan: Plan) -> set[str]:
    """Returns the entities that gained or lost a referrer, or whose referrer changed."""
    await _write_assertions(tx, plan)
    await _write_entities(tx, plan)
    await _write_edges(tx, plan)
    return await relink(tx, plan)


async def _write_assertions(tx: Transaction, plan: Plan) -> None:
    connector_id = plan.changes.connector_id
    replaced = ((entity_id, connector_id) for entity_id in plan.known)
    await expire(tx, plan.stamp, assertions, ("entity_id", "connector_id"), replaced)
    # In key order, which spares the indexes from jumping about.
    said = sorted(filter(None, plan.changes.assertions.values()), key=itemgetter(0))
    await begin(tx, plan.stamp, assertions, Assertion._fields, said)


async def _write_entities(tx: Transaction, plan: Plan) -> None:
    replaced = ((before.id,) for before, _ in plan.entities.values() if before)
    await expire(tx, plan.stamp, entities, ("id",), replaced)
    versions = (plan.entities[entity_id].after for entity_id in sorted(plan.entities))
    await begin(
        tx,
        plan.stamp,
        entities,
        (*Entity._fields[:_OWN_COLUMNS], "sort_name", "natural_key"),
        (
            (*one[:_OWN_COLUMNS], lookup_key(one.name), natural_key(plan.schema, one))
            for one in versions
        ),
    )


async def _write_edges(tx: Transaction, plan: Plan) -> None:
    connector_id, changed = plan.changes.connector_id, plan.changes.edges
    key = (*EdgeKey._fields, "connector_id")
    await expire(tx, plan.stamp, edges, key, ((*edge, connector_id) for edge in changed))
    begun = sorted((edge for edge, said in changed.items() if said is not None), key=itemgetter(0))
    rows = ((*edge, connector_id, changed[edge]) for edge in begun)
    await begin(tx, plan.stamp, edges, (*key, "properties"), rows)
