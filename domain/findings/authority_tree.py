"""A finding's subject as a tree that is small enough to draw: its access, calls and owners."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import func, select

from domain.authority.actions import describe_actions, describe_exceptions
from domain.authority.paths import path_id
from domain.authority.reach import Grant, Reach
from domain.findings.facts import Facts
from domain.findings.findings import Finding, FindingStatus, load_findings
from domain.findings.groups import Group, group_id_of, load_groups
from domain.findings.rules.causes import of_role, widest_first
from domain.findings.rules.sensitive_reach import worst_first
from domain.findings.subjects import load_subjects
from domain.registry.graph import EdgeType
from domain.store.entity import Entity
from domain.store.graph import Graph
from domain.store.versions import next_moment
from domain.tenancy.visibility import Visibility
from models.bulk import select_among
from models.database import Transaction
from models.findings import finding_revisions

_MOST_GRANTS = 5
_MOST_OTHERS = 3  # of outside ends, and of owners
_HOPS = (EdgeType.MEMBER_OF, EdgeType.CAN_ASSUME, EdgeType.AUTHENTICATES_TO)
_EGRESS = {"llm": "Language model", "external": "Outside host"}


class Hop(NamedTuple):
    relation: EdgeType | None
    entity: Entity
    detail: str | None = None
    warning: str | None = None
    conditional: bool = False
    path_id: str | None = None


class Step(NamedTuple):
    hop: Hop
    parent: int | None
    is_cause: bool


class Tree(NamedTuple):
    steps: Sequence[Step]  # depth first
    omitted_count: int
    as_of: datetime | None


Branch = Sequence[Hop]


class _Granted(NamedTuple):
    branch: Branch
    grant: Grant
    path_id: str | None
    is_sensitive: bool


async def load_trees(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Tree]:
    found = (await load_findings(tx, visibility, ids)).values()
    groups = await load_groups(tx, visibility, {one.group_id for one in found})
    related = await load_findings(tx, visibility, {one.entity_id for one in found}, by="entity_id")
    firing = defaultdict(set)
    for one in related.values():
        if one.status == FindingStatus.ACTIVE:
            firing[one.entity_id, one.type].add(one.path_id)

    trees = {}
    for as_of, findings in (await _by_moment(tx, found)).items():
        entity_ids = {one.entity_id for one in findings}
        subjects = await load_subjects(tx, entity_ids, as_of or await next_moment(tx))
        for one in findings:
            if facts := subjects.facts.get(one.entity_id):
                grants = list(_grants(tx.tenant_id, subjects.graph, facts, one.path_id))
                cause_id = _cause_id(tx.tenant_id, groups[one.group_id], grants)
                telling = _telling(grants, cause_id, firing[one.entity_id, one.type])
                steps, omitted = _steps(facts, telling, cause_id)
                trees[one.id] = Tree(steps, omitted + len(grants) - len(telling), as_of)
    return trees


async def _by_moment(
    tx: Transaction, findings: Collection[Finding]
) -> dict[datetime | None, list[Finding]]:
    """What has been put right is shown as it was at its last active revision."""
    revision = finding_revisions.c
    statement = (
        select(revision.finding_id, func.max(revision.evaluated_at).label("at"))
        .where(revision.status == FindingStatus.ACTIVE)
        .group_by(revision.finding_id)
    )
    ended = (one.id for one in findings if one.status != FindingStatus.ACTIVE)
    rows = await select_among(tx, statement, revision.finding_id, ended)
    moments = {row.finding_id: row.at for row in rows}
    by_moment = defaultdict(list)
    for one in findings:
        by_moment[moments.get(one.id)].append(one)
    return by_moment


def _grants(
    tenant_id: UUID, graph: Graph, facts: Facts, only_path: str | None
) -> Iterator[_Granted]:
    """Those of one path or of all, the gravest first."""
    for reach in sorted(facts.reaches, key=lambda one: (not one.is_sensitive, worst_first(one))):
        ends = facts.entity.id, reach.identity.id, reach.resource.id
        on_path = path_id(tenant_id, *ends) if facts.entity.type == "workload" else None
        if only_path in (None, on_path):
            for grant in sorted(reach.grants, key=widest_first):
                branch = list(_to_resource(graph, facts, reach, grant, on_path))
                yield _Granted(branch, grant, on_path, reach.is_sensitive)


def _cause_id(tenant_id: UUID, group: Group, grants: Iterable[_Granted]) -> str | None:
    """Many assignments may be one cause. The group names any, and the subject has its own."""
    causes = (of_role(one.grant, "") for one in grants)
    own = (one.entity_id for one in causes if group_id_of(tenant_id, group.type, one) == group.id)
    return next(own, group.cause_id)


def _telling(
    grants: Sequence[_Granted], cause_id: str | None, firing: Collection[str | None]
) -> list[Branch]:
    """Most of what a subject may do is harmless, and would crowd out what the finding is about."""
    chosen = [one for one in grants if one.path_id in firing] or grants
    chosen = [one for one in chosen if one.is_sensitive] or chosen
    caused = [one for one in chosen if one.grant.role.id == cause_id]
    caused = caused or [one for one in grants if one.grant.role.id == cause_id]
    return [one.branch for one in (*caused, *(it for it in chosen if it.grant.role.id != cause_id))]


def _to_resource(
    graph: Graph, facts: Facts, reach: Reach, grant: Grant, on_path: str | None
) -> Iterator[Hop]:
    yield from _to_identity(facts, reach.identity)
    for source, target in pairwise((reach.identity, *grant.via)):
        yield _hop(next(one for one in _HOPS if target.id in graph.targets(source, one)), target)
    yield Hop(EdgeType.HAS_ROLE, grant.role, grant.role.fields.get("assigns"))
    rating = str(reach.sensitivity).capitalize() if reach.is_sensitive else None
    actions = describe_actions(grant.actions)
    if left_out := describe_exceptions(grant.permission.fields):
        actions += f", except {left_out}"
    yield Hop(EdgeType.GRANTS, reach.resource, actions, rating, grant.conditional, on_path)


def _to_identity(facts: Facts, identity: Entity) -> Branch:
    relation = EdgeType.RUNS_AS if facts.entity.type == "workload" else EdgeType.AUTHENTICATES_AS
    return [] if identity.id == facts.entity.id else [_hop(relation, identity)]


def _outside(facts: Facts) -> Iterator[Branch]:
    """The ways to outside hosts, and to identities that no connector lists."""
    ways: dict[str, Branch] = {facts.entity.id: []}
    for _, source, relation, target in facts.chain:
        ways[target.id] = [*ways[source.id], _hop(relation, target)]
    ends = (*(host.id for host in facts.outside_hosts), *(it.target_id for it in facts.unresolved))
    return (ways[key] for key in ends if key in ways)


def _owners(facts: Facts) -> Iterator[Branch]:
    for one in sorted(facts.ownerships, key=lambda one: not one.primary):
        warning = "Former owner" if one.until else None if one.is_active else "No longer active"
        yield [Hop(EdgeType.OWNED_BY, one.owner, warning=warning)]


def _hop(relation: EdgeType, entity: Entity) -> Hop:
    fields = entity.fields
    is_unknown = entity.placeholder and not fields.get("platform_managed")
    unlisted = "No source lists it" if is_unknown and relation != EdgeType.MEMBER_OF else None
    warning = _EGRESS.get(fields.get("egress", "")) or unlisted
    host = fields.get("host")
    return Hop(relation, entity, host if host != entity.name else None, warning)


def _steps(facts: Facts, grants: Sequence[Branch], cause_id: str | None) -> tuple[list[Step], int]:
    """The first few branches of each kind, joined where they start alike, and how many are not."""

    def cause_first(branches: Iterable[Branch]) -> list[Branch]:
        return sorted(branches, key=lambda one: one[-1].entity.id != cause_id)

    kinds = (
        (grants, _MOST_GRANTS),
        ([_to_identity(facts, one) for one in facts.identities], _MOST_GRANTS),
        (cause_first(_outside(facts)), _MOST_OTHERS),
        (cause_first(_owners(facts)), _MOST_OTHERS),
    )
    kept = [branch for branches, most in kinds for branch in branches[:most]]
    steps: list[Step] = []

    def grow(hop: Hop, parent: int | None, branches: Iterable[Branch]) -> None:
        steps.append(Step(hop, parent, hop.entity.id == cause_id))
        position = len(steps) - 1
        alike = defaultdict(list)
        for first, *rest in filter(None, branches):
            alike[first.relation, first.entity.id, first.detail].append((first, rest))
        for shared in alike.values():
            grow(shared[0][0], position, (rest for _, rest in shared))

    grow(Hop(None, facts.entity), None, kept)
    return steps, sum(len(branches[most:]) for branches, most in kinds)
