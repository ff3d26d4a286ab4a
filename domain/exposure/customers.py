"""Totals and lists of the accounts that a finding, group, automation or hold affects."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Numeric,
    any_,
    cast,
    func,
    null,
    select,
    true,
    union,
)

from domain.errors import Invalid
from domain.exposure.names import EVERY_ACCOUNT
from domain.paging import EACH_PARENT, PARENTS, Listing, Ordering
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.bulk import among_few
from models.database import Transaction
from models.exposure import data_links, holder_set_members
from models.spine import entities

MOST_DAYS = 3_650
_NO_ARR = 1e300  # sorts after any amount

# Gives the ids of the accounts that `EACH_PARENT` stands for, some perhaps `EVERY_ACCOUNT`.
Finder = Callable[[Visibility], CompoundSelect[Any]]
Window = tuple[date, date]


class Totals(NamedTuple):
    account_count: int
    arr: Mapping[str, Decimal]  # by currency
    unknown_count: int


def in_sets(visibility: Visibility) -> CompoundSelect[Any]:
    """`EACH_PARENT` is the ids of holder sets with spaces between them, or `EVERY_ACCOUNT`."""
    member = holder_set_members.c
    linked = (
        select(data_links.c.account_id)
        .join(holder_set_members, member.resource_id == data_links.c.resource_id)
        .where(member.set_id == any_(func.string_to_array(EACH_PARENT, " ")))
    )
    return union(linked, every_account(EACH_PARENT == EVERY_ACCOUNT))


def every_account(condition: ColumnElement[bool]) -> Any:
    account = entities.alias("any_account")
    return select(account.c.id).where(condition, valid(account), account.c.type == "account")


def renewing_within(days: int, today: date) -> Window:
    if not 0 <= days <= MOST_DAYS:
        raise Invalid(f"withinDays is from 0 to {MOST_DAYS:,}", field="withinDays")
    return today, today + timedelta(days)


def list_customers(visibility: Visibility, find: Finder, window: Window | None) -> Listing[Entity]:
    """With a window, those that renew in it, the soonest first. Or else the largest first."""
    listing = list_entities(visibility, EntityFilter()).where(
        (entities.c.type == "account") & among_few(entities.c.id, find(visibility))
    )
    first: tuple[ColumnElement[Any], ...] = ()
    if window:
        first = (entities.c.renewal_date,)
        start, end = map(date.isoformat, window)
        listing = listing.where((first[0] >= start) & (first[0] <= end))
    elif visibility.sees("account", "arr"):
        first = (func.coalesce(-entities.c.arr, _NO_ARR).label("smallness"),)
    return Listing(listing.statement, Ordering((*first, *listing.ordering.columns)), listing.build)


async def load_totals(
    tx: Transaction,
    visibility: Visibility,
    keys: Collection[str],
    find: Finder,
    window: Window | None,
) -> dict[str, Totals]:
    arr = entities.c.fields["arr"] if visibility.sees("account", "arr") else None
    accounts = list_customers(visibility, find, window).statement.with_only_columns(
        (null() if arr is None else arr["currency"].astext).label("currency"),
        cast(null() if arr is None else arr["amount"].astext, Numeric).label("amount"),
    )
    each = accounts.subquery().c
    sums = select(each.currency, func.sum(each.amount), func.count()).group_by(each.currency)
    summed = sums.lateral()
    statement = select(EACH_PARENT, summed).select_from(PARENTS.join(summed, true()))
    amounts: defaultdict[str, dict[str, Decimal]] = defaultdict(dict)
    counts: defaultdict[str, dict[str | None, int]] = defaultdict(dict)
    for key, currency, amount, count in await tx.all(statement, parent_ids=list(keys)):
        counts[key][currency] = count
        if currency is not None:
            amounts[key][currency] = amount
    return {
        key: Totals(sum(counts[key].values()), amounts[key], counts[key].get(None, 0))
        for key in keys
    }
