"""Reading findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, exists, func, select, union_all

from domain.errors import Invalid, NotFound
from domain.findings.triage import Triage
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.severity import Severity
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, valid
from models.bulk import among, among_few, select_among
from models.database import Transaction
from models.findings import finding_revisions, findings
from models.spine import paths

MOST_AT_ONCE = 5_000


class FindingStatus(StrEnum):
    ACTIVE = "ACTIVE"
    REMEDIATED = "REMEDIATED"


class Resolution(StrEnum):
    CONDITION_CLEARED = "condition_cleared"
    SUBJECT_REMOVED = "subject_removed"
    RULE_DISABLED = "rule_disabled"
    JUDGED_ELSEWHERE = "judged_elsewhere"


FIXES = (Resolution.CONDITION_CLEARED, Resolution.SUBJECT_REMOVED)


class FindingOrder(StrEnum):
    RANK = "rank"
    OPENED_AT_DESC = "opened_at_desc"
    UPDATED_AT_DESC = "updated_at_desc"
    EXPOSURE = "exposure"


class Finding(NamedTuple):
    id: str
    type: str
    entity_id: str
    path_id: str | None
    group_id: str
    revision: int
    digest: str
    status: str
    triage: str
    severity: int
    rank: int
    explanation: str
    advice: Sequence[str]
    platform_managed: bool
    first_opened_at: datetime
    opened_at: datetime
    updated_at: datetime
    resolution: str | None


class Interval(NamedTuple):
    opened_at: datetime
    closed_at: datetime | None
    resolution: str | None


class Tally(NamedTuple):
    active: int = 0
    worst: Severity | None = None


@dataclass(frozen=True)
class FindingFilter:
    types: Sequence[str] | None = None
    status: FindingStatus | None = None
    entity_id: str | None = None
    path_id: str | None = None
    group_id: str | None = None
    min_severity: Severity | None = None
    triage: Sequence[Triage] | None = None
    on_paths: bool | None = None
    without_repeats: bool = False
    platform_managed: bool | None = None
    as_of: datetime | None = None


# What each revision records.
REVISED_FIELDS = (
    *("entity_id", "revision", "group_id", "status", "triage", "severity", "rank"),
    *("explanation", "advice", "opened_at", "resolution"),
)
_SORT_COLUMNS = {
    FindingOrder.RANK: "rank",
    FindingOrder.EXPOSURE: "rank",  # `exposure.ranking` puts its own figures before that
    FindingOrder.OPENED_AT_DESC: "opened_at",
    FindingOrder.UPDATED_AT_DESC: "updated_at",
}


def list_findings(
    visibility: Visibility, wanted: FindingFilter, order: FindingOrder = FindingOrder.RANK
) -> Listing[Finding]:
    source = _as_of(wanted.as_of) if wanted.as_of else findings
    statement = select(*source.c[Finding._fields]).where(
        visibility.of_graph(), *_conditions(source, wanted)
    )
    if wanted.on_paths is not None:
        statement = statement.where(source.c.path_id.is_not(None) == wanted.on_paths)
    if wanted.without_repeats:
        whole = source.alias("whole")
        is_repeat = exists().where(
            source.c.path_id.is_not(None),
            whole.c.path_id.is_(None),
            whole.c.entity_id == source.c.entity_id,
            whole.c.type == source.c.type,
            whole.c.severity >= source.c.severity,
            *_conditions(whole, wanted),
        )
        statement = statement.where(~is_repeat)
    ordering = Ordering(source.c[_SORT_COLUMNS[order], "id"], descending=True)
    return Listing(statement, ordering, lambda row: Finding._make(row[: len(Finding._fields)]))


def _conditions(source: FromClause, wanted: FindingFilter) -> Iterator[ColumnElement[bool]]:
    for name in ("status", "entity_id", "path_id", "group_id", "platform_managed"):
        if (value := getattr(wanted, name)) is not None:
            yield source.c[name] == value
    if wanted.types is not None:
        yield among(source.c.type, wanted.types)
    if wanted.triage is not None:
        yield among(source.c.triage, wanted.triage)
    if wanted.min_severity is not None:
        yield source.c.severity >= wanted.min_severity


def list_concerning(visibility: Visibility, as_of: datetime | None) -> Listing[Finding]:
    """Active on `EACH_PARENT`, or on a path of which it is the identity or the resource."""
    own = findings.alias()
    through = select(paths.c.id).where(
        valid(paths, as_of),
        (paths.c.identity_id == EACH_PARENT) | (paths.c.resource_id == EACH_PARENT),
    )
    concerning = union_all(
        select(own.c.id).where(own.c.entity_id == EACH_PARENT),
        select(own.c.id).where(among_few(own.c.path_id, through)),
    )
    active = list_findings(visibility, FindingFilter(status=FindingStatus.ACTIVE, as_of=as_of))
    return active.where(among_few(active.statement.selected_columns.id, concerning))


def _as_of(moment: datetime) -> FromClause:
    """Each finding, at its last revision by then."""
    revision, later = finding_revisions, finding_revisions.alias("later")
    then = {name: revision.c[name] for name in REVISED_FIELDS}
    then["updated_at"] = revision.c.evaluated_at
    superseded = exists().where(
        later.c.finding_id == revision.c.finding_id,
        later.c.revision == revision.c.revision + 1,
        later.c.evaluated_at <= moment,
    )
    return (
        select(*(then.get(name, findings.c[name]).label(name) for name in Finding._fields))
        .join_from(findings, revision, revision.c.finding_id == findings.c.id)
        .where(revision.c.evaluated_at <= moment, ~superseded)
        .subquery()
    )


async def load_findings(
    tx: Transaction, visibility: Visibility, values: Iterable[str], by: str = "id"
) -> dict[str, Finding]:
    rows = await select_among(tx, _visible(visibility), findings.c[by], values)
    return {row.id: Finding._make(row) for row in rows}


async def find_findings(
    tx: Transaction, visibility: Visibility, ids: Sequence[str]
) -> list[Finding]:
    """For ids that a caller gave, each of a finding or of a whole group."""
    named = _visible(visibility).where(among(findings.c.id, ids) | among(findings.c.group_id, ids))
    found = list(map(Finding._make, await tx.all(named.limit(MOST_AT_ONCE + 1))))
    if not ids or len(found) > MOST_AT_ONCE:
        raise Invalid(f"name from 1 to {MOST_AT_ONCE:,} findings at once", field="ids")
    for missing in sorted(set(ids).difference(*((one.id, one.group_id) for one in found))):
        raise NotFound(f"there is no finding or group {missing}", field="ids")
    return found


async def load_intervals(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, list[Interval]]:
    revision = finding_revisions.c
    closed_at = func.min(revision.evaluated_at).filter(revision.resolution.is_not(None))
    statement = (
        select(revision.finding_id, revision.opened_at, closed_at, func.max(revision.resolution))
        .where(visibility.of_graph())
        .group_by(revision.finding_id, revision.opened_at)
        .order_by(revision.opened_at)
    )
    intervals = defaultdict(list)
    for row in await select_among(tx, statement, revision.finding_id, ids):
        intervals[row.finding_id].append(Interval._make(row[1:]))
    return intervals


async def tally_by_path(
    tx: Transaction, visibility: Visibility, path_ids: Iterable[str]
) -> dict[str, Tally]:
    statement = (
        select(findings.c.path_id, func.count(), func.max(findings.c.severity))
        .where(findings.c.status == FindingStatus.ACTIVE, visibility.of_graph())
        .group_by(findings.c.path_id)
    )
    rows = await select_among(tx, statement, findings.c.path_id, path_ids)
    return {path_id: Tally(count, Severity(worst)) for path_id, count, worst in rows}


def _visible(visibility: Visibility) -> AnySelect:
    return select(*findings.c[Finding._fields]).where(visibility.of_graph())
