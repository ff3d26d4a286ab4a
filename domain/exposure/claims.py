"""Claims: what people say about whose data is where. They are kept in their own words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, false, func, select, true

from domain.paging import Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.base import AnySelect
from models.bulk import select_among
from models.database import Transaction
from models.exposure import data_claims, data_links


class Origin(StrEnum):
    GRAPH = "GRAPH"
    TAG_RULE = "TAG_RULE"
    FILE = "FILE"
    MUTATION = "MUTATION"


class Claim(NamedTuple):
    """Either a `tag`, or a `resource` and an `account`."""

    id: str
    origin: str
    stated_by: str
    stated_at: datetime
    source: str | None = None
    line: int | None = None
    resource: str | None = None
    source_system: str | None = None
    account: str | None = None
    tag: str | None = None


@dataclass(frozen=True)
class ClaimFilter:
    origin: Origin | None = None
    source: str | None = None
    linked: bool | None = None


def sees_exposure(visibility: Visibility) -> bool:
    """Links, and all that follows from them, tell of both sides."""
    return visibility.sees_graph and visibility.sees("account")


def of_exposure(visibility: Visibility) -> ColumnElement[bool]:
    return true() if sees_exposure(visibility) else false()


def list_claims(visibility: Visibility, wanted: ClaimFilter) -> Listing[Claim]:
    """Those of no file first, and then each list's by line."""
    claim, statement = data_claims.c, select_claims(visibility)
    if wanted.origin is not None:
        statement = statement.where(claim.origin == wanted.origin)
    if wanted.source is not None:
        statement = statement.where(claim.source == wanted.source)
    if wanted.linked is not None:
        has_link = exists().where(data_links.c.basis == claim.id)
        statement = statement.where(has_link if wanted.linked else ~has_link)
    place = func.coalesce(claim.source, "").label("list"), func.coalesce(claim.line, 0).label("at")
    ordering = Ordering((*place, claim.stated_at, claim.id))
    return Listing(statement, ordering, lambda row: Claim._make(row[: len(Claim._fields)]))


async def load_claims(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Claim]:
    rows = await select_among(tx, select_claims(visibility), data_claims.c.id, ids)
    return {row.id: Claim._make(row) for row in rows}


def select_claims(visibility: Visibility) -> AnySelect:
    return select(*data_claims.c[Claim._fields]).where(of_exposure(visibility))
