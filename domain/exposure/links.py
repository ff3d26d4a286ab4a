"""Data links: which resource holds which account's data, and on whose word."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, literal_column, select

from domain.exposure.claims import Claim, Origin, load_claims, of_exposure, select_claims
from domain.exposure.matching import Link, Problem, link_of, match
from domain.exposure.names import EVERY_ACCOUNT, Names
from domain.paging import Listing, Ordering
from domain.registry.graph import EdgeType
from domain.tenancy.visibility import EVERYTHING, Visibility
from models.base import valid
from models.bulk import select_among
from models.database import Transaction
from models.exposure import data_claims, data_links
from models.spine import edges, entities

LINKS = select(*data_links.c[Link._fields])
# Written out, for the partial index.
_IS_STATED = valid(edges) & (edges.c.type == literal_column(f"'{EdgeType.HOLDS_DATA_OF}'"))
_IS_IN_USE = select(
    exists(data_claims.select()) | exists(data_links.select()) | exists().where(_IS_STATED)
)


@dataclass(frozen=True)
class LinkFilter:
    account_id: str | None = None
    resource_id: str | None = None
    origin: Origin | None = None


def list_links(visibility: Visibility, wanted: LinkFilter) -> Listing[Link]:
    link, statement = data_links.c, LINKS.where(of_exposure(visibility))
    if wanted.account_id is not None:
        statement = statement.where(holds_data_of(wanted.account_id))
    if wanted.resource_id is not None:
        statement = statement.where(link.resource_id == wanted.resource_id)
    if wanted.origin is not None:
        statement = statement.where(link.origin == wanted.origin)
    ordering = Ordering(link["resource_id", "id"])
    return Listing(statement, ordering, lambda row: Link._make(row[: len(Link._fields)]))


def holds_data_of(account_id: str | ColumnElement[str]) -> ColumnElement[bool]:
    """Selects an account's links, and those to every account."""
    account = entities.alias("account")
    named = select(func.coalesce(account.c.merged_into, account.c.id).label("id")).where(
        valid(account),
        account.c.id == account_id,
        account.c.type == "account",
        account.c.removed_at.is_(None) | account.c.merged_into.is_not(None),
    )
    survivor = named.scalar_subquery()
    return data_links.c.account_id.in_((survivor, EVERY_ACCOUNT)) & survivor.is_not(None)


async def is_in_use(tx: Transaction) -> bool:
    return bool(await tx.scalar(_IS_IN_USE))


async def work_out_links(tx: Transaction, stored: Iterable[Link]) -> set[Link]:
    """Every link that follows from the graphs and the claims as they are now."""
    names, standing = await Names.load(tx), _by_basis(stored)
    stated = select(*edges.c["source_id", "target_id", "connector_id"]).where(_IS_STATED)
    links = {
        link_of(resource_id, names.accounts[account_id], "", Origin.GRAPH, connector_id)
        for resource_id, account_id, connector_id in await tx.all(stated)
        if resource_id in names.resources and account_id in names.accounts
    }
    for claim in map(Claim._make, await tx.all(select_claims(EVERYTHING))):
        links.update(
            one for one in match(claim, names, standing[claim.id]) if isinstance(one, Link)
        )
    return links


async def find_problems(tx: Transaction, claims: Sequence[Claim]) -> dict[str, list[Problem]]:
    """Why each claim fails to match the accounts and resources that there are now."""
    if not claims:
        return {}
    rows = await select_among(tx, LINKS, data_links.c.basis, (claim.id for claim in claims))
    names, standing = await Names.load(tx), _by_basis(map(Link._make, rows))

    def problems_of(claim: Claim) -> list[Problem]:
        found = match(claim, names, standing[claim.id])
        return sorted(one for one in found if isinstance(one, Problem))

    return await asyncio.to_thread(lambda: {claim.id: problems_of(claim) for claim in claims})


async def load_problems(
    tx: Transaction, visibility: Visibility, claim_ids: Collection[str]
) -> dict[str, list[Problem]]:
    return await find_problems(tx, list((await load_claims(tx, visibility, claim_ids)).values()))


async def count_links(
    tx: Transaction, visibility: Visibility, claim_ids: Collection[str]
) -> dict[str, int]:
    basis = data_links.c.basis
    counting = select(basis, func.count()).where(of_exposure(visibility)).group_by(basis)
    return {row.basis: row[1] for row in await select_among(tx, counting, basis, claim_ids)}


def _by_basis(links: Iterable[Link]) -> defaultdict[str, list[Link]]:
    found = defaultdict(list)
    for link in links:
        found[link.basis].append(link)
    return found
