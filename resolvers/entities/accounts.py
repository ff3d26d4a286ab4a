"""The account manager's list, with a typed filter on the fields that have an index."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import strawberry

from domain.errors import Invalid
from domain.store.conditions import Condition
from domain.store.lists import EntityFilter, EntityOrder, FieldOrder, list_entities
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.business import Account
from resolvers.entities.filters import MINE
from resolvers.fields import FILTER, ORDER, AsOf, expose, option, resolver

_MOST_DIGITS = 100


class AccountOrder(StrEnum):
    NAME = "name"
    ARR = "arr"
    ARR_DESC = "-arr"
    HEALTH_SCORE = "health_score"
    HEALTH_SCORE_DESC = "-health_score"
    RENEWAL_DATE = "renewal_date"
    RENEWAL_DATE_DESC = "-renewal_date"


expose(
    AccountOrder,
    "How to order accounts. Those without the value come last.",
    NAME="By name, ignoring case.",
    ARR="The smallest amount first, whatever its currency.",
    ARR_DESC="The largest amount first, whatever its currency.",
    HEALTH_SCORE="The least healthy first.",
    HEALTH_SCORE_DESC="The healthiest first.",
    RENEWAL_DATE="The earliest renewal first.",
    RENEWAL_DATE_DESC="The latest renewal first.",
)


@strawberry.input(description="Bounds on a number.")
class NumberRange:
    less_than: float | None = option("Below this.")
    at_most: float | None = option("This or below.")
    greater_than: float | None = option("Above this.")
    at_least: float | None = option("This or above.")


@strawberry.input(description="Bounds on an amount of money.")
class MoneyRange:
    at_least: Decimal | None = option("This or above.")
    at_most: Decimal | None = option("This or below.")
    currency: str | None = option("Of the bounds. Without it, amounts in any currency match.")


@strawberry.input(description="Bounds on a date.")
class DateRange:
    at_least: date | None = option("On or after this day.")
    at_most: date | None = option("On or before this day.")
    within_days: int | None = option("From today (UTC) to so many days on, or back if negative.")


@strawberry.input(description="Narrows a list of accounts. An empty field is within no bounds.")
class AccountFilter:
    mine: bool = option(MINE, False)
    owner: str | None = option("With this owner, ignoring case.")
    name_starts_with: str | None = option("Ignoring case.")
    health_score: NumberRange | None = option("With a health score in this range.")
    arr: MoneyRange | None = option("With an ARR in this range.")
    renewal_date: DateRange | None = option("Renewing in this range.")


def _written_out(amount: Decimal) -> str:
    if abs(amount.adjusted()) > _MOST_DIGITS:  # a short `1e999999999` would take a gigabyte
        raise Invalid(f"arr: a bound has at most {_MOST_DIGITS} digits", field="filter")
    return f"{amount:f}"


def _conditions(given: AccountFilter) -> Iterator[Condition]:
    if given.owner is not None:
        yield Condition("owner", equals=given.owner)
    if given.health_score:
        yield Condition("health_score", **vars(given.health_score))
    if arr := given.arr:
        bounds = {"at_least": arr.at_least, "at_most": arr.at_most}
        amounts = {
            name: {"amount": _written_out(bound), "currency": arr.currency}
            for name, bound in bounds.items()
            if bound is not None
        }
        yield Condition("arr", **amounts)  # type: ignore[arg-type]
    if dates := given.renewal_date:
        first, last = (day and day.isoformat() for day in (dates.at_least, dates.at_most))
        yield Condition("renewal_date", at_least=first, at_most=last, within_days=dates.within_days)


@strawberry.type
class AccountQueries:
    @resolver("Accounts. `entities` can filter them, and every other type, by any field.")
    async def accounts(
        self,
        info: Info,
        filter: Annotated[AccountFilter | None, FILTER] = None,
        order_by: Annotated[AccountOrder, ORDER] = AccountOrder.NAME,
        as_of: AsOf = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Account]:
        given = filter or AccountFilter()
        wanted = EntityFilter(
            types=["account"],
            name_starts_with=given.name_starts_with,
            mine=given.mine,
            where=list(_conditions(given)),
            as_of=as_of,
        )
        by_field = FieldOrder(order_by.removeprefix("-"), order_by.startswith("-"))
        order = EntityOrder.NAME if order_by is AccountOrder.NAME else by_field
        listing = list_entities(info.context.visibility, wanted, order)
        return await Connection.of(
            info, listing, lambda one: Account(record=one, as_of=as_of), first, after
        )
