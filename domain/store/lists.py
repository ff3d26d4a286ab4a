"""Lists of entities: filtered and ordered. A merged record is listed as its survivor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, CompoundSelect, func, literal, select, union, union_all

from domain.errors import Invalid
from domain.paging import Listing, Ordering
from domain.registry.model import EntityType
from domain.store.conditions import (
    MOST_CONDITIONS,
    Condition,
    caseless,
    comparable_field,
    has_words,
    meets,
    value_of,
)
from domain.store.entities import entity_from, select_entities
from domain.store.entity import Entity, lookup_key
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, valid
from models.bulk import among, among_few
from models.spine import edges, entities, links


class EntityOrder(StrEnum):
    NAME = "name"
    NAME_DESC = "name_desc"
    UPDATED_AT = "updated_at"
    UPDATED_AT_DESC = "updated_at_desc"


class FieldOrder(NamedTuple):
    field: str
    descending: bool = False


_ORDERINGS = {
    EntityOrder.NAME: Ordering((entities.c.sort_name, entities.c.id)),
    EntityOrder.NAME_DESC: Ordering((entities.c.sort_name, entities.c.id), descending=True),
    EntityOrder.UPDATED_AT: Ordering((entities.c.valid_at, entities.c.id)),
    EntityOrder.UPDATED_AT_DESC: Ordering((entities.c.valid_at, entities.c.id), descending=True),
}


@dataclass(frozen=True)
class EntityFilter:
    types: Sequence[str] | None = None
    source_system: str | None = None
    source_ids: Sequence[str] | None = None
    name_starts_with: str | None = None
    text: str | None = None
    related_to: str | None = None
    mine: bool = False
    where: Sequence[Condition] | None = None
    include_removed: bool = False
    as_of: datetime | None = None


def list_entities(
    visibility: Visibility, wanted: EntityFilter, order: EntityOrder | FieldOrder = EntityOrder.NAME
) -> Listing[Entity]:
    statement = select_entities(visibility, wanted.as_of).where(
        entities.c.merged_into.is_(None), *_tests(visibility, wanted)
    )
    build = partial(entity_from, visibility=visibility)
    if isinstance(order, EntityOrder):
        return Listing(statement, _ORDERINGS[order], build)
    entity_type = _only_type(visibility, wanted)
    value = value_of(entity_type, comparable_field(visibility, entity_type, order.field))
    empty = Listing(statement.where(value.is_(None)), _ORDERINGS[EntityOrder.NAME], build)
    ordering = Ordering((value, entities.c.id), order.descending)
    return Listing(statement.where(value.is_not(None)), ordering, build, then=empty)


def neighbours_of(
    visibility: Visibility, entity_id: ColumnElement[str], as_of: datetime | None
) -> CompoundSelect[Any]:
    """The ids that it refers to, is referred to by, or shares an edge with."""
    link = valid(links, as_of) & visibility.of_field(links.c.field)
    edge = valid(edges, as_of)
    return union(
        select(links.c.target_id).where(link, links.c.entity_id == entity_id),
        select(links.c.entity_id).where(link, links.c.target_id == entity_id),
        select(edges.c.target_id).where(edge, edges.c.source_id == entity_id),
        select(edges.c.source_id).where(edge, edges.c.target_id == entity_id),
    )


def _tests(visibility: Visibility, wanted: EntityFilter) -> Iterator[ColumnElement[bool]]:
    if wanted.types is not None:
        names = [visibility.schema.require(name, "types").name for name in wanted.types]
        yield entities.c.type.in_(names)
    if wanted.source_system is not None or wanted.source_ids is not None:
        yield _from_source(wanted)
    if wanted.name_starts_with is not None:
        # A range, because row-level security keeps LIKE from using the index.
        name, start = entities.c.sort_name, wanted.name_starts_with.casefold()
        yield (name >= start) & (name < start + "\U0010ffff")
    if wanted.text is not None:
        yield has_words(visibility, _only_type(visibility, wanted), wanted.text)
    if wanted.related_to is not None:
        named = entities.alias("named")
        survivor = select(func.coalesce(named.c.merged_into, named.c.id)).where(
            valid(named, wanted.as_of), named.c.id == wanted.related_to, visibility.of_entity(named)
        )
        yield among_few(
            entities.c.id, neighbours_of(visibility, survivor.scalar_subquery(), wanted.as_of)
        )
    if wanted.mine:
        entity_type = _only_type(visibility, wanted)
        owner = value_of(entity_type, comparable_field(visibility, entity_type, "owner"))
        yield owner.in_(_names_of_caller(visibility))
    if len(wanted.where or ()) > MOST_CONDITIONS:
        raise Invalid(f"where has at most {MOST_CONDITIONS} conditions", field="where")
    for condition in wanted.where or ():
        now = wanted.as_of or datetime.now(UTC)
        yield meets(visibility, _only_type(visibility, wanted), condition, now)
    if not wanted.include_removed:
        yield entities.c.removed_at.is_(None)


def _from_source(wanted: EntityFilter) -> ColumnElement[bool]:
    """Itself, or any record that was merged into it."""
    record = entities.alias("record")
    leads_to = select(func.coalesce(record.c.merged_into, record.c.id)).where(
        valid(record, wanted.as_of)
    )
    if wanted.source_system is not None:
        leads_to = leads_to.where(record.c.source_system == wanted.source_system)
    if wanted.source_ids is not None:
        return among_few(
            entities.c.id, leads_to.where(among(record.c.source_id, wanted.source_ids))
        )
    merged = leads_to.where(record.c.merged_into.is_not(None))
    return (entities.c.source_system == wanted.source_system) | entities.c.id.in_(merged)


def _names_of_caller(visibility: Visibility) -> CompoundSelect[Any]:
    """Their email address or else user id, and the name and id of the team member who has it."""
    user_id, person = visibility.email or visibility.user_id or "", entities.alias("person")

    def of_person(column: ColumnElement[str]) -> AnySelect:
        return select(caseless(column)).where(
            valid(person),
            person.c.type == "team_member",
            person.c.natural_key == lookup_key(user_id),
            person.c.removed_at.is_(None),
        )

    own = select(caseless(literal(user_id)))
    return union_all(own, of_person(person.c.name), of_person(person.c.source_id))


def _only_type(visibility: Visibility, wanted: EntityFilter) -> EntityType:
    named = {visibility.schema.require(name, "types") for name in wanted.types or ()}
    if len(named) != 1:
        raise Invalid("to filter or sort by a field, name just one type", field="types")
    return named.pop()
