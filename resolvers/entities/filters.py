"""How callers narrow and order lists of entities."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from domain.store import lists
from domain.store.conditions import MOST_CONDITIONS, MOST_VALUES, MOST_WORDS, Condition
from domain.store.lists import EntityOrder
from resolvers.fields import expose, given, option

MINE = "Only those whose owner is the caller: by user id, or as the team member with that email."

expose(
    EntityOrder,
    "How to order entities.",
    NAME="By name, ignoring case.",
    NAME_DESC="By name, from the end.",
    UPDATED_AT="The least recently changed first.",
    UPDATED_AT_DESC="The most recently changed first.",
)


@strawberry.input(
    description="Tests of one field, all of which must hold. Text ignores case. An amount"
    ' with a currency, such as `"500 EUR"`, matches only that currency.'
)
class FieldCondition:
    field: str = given("Its canonical name, such as `close_date`.")
    equals: JSON | None = option("This value.")
    one_of: list[JSON] | None = option(f"Any of up to {MOST_VALUES} values.")
    less_than: JSON | None = option("Below or before this.")
    at_most: JSON | None = option("This, or below or before it.")
    greater_than: JSON | None = option("Above or after this.")
    at_least: JSON | None = option("This, or above or after it.")
    contains: str | None = option("This text, anywhere in it.")
    within_days: int | None = option("From today (UTC) to so many days on, or back if negative.")
    is_empty: bool | None = option("Whether it has no value. An empty field meets no other test.")


@strawberry.input(description="An order by one field. Entities in which it is empty come last.")
class FieldOrder:
    field: str = given("Its canonical name. Money sorts by amount, whatever the currency.")
    descending: bool = option("The greatest first.", False)


@strawberry.input(description="Narrows a list of entities.")
class EntityFilter:
    types: list[str] | None = option("Any of these types, or their aliases such as `company`.")
    source_system: str | None = option("From this system, or merged with a record that is.")
    source_ids: list[str] | None = option("With any of these ids at a source.")
    name_starts_with: str | None = option("Ignoring case.")
    text: str | None = option(
        f"Up to {MOST_WORDS} words, each of which is part of its name, its source id or a field of"
        " text, ignoring case. It needs one type."
    )
    related_to: strawberry.ID | None = option("Referring to, referred to by or next to this one.")
    mine: bool = option(f"{MINE} It needs one type.", False)
    where: list[FieldCondition] | None = option(f"Up to {MOST_CONDITIONS}. It needs one type.")
    include_removed: bool = option("Also those that have been removed.", False)
    as_of: datetime | None = option("As Spine knew them at this time, and not now.")

    def wanted(self) -> lists.EntityFilter:
        """With tuples for lists, so that it can be a key."""
        given: dict[str, Any] = dict(vars(self))
        given["where"] = [Condition(**vars(one)) for one in self.where or ()]
        given |= {name: tuple(one) for name, one in given.items() if isinstance(one, list)}
        return lists.EntityFilter(**given)
