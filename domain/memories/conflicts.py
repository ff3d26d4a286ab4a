"""The shared memories that contradict their records, for `memory_conflict`."""

from domain.memories.memories import memory_from, select_memories
from domain.signals.facts import ConflictFacts
from domain.store.entities import load_survivors
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import EVERYTHING
from models.database import Transaction
from models.memories import memories

_CLAIMING = select_memories(EVERYTHING, None).where(
    memories.c.shared, memories.c.claim.is_not(None)
)


async def load_conflicts(tx: Transaction) -> list[ConflictFacts]:
    """All of them: each took a person's approval, so they are few."""
    claiming = list(map(memory_from, await tx.all(_CLAIMING)))
    if not claiming:
        return []
    types = (await load_tenant(tx)).schema.types
    entities = await load_survivors(tx, EVERYTHING, {str(one.entity_id) for one in claiming})
    return [
        ConflictFacts(one.id, entity, claim.field, claim.value, one.confidence, one.reveals)
        for one in claiming
        if (claim := one.claim) and (entity := entities.get(str(one.entity_id)))
        if claim.contradicts(types[entity.type], entity)
    ]
