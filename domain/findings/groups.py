"""Findings grouped by root cause, so that a person can work through them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import func, select

from domain.findings.findings import FindingStatus
from domain.findings.rule import Cause
from domain.findings.triage import DISMISSED
from domain.ids import Prefix, derive_id
from domain.paging import Listing, Ordering
from domain.severity import Severity
from domain.tenancy.visibility import EVERYTHING, Visibility
from models.base import AnySelect
from models.bulk import among, select_among, upsert_rows
from models.database import Transaction
from models.findings import finding_groups, findings

_MOST_ENTITIES = 9_999  # more than this does not rank a group any higher


class Group(NamedTuple):
    id: str
    type: str
    title: str
    cause_id: str | None
    severity: int
    finding_count: int
    entity_count: int
    platform_managed: bool


@dataclass(frozen=True)
class GroupFilter:
    types: Sequence[str] | None = None
    min_severity: Severity | None = None
    include_platform_managed: bool = False


def group_id_of(tenant_id: UUID, rule_type: str, cause: Cause) -> str:
    return derive_id(Prefix.GROUP, tenant_id, rule_type, cause.key)


def list_groups(visibility: Visibility, wanted: GroupFilter) -> Listing[Group]:
    """Those with active findings, the worst first."""
    statement = _visible(visibility).where(finding_groups.c.finding_count > 0)
    if wanted.types is not None:
        statement = statement.where(among(finding_groups.c.type, wanted.types))
    if wanted.min_severity is not None:
        statement = statement.where(finding_groups.c.severity >= wanted.min_severity)
    if not wanted.include_platform_managed:
        statement = statement.where(~finding_groups.c.platform_managed)
    ordering = Ordering((finding_groups.c.rank, finding_groups.c.id), descending=True)
    return Listing(statement, ordering, lambda row: Group._make(row[: len(Group._fields)]))


async def load_groups(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Group]:
    rows = await select_among(tx, _visible(visibility), finding_groups.c.id, ids)
    return {row.id: Group._make(row) for row in rows}


async def refresh_groups(
    tx: Transaction, group_ids: Collection[str], causes: Mapping[str, Cause]
) -> list[Group]:
    """Count the groups' active findings again. `causes` names those that a rule has just found."""
    counting = (
        select(
            findings.c.group_id,
            findings.c.type,
            func.max(findings.c.severity),
            func.count(),
            func.count(findings.c.entity_id.distinct()),
            func.bool_and(findings.c.platform_managed),
            func.max(findings.c.rank),
        )
        .where(findings.c.status == FindingStatus.ACTIVE, findings.c.triage.not_in(DISMISSED))
        .group_by(findings.c.group_id, findings.c.type)
    )
    stored = await load_groups(tx, EVERYTHING, group_ids)
    ranked = {
        key: (one._replace(finding_count=0, entity_count=0), 0) for key, one in stored.items()
    }
    for key, type_, *figures, rank in await select_among(
        tx, counting, findings.c.group_id, group_ids
    ):
        cause = causes.get(key) or Cause((), stored[key].title, stored[key].cause_id)
        group = Group(key, type_, cause.title, cause.entity_id, *figures)
        ranked[key] = group, rank * (_MOST_ENTITIES + 1) + min(group.entity_count, _MOST_ENTITIES)
    columns = (*Group._fields, "rank")
    rows = ((*group, rank) for group, rank in ranked.values())
    await upsert_rows(tx, finding_groups, columns, rows, overwrite=columns[1:])
    return [group for group, _ in ranked.values()]


def _visible(visibility: Visibility) -> AnySelect:
    return select(*finding_groups.c[Group._fields]).where(visibility.of_graph())
