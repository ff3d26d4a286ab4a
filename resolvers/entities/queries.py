"""Entities, one at a time and as lists."""

from functools import partial
from typing import Annotated

import strawberry

from domain.paging import kept
from domain.store import exporting, lists
from domain.store.lists import EntityOrder
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.filters import EntityFilter, FieldOrder
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object, find_entity
from resolvers.fields import FILTER, ORDER, AsOf, Id, about, resolver, stored

ByField = Annotated[FieldOrder | None, about("In place of `orderBy`, for a list of one type.")]


@strawberry.type(description="Part of a CSV file. Join the parts as they are, and save as UTF-8.")
class CsvPart:
    record: strawberry.Private[exporting.CsvPart]

    csv: str = stored(f"Up to {exporting.ROWS_AT_ONCE:,} rows. The first part has the header.")
    fields: list[str] = stored("Its columns. Pass them on as `fields`, so that later parts match.")
    next_cursor: str | None = stored("Pass it as `after` for the next part. Null after the last.")


def _order(order: EntityOrder, by_field: FieldOrder | None) -> EntityOrder | lists.FieldOrder:
    return lists.FieldOrder(**vars(by_field)) if by_field else order


@strawberry.type
class EntityQueries:
    @resolver("One entity, even if it has been removed. A merged record's id gives its survivor.")
    async def entity(self, info: Info, id: Id, as_of: AsOf = None) -> Entity | None:
        return await find_entity(info, id, as_of)

    @resolver("Entities of every type.")
    async def entities(
        self,
        info: Info,
        filter: Annotated[EntityFilter | None, FILTER] = None,
        order_by: Annotated[EntityOrder, ORDER] = EntityOrder.NAME,
        order_by_field: ByField = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Entity]:
        wanted = (filter or EntityFilter()).wanted()
        asked = info.context.visibility, wanted, _order(order_by, order_by_field)
        # A condition may be about today, so its statement cannot be kept.
        listing = lists.list_entities(*asked) if wanted.where else kept(lists.list_entities, *asked)
        wrap = partial(entity_object, as_of=wanted.as_of)
        return await Connection.of(info, listing, wrap, first, after)

    @resolver("The list that `entities` gives, as CSV.")
    async def entities_csv(
        self,
        info: Info,
        filter: Annotated[EntityFilter | None, FILTER] = None,
        order_by: Annotated[EntityOrder, ORDER] = EntityOrder.NAME,
        order_by_field: ByField = None,
        fields: Annotated[list[str] | None, about("The columns. Otherwise every field.")] = None,
        after: After = None,
    ) -> CsvPart:
        asked = (
            (filter or EntityFilter()).wanted(),
            _order(order_by, order_by_field),
            fields,
            after,
        )
        async with info.context.transaction() as tx:
            return CsvPart(record=await exporting.export_csv(tx, info.context.visibility, *asked))
