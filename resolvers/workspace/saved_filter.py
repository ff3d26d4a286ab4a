"""A saved filter and order, read back in the shape of the inputs that made them."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.store.conditions import Condition
from domain.store.lists import EntityFilter, FieldOrder
from resolvers.fields import resolver, stored


@strawberry.type(description="A `FieldCondition`, as it was saved.")
class SavedCondition:
    record: strawberry.Private[Condition]

    field: str = stored("Its canonical name.")
    equals: JSON | None = stored("This value.")
    one_of: list[JSON] | None = stored("Any of these values.")
    less_than: JSON | None = stored("Below or before this.")
    at_most: JSON | None = stored("This, or below or before it.")
    greater_than: JSON | None = stored("Above or after this.")
    at_least: JSON | None = stored("This, or above or after it.")
    contains: str | None = stored("This text, anywhere in it.")
    within_days: int | None = stored("From the day on which the view is run.")
    is_empty: bool | None = stored("Whether it has no value.")


@strawberry.type(description="An `EntityFilter`, as it was saved.")
class SavedFilter:
    record: strawberry.Private[EntityFilter]

    types: list[str] | None = stored("Any of these types, by their canonical names.")
    source_system: str | None = stored("From this system.")
    source_ids: list[str] | None = stored("With any of these ids at a source.")
    name_starts_with: str | None = stored("Ignoring case.")
    text: str | None = stored("With all of these words.")
    related_to: strawberry.ID | None = stored("Related to this entity.")
    mine: bool = stored("Only those of whoever runs the view.")
    include_removed: bool = stored("Also those that have been removed.")
    as_of: datetime | None = stored("As Spine knew them at this time.")

    @resolver("Tests of fields.")
    def where(self) -> list[SavedCondition]:
        return [SavedCondition(record=one) for one in self.record.where or ()]


@strawberry.type(description="A `FieldOrder`, as it was saved.")
class SavedOrder:
    record: strawberry.Private[FieldOrder]

    field: str = stored("Its canonical name.")
    descending: bool = stored("The greatest first.")
