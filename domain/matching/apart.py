"""Pairs that a person has said are not duplicates."""

from collections.abc import Collection, Iterable

from sqlalchemy import select

from domain.matching.evidence import Pair, pair_of
from models.base import valid
from models.bulk import select_among, upsert_rows
from models.database import Transaction
from models.matching import kept_apart
from models.spine import entities


async def keep_apart(tx: Transaction, pairs: Iterable[tuple[str, str]]) -> None:
    """It takes effect when either entity is next regrouped."""
    rows = sorted({pair_of(*pair) for pair in pairs})
    await upsert_rows(tx, kept_apart, ("entity_id", "other_id"), rows, overwrite=())


async def pairs_kept_apart(tx: Transaction, entity_ids: Collection[str]) -> set[Pair]:
    """The pairs among these entities. Each entity also stands for those merged into it."""
    merged = select(entities.c.id, entities.c.merged_into).where(valid(entities))
    survivors = {one: one for one in entity_ids}
    for row in await select_among(tx, merged, entities.c.merged_into, entity_ids):
        survivors[row.id] = row.merged_into
    statement = select(kept_apart.c.entity_id, kept_apart.c.other_id)
    rows = await select_among(tx, statement, kept_apart.c.entity_id, survivors)
    return {(survivors[left], survivors[right]) for left, right in rows if right in survivors}
