"""Ordering by exposure. It uses only the figures that the caller may see."""

from dataclasses import replace
from enum import StrEnum
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, func

from domain.errors import Invalid
from domain.exposure.affected import OF_FINDING, REACHED
from domain.exposure.claims import sees_exposure
from domain.findings.findings import Finding, FindingFilter, FindingOrder, list_findings
from domain.findings.groups import Group, GroupFilter, list_groups
from domain.paging import Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.exposure import holder_sets, reached_sets
from models.findings import finding_groups

T = TypeVar("T")


class GroupOrder(StrEnum):
    RANK = "rank"
    EXPOSURE = "exposure"


def rank_findings(
    visibility: Visibility, wanted: FindingFilter, order: FindingOrder
) -> Listing[Finding]:
    listing = list_findings(visibility, wanted, order)
    if order is not FindingOrder.EXPOSURE:
        return listing
    if wanted.as_of:
        raise Invalid("exposure is known only as it is now, so leave out asOf", field="orderBy")
    return _by_exposure(visibility, listing, OF_FINDING)


def rank_groups(visibility: Visibility, wanted: GroupFilter, order: GroupOrder) -> Listing[Group]:
    listing = list_groups(visibility, wanted)
    if order is not GroupOrder.EXPOSURE:
        return listing
    return _by_exposure(visibility, listing, reached_sets.c.id == finding_groups.c.id)


def figures(visibility: Visibility) -> list[ColumnElement[Any]]:
    """Of `holder_sets`, the weightiest first."""
    money = ("own_arr", "other_arr") if visibility.sees("account", "arr") else ()
    return [func.coalesce(one, 0).label(one.name) for one in holder_sets.c[*money, "account_count"]]


def _by_exposure(
    visibility: Visibility, listing: Listing[T], is_its: ColumnElement[bool]
) -> Listing[T]:
    if not sees_exposure(visibility):
        return listing
    ordering = Ordering((*figures(visibility), *listing.ordering.columns), descending=True)
    return replace(
        listing, statement=listing.statement.outerjoin(REACHED, is_its), ordering=ordering
    )
