"""What lies around entities. Each list is for `EACH_PARENT`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import any_, cast, func, select, true, union_all

from domain.paging import EACH_PARENT, PARENTS, Listing, Ordering
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, EntityOrder, list_entities, neighbours_of
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, Moment, valid
from models.bulk import among_few
from models.database import Transaction
from models.spine import entities, links

CONTEXT_TYPES = ("note", "task", "calendar_event", "activity", "engagement")
_PARTS = ("contact", "opportunity", "ticket")  # whose context is also their account's


def list_related(
    visibility: Visibility, types: Sequence[str] | None, order: EntityOrder, as_of: datetime | None
) -> Listing[Entity]:
    listing = list_entities(visibility, EntityFilter(types=types, as_of=as_of), order)
    return listing.where(among_few(entities.c.id, neighbours_of(visibility, EACH_PARENT, as_of)))


def list_named(visibility: Visibility, as_of: datetime | None) -> Listing[Entity]:
    """Here a parent is a set of ids, with spaces between them."""
    is_named = entities.c.id == any_(func.string_to_array(EACH_PARENT, " "))
    return list_entities(visibility, EntityFilter(as_of=as_of)).where(is_named)


async def count_related(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str], as_of: datetime | None
) -> dict[str, dict[str, int]]:
    """For each entity, by type."""
    related = list_related(visibility, None, EntityOrder.NAME, as_of).statement
    counts = related.with_only_columns(entities.c.type, func.count()).group_by("type").lateral()
    statement = select(EACH_PARENT, counts).select_from(PARENTS.join(counts, true()))
    found: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for entity_id, type_, count in await tx.all(statement, parent_ids=list(entity_ids)):
        found[entity_id][type_] = count
    return found


def parts_of(visibility: Visibility, as_of: datetime | None) -> AnySelect:
    """The ids of its contacts, deals and tickets."""
    part, near = entities.alias("part"), links.alias("near")
    return (
        select(part.c.id)
        .join_from(near, part, (part.c.id == near.c.entity_id) & valid(part, as_of))
        .where(valid(near, as_of), visibility.of_field(near.c.field))
        .where(near.c.target_id == EACH_PARENT)
        .where(part.c.type.in_(_PARTS), visibility.of_type(part.c.type))
    )


def list_context(visibility: Visibility, as_of: datetime | None) -> Listing[Entity]:
    """What has been said and done about it, the latest first."""
    part, near, far = entities.alias("part"), links.alias("near"), links.alias("far")
    direct = select(near.c.entity_id).where(
        valid(near, as_of), visibility.of_field(near.c.field), near.c.target_id == EACH_PARENT
    )
    through_parts = (
        direct.with_only_columns(far.c.entity_id)
        .join_from(near, part, (part.c.id == near.c.entity_id) & valid(part, as_of))
        .join(far, (far.c.target_id == part.c.id) & valid(far, as_of))
        .where(part.c.type.in_(_PARTS), visibility.of_type(part.c.type))
        .where(visibility.of_field(far.c.field))
    )
    listing = list_entities(visibility, EntityFilter(types=CONTEXT_TYPES, as_of=as_of))
    stated = (
        cast(entities.c.fields[name].astext, Moment)
        for name in ("occurred_at", "starts_at", "created_at")
        if all(f"{type_}.{name}" not in visibility.hidden for type_ in CONTEXT_TYPES)
    )
    happened_at = func.coalesce(*stated, entities.c.created_at, type_=Moment).label("happened_at")
    return Listing(
        listing.statement.where(among_few(entities.c.id, union_all(direct, through_parts))),
        Ordering((happened_at, entities.c.id), descending=True),
        listing.build,
    )
