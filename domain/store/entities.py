"""Reading entities by their ids."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import any_, bindparam, select

from domain.store.entity import Entity
from domain.tenancy.visibility import EVERYTHING, Visibility
from models.base import AnySelect, valid
from models.bulk import among_given, select_given
from models.database import Transaction
from models.reads import Read, few
from models.spine import entities

ENTITY_COLUMNS = entities.c[Entity._fields]


def entity_from(row: Sequence[Any], visibility: Visibility) -> Entity:
    return Entity._make(row[: len(Entity._fields)]).seen_with(visibility)


def select_entities(visibility: Visibility, as_of: datetime | None) -> AnySelect:
    return select(*ENTITY_COLUMNS).where(valid(entities, as_of), visibility.of_entity(entities))


async def load_entities(
    tx: Transaction,
    visibility: Visibility,
    ids: Iterable[str],
    as_of: datetime | None = None,
    *,
    type_: str | None = None,
) -> dict[str, Entity]:
    """Removed and merged ones too."""
    rows = await select_given(tx, _by_id(visibility, as_of is None, type_), ids, as_of=as_of)
    return {row[0]: entity_from(row, visibility) for row in rows}


async def load_survivors(
    tx: Transaction, visibility: Visibility, ids: Iterable[str], as_of: datetime | None = None
) -> dict[str, Entity]:
    """What each id leads to: the entity itself, or the one that it was merged into."""
    found = await load_entities(tx, visibility, ids, as_of)
    merged = {key: one.merged_into for key, one in found.items() if one.merged_into}
    if not merged:
        return found
    survivors = await load_entities(tx, visibility, set(merged.values()), as_of)
    return found | {key: survivors[survivor] for key, survivor in merged.items()}


@lru_cache(512)
def _by_id(visibility: Visibility, is_current: bool, type_: str | None) -> AnySelect | Read:
    as_of = None if is_current else bindparam("as_of", type_=entities.c.valid_at.type)
    statement = select(*ENTITY_COLUMNS).where(valid(entities, as_of))
    if type_ is not None:
        statement = statement.where(entities.c.type == type_)
    if visibility is EVERYTHING:  # the pipeline's, which asks for thousands
        return statement.where(among_given(entities.c.id))
    is_wanted = entities.c.id == any_(few("given"))
    return Read(statement.where(is_wanted, visibility.of_entity(entities)))
