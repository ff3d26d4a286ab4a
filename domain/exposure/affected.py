"""Whom findings, their groups and deletion holds affect."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, case, func, select, tuple_, union

from domain.exposure.claims import of_exposure
from domain.exposure.customers import every_account
from domain.exposure.names import EVERY_ACCOUNT
from domain.findings.findings import FindingStatus
from domain.paging import EACH_PARENT
from domain.registry.business.fields import OF_ACCOUNT
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, Json, valid
from models.bulk import among_few, select_among
from models.database import Transaction
from models.exposure import data_links, holder_set_members, holder_sets, reached_sets
from models.findings import findings
from models.hitl import deletion_holds
from models.spine import links

# The key by which `in_sets` finds a set's accounts. Sets with everyone's data share one key.
AUDIENCE = case((holder_sets.c.holds_everyone, EVERY_ACCOUNT), else_=holder_sets.c.id).label(
    "audience"
)
REACHED = reached_sets.join(holder_sets, holder_sets.c.id == reached_sets.c.set_id)
OF_FINDING = (reached_sets.c.id == func.coalesce(findings.c.path_id, findings.c.entity_id)) & (
    findings.c.status == FindingStatus.ACTIVE
)


def together(audiences: Iterable[str]) -> str:
    distinct = set(audiences)
    return EVERY_ACCOUNT if EVERY_ACCOUNT in distinct else " ".join(sorted(distinct))


async def audiences_of_findings(
    tx: Transaction, visibility: Visibility, keys: Collection[tuple[str, ...]]
) -> dict[tuple[str, ...], str]:
    """For each tuple of findings: whom the active ones touch."""
    statement = (
        select(findings.c.id, AUDIENCE)
        .select_from(REACHED.join(findings, OF_FINDING))
        .where(of_exposure(visibility))
    )
    rows = await select_among(tx, statement, findings.c.id, set().union(*keys))
    found = {row.id: row.audience for row in rows}
    return {ids: together(found[key] for key in ids if key in found) for ids in keys}


async def audiences_of_reaches(
    tx: Transaction, visibility: Visibility, ids: Collection[str]
) -> dict[str, str]:
    key = reached_sets.c.id
    statement = select(key, AUDIENCE).select_from(REACHED).where(of_exposure(visibility))
    return {row.id: row.audience for row in await select_among(tx, statement, key, ids)}


def in_hold(visibility: Visibility) -> CompoundSelect[Any]:
    """The accounts that the hold `EACH_PARENT` would remove, or remove something of."""
    hold, link = deletion_holds.c, data_links.c

    def listed(column: ColumnElement[Any]) -> AnySelect:
        return select(func.jsonb_array_elements_text(column)).where(hold.id == EACH_PARENT)

    removed = listed(hold.entity_ids)
    with_records = select(links.c.target_id).where(
        valid(links),
        among_few(links.c.entity_id, removed),
        links.c.field.in_(OF_ACCOUNT.fields),
        visibility.of_field(links.c.field),
    )
    out_of_reach = (
        select(holder_set_members.c.resource_id)
        .join(reached_sets, reached_sets.c.set_id == holder_set_members.c.set_id)
        .where(among_few(reached_sets.c.id, union(removed, listed(hold.path_ids))))
    )
    edge = func.jsonb_array_elements(hold.removals["edges"], type_=Json).label("ends")
    ends = select(edge, hold.connector_id).where(hold.id == EACH_PARENT).subquery().c
    unstated = select(ends.connector_id, ends.ends[0].astext, ends.ends[2].astext)
    seen = select(link.account_id).where(of_exposure(visibility))
    by_data = union(
        seen.where(among_few(link.resource_id, union(removed, out_of_reach))),
        seen.where(tuple_(*link["basis", "resource_id", "record_id"]).in_(unstated)),
    ).subquery()
    is_everyone = select(by_data).where(by_data.c.account_id == EVERY_ACCOUNT).exists()
    return union(removed, with_records, select(by_data), every_account(is_everyone))
