"""Exposure's part in an evaluation. It runs after findings, and before signals."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from domain.exposure.affected import OF_FINDING
from domain.exposure.holders import Holders
from domain.exposure.links import LINKS, is_in_use, work_out_links
from domain.exposure.matching import Link
from domain.exposure.names import EVERY_ACCOUNT
from domain.exposure.sets import HolderSets, load_members, refresh_sets_with, replace_rows
from domain.exposure.tracing import REACHED_COLUMNS, trace
from domain.findings.evaluation import SUBJECTS_AT_ONCE
from domain.findings.triage import DISMISSED
from domain.registry.graph import JUDGED_TYPES
from domain.severity import Severity
from domain.store.entities import load_entities
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.visibility import EVERYTHING
from models.base import valid
from models.bulk import batches, select_among
from models.database import Transaction
from models.exposure import data_links, holder_set_members, reached_sets
from models.findings import findings
from models.spine import entities

_NO_SUBJECT = ""
_JUDGED = select(entities.c.id).where(valid(entities), entities.c.type.in_(JUDGED_TYPES))
_COUNTED = (select().select_from(reached_sets.join(findings, OF_FINDING))).where(
    findings.c.triage.not_in(DISMISSED)
)


class Exposed(NamedTuple):
    worst: Mapping[str, Severity]  # by account, of the findings that touch it
    account_ids: Collection[str] | None  # those that it speaks for, or None for all


async def update_exposure(
    tx: Transaction,
    entity_ids: Collection[str],
    changed: Mapping[str, Collection[str]],
    now: datetime,
    held: Collection[str],
    *,
    is_everything: bool,
) -> Exposed | None:
    """None if no account's exposure can have changed."""
    is_relinked = is_everything or not changed.keys().isdisjoint(("account", "resource"))
    if not (is_relinked or entity_ids) or not await is_in_use(tx):
        return None
    subject_ids = {row.id for row in await select_among(tx, _JUDGED, entities.c.id, entity_ids)}
    if not (is_relinked or subject_ids):
        return None

    before = links = set(map(Link._make, await tx.all(LINKS)))
    if is_relinked:
        links = await work_out_links(tx, before)
        await replace_rows(tx, data_links, Link._fields, before, links)
    holder_ids = {link.resource_id for link in links}
    is_redrawn = not holder_ids.isdisjoint(changed.get("resource", ()))
    if is_redrawn or holder_ids != {link.resource_id for link in before}:
        subject_ids.update(await tx.scalars(_JUDGED))
    if subject_ids:
        await _trace_all(tx, subject_ids, holder_ids, now, held)

    account_ids = set(changed.get("account", ()))
    concerned = account_ids | {EVERY_ACCOUNT} if account_ids else set()
    moved = links if is_everything else links ^ before
    revalued = (link for link in links if link.account_id in concerned)
    await refresh_sets_with(tx, {link.resource_id for link in (*moved, *revalued)})
    worst = await _worst_by_account(tx, links)
    if subject_ids or moved or is_everything:
        return Exposed(worst, None)
    return Exposed({key: worst[key] for key in account_ids & worst.keys()}, account_ids)


async def _trace_all(
    tx: Transaction,
    subject_ids: set[str],
    holder_ids: Collection[str],
    now: datetime,
    held: Collection[str],
) -> None:
    holders = Holders((await load_entities(tx, EVERYTHING, holder_ids)).values())
    sets = HolderSets()
    for batch in batches(sorted(subject_ids.union(await _retyped(tx))), SUBJECTS_AT_ONCE):
        await trace(tx, batch, holders, sets, now, held)
    await sets.save(tx)
    await _gather_groups(tx, sets)
    await sets.save(tx)


async def _retyped(tx: Transaction) -> Iterable[str]:
    """Subjects that have a stored reach, but are no longer of a type that is judged."""
    subject = reached_sets.c.entity_id
    gone = select(subject).where(subject == reached_sets.c.id).except_(_JUDGED)
    found: Iterable[str] = await tx.scalars(gone)
    return found


async def _gather_groups(tx: Transaction, sets: HolderSets) -> None:
    """A group reaches all that its counted findings do."""
    pairs = _COUNTED.add_columns(findings.c.group_id, reached_sets.c.set_id).distinct()
    set_ids = defaultdict(set)
    for group_id, set_id in await tx.all(pairs):
        set_ids[group_id].add(set_id)
    several = {frozenset(some) for some in set_ids.values() if len(some) > 1}
    members = await load_members(tx, frozenset().union(*several))
    unions = {
        some: sets.id_of(frozenset().union(*(members[key] for key in some))) for some in several
    }
    wanted = (
        (group_id, _NO_SUBJECT, unions.get(frozenset(some)) or min(some))
        for group_id, some in set_ids.items()
    )
    stored = select(*reached_sets.c[REACHED_COLUMNS]).filter_by(entity_id=_NO_SUBJECT)
    await replace_rows(tx, reached_sets, REACHED_COLUMNS, await tx.all(stored), wanted)


async def _worst_by_account(tx: Transaction, links: Iterable[Link]) -> dict[str, Severity]:
    by_set = (
        _COUNTED.add_columns(reached_sets.c.set_id, func.max(findings.c.severity).label("worst"))
        .where(~findings.c.platform_managed)
        .group_by(reached_sets.c.set_id)
        .subquery()
    )
    member = holder_set_members.c
    by_resource = (
        select(member.resource_id, func.max(by_set.c.worst))
        .join(by_set, by_set.c.set_id == member.set_id)
        .group_by(member.resource_id)
    )
    at_risk = {key: Severity(worst) for key, worst in await tx.all(by_resource)}
    found: dict[str, Severity] = {}
    for link in links:
        if (worst := at_risk.get(link.resource_id)) is not None:
            found[link.account_id] = max(worst, found.get(link.account_id, worst))
    if (shared := found.pop(EVERY_ACCOUNT, None)) is not None:
        accounts = list_entities(EVERYTHING, EntityFilter(types=["account"])).statement
        for key in await tx.scalars(accounts.with_only_columns(entities.c.id)):
            found[key] = max(shared, found.get(key, shared))
    return found
