"""Who says what of each field of an entity, and whose word stands."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select, true

from domain.registry.model import EntityType
from domain.store.assertions import Assertion
from domain.store.combining import Testimony, relabelled_amounts
from domain.store.merges import load_merged
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import Visibility
from models.bulk import select_among
from models.database import Transaction
from models.spine import entities


class Claim(NamedTuple):
    value: Any
    connector_id: str
    source_system: str
    source_id: str
    entity_id: str
    observed_at: datetime
    by_person: bool


class Truth(NamedTuple):
    field: str
    value: Any  # the source's, unless a person has changed the currency of an amount
    source: Claim
    rivals: list[Claim]  # those with another value, the strongest first


async def load_testimonies(
    tx: Transaction, _: Visibility, entity_ids: Collection[str], as_of: datetime | None = None
) -> dict[str, Testimony]:
    """For entities that the caller has been shown. Show their fields through `truths` alone."""
    said: dict[str, list[Assertion]] = {}
    await load_merged(tx, entity_ids, said, as_of)
    priority = (await load_tenant(tx)).settings.source_priority
    return {key: Testimony.about(key, said, priority) for key in entity_ids}


def truths(
    visibility: Visibility, entity_type: EntityType, testimony: Testimony
) -> Iterator[Truth]:
    """In the order of the type's fields. One that a person has emptied is there too."""
    winners = testimony.winners(entity_type)
    relabelled = relabelled_amounts(entity_type, winners)
    for name in entity_type.field:
        if name in winners and visibility.sees(entity_type.name, name):
            source = _claim(winners[name], name)
            others = (_claim(one, name) for one in reversed(testimony.voices))
            rivals = [one for one in others if one.value not in (None, source.value)]
            if rivals or source.value is not None:
                yield Truth(name, relabelled.get(name, source.value), source, rivals)


async def load_change_times(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str], as_of: datetime | None
) -> dict[str, dict[str, datetime]]:
    """For each entity, when each field last changed, if it has since the entity was made."""
    changed = func.jsonb_array_elements_text(entities.c.changed_fields).table_valued("value")
    statement = (
        select(entities.c.id, changed.c.value, func.max(entities.c.valid_at))
        .join_from(entities, changed, true())
        .where(entities.c.valid_at <= as_of if as_of else true(), visibility.of_entity(entities))
        .group_by(entities.c.id, changed.c.value)
    )
    times: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for entity_id, field, at in await select_among(tx, statement, entities.c.id, entity_ids):
        times[entity_id][field] = at
    return times


def _claim(one: Assertion, field: str) -> Claim:
    origin = (one.connector_id, one.source_system, one.source_id, one.entity_id)
    return Claim(one.fields.get(field), *origin, one.said_at(field), one.is_by_people)
