"""Who can reach a resource, and what a subject can reach. "Could" is kept apart from "did"."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from domain.authority.paths import load_paths
from domain.authority.patterns import any_matches, covers_action, is_excepted, matches
from domain.authority.reach import Grant, Reach
from domain.findings.facts import Facts
from domain.findings.subjects import find_stand_ins, load_subjects
from domain.store.entity import Entity
from domain.store.graph import Graph
from domain.store.usage import Period, Use
from domain.store.versions import next_moment
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.database import Transaction
from models.spine import entities

_AWS_SERVICE = re.compile(r"arn:[^:]+:([\w-]+):")


class Access(NamedTuple):
    subject: Entity
    reaches: Sequence[Reach]
    last_used_at: datetime | None
    logged: Period | None  # when use would have been seen


async def reached_by(
    tx: Transaction, visibility: Visibility, subject_ids: Collection[str], as_of: datetime | None
) -> dict[str, dict[str, Access]]:
    """For each subject, by resource."""
    if not visibility.sees_graph:
        return {}
    subjects = await load_subjects(tx, subject_ids, as_of or await next_moment(tx))
    return {
        subject_id: {
            key: _access(facts, reaches, facts.uses) for key, reaches in facts.by_resource.items()
        }
        for subject_id, facts in subjects.facts.items()
    }


async def who_reaches(
    tx: Transaction,
    visibility: Visibility,
    source_system: str,
    targets: Sequence[str],
    action: str | None,
    resource_id: str | None = None,
) -> dict[str, Access]:
    """By workload, or identity without one: through that resource, or a pattern that covers it."""
    if not visibility.sees_graph:
        return {}
    covering = await _covering(tx, source_system, targets) | (
        {resource_id} if resource_id else set()
    )
    subjects = await load_subjects(tx, await Graph(tx).ancestors(covering), await next_moment(tx))
    stand_ins = await find_stand_ins(subjects.graph, subjects.facts)
    found = {}
    for key in subjects.facts.keys() - stand_ins:
        facts = subjects.facts[key]
        narrowed = (
            replace(reach, grants=list(_fitting(reach, targets, action)))
            for reach in facts.reaches
            if reach.resource.id in covering
        )
        if reaches := [reach for reach in narrowed if reach.grants]:
            uses = (use for use in facts.uses if _is_about(use, targets, action, resource_id))
            found[key] = _access(facts, reaches, uses)
    return found


async def last_use_by_path(
    tx: Transaction, visibility: Visibility, path_ids: Iterable[str], as_of: datetime | None
) -> dict[str, datetime]:
    workload_ids = {
        path.workload_id for path in (await load_paths(tx, visibility, path_ids)).values()
    }
    subjects = await load_subjects(tx, workload_ids, as_of or await next_moment(tx))
    paths = (
        path
        for facts in subjects.facts.values()
        if facts.uses
        for path in facts.paths(tx.tenant_id)
    )
    return {path.subject_id: path.last_used_at for path in paths if path.last_used_at}


async def _covering(tx: Transaction, source_system: str, targets: Sequence[str]) -> set[str]:
    resources = await tx.all(
        select(entities.c.id, entities.c.fields["patterns"]).where(
            valid(entities),
            entities.c.type == "resource",
            entities.c.source_system == source_system,
        )
    )
    return {
        key
        for key, patterns in resources
        if any(any_matches(patterns or (), one) for one in targets)
    }


def _fitting(reach: Reach, targets: Sequence[str], action: str | None) -> Iterator[Grant]:
    # An AWS grant on `*` matches every ARN, but only its own service's actions apply to one.
    services = {found[1] for found in map(_AWS_SERVICE.match, targets) if found}
    for grant in reach.grants:
        actions = grant.actions
        if action:
            excepted = (is_excepted(grant.permission.fields, action, one) for one in targets)
            is_allowed = covers_action(actions, action) and not (targets and all(excepted))
            actions = frozenset([action] if is_allowed else [])
        elif services:
            actions = frozenset(
                one
                for one in actions
                if any(matches(one.partition(":")[0].lower(), it) for it in services)
            )
        if actions:
            yield grant._replace(actions=actions)


def _is_about(
    use: Use, targets: Sequence[str], action: str | None, resource_id: str | None
) -> bool:
    is_on = any_matches(targets, use.target) if use.target else use.resource_id == resource_id
    return is_on and (action is None or covers_action([action], use.action))


def _access(facts: Facts, reaches: Sequence[Reach], uses: Iterable[Use]) -> Access:
    times = (
        use.last_at for use in uses if use.used_authority and any(one.shows(use) for one in reaches)
    )
    periods = list(map(facts.logged_on, reaches))
    return Access(
        facts.entity, reaches, max(times, default=None), periods[0] if all(periods) else None
    )
