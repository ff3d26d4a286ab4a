"""Follows subjects and their paths to the linked resources that they reach."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cache

from sqlalchemy import select

from domain.authority.paths import path_id
from domain.exposure.automations import Traits
from domain.exposure.holders import Holders, Holding
from domain.exposure.sets import HolderSets, load_members, replace_rows
from domain.findings.facts import Facts
from domain.findings.subjects import find_stand_ins, load_subjects
from models.base import AnyRow
from models.bulk import select_among
from models.database import Transaction
from models.exposure import exposing_automations, reached_sets

REACHED_COLUMNS = ("id", "entity_id", "set_id")

Reached = dict[tuple[str, str], Holding]  # by a subject or path, and its subject


async def trace(
    tx: Transaction,
    entity_ids: Collection[str],
    holders: Holders,
    sets: HolderSets,
    now: datetime,
    held: Collection[str],
) -> None:
    """What `held` subjects reached stays within their reach, as their findings stay open."""
    subjects = await load_subjects(tx, entity_ids if holders.ids else (), now)
    stand_ins = await find_stand_ins(subjects.graph, subjects.facts)
    judged = {key: facts for key, facts in subjects.facts.items() if key not in stand_ins}
    columns = select(*reached_sets.c[REACHED_COLUMNS])
    stored = await select_among(tx, columns, reached_sets.c.entity_id, entity_ids)

    reached = dict(_reached(tx, judged.values(), holders))
    kept = [row for row in stored if row.entity_id in held and row.entity_id in judged]
    _keep(reached, kept, await load_members(tx, {row.set_id for row in kept}), holders)
    rows = ((*key, sets.id_of(holding)) for key, holding in reached.items() if holding)
    await replace_rows(tx, reached_sets, REACHED_COLUMNS, stored, rows)

    traits = (
        _traits(facts)
        for key, facts in judged.items()
        if reached[key, key] and facts.entity.type != "credential"
    )
    known = select(*exposing_automations.c[Traits._fields])
    before = await select_among(tx, known, exposing_automations.c.id, entity_ids)
    await replace_rows(tx, exposing_automations, Traits._fields, before, traits)


def _reached(
    tx: Transaction, subjects: Iterable[Facts], holders: Holders
) -> Iterator[tuple[tuple[str, str], Holding]]:
    @cache  # subjects with one role share their sets, which can be large
    def union(parts: frozenset[Holding]) -> Holding:
        return frozenset().union(*parts)

    for facts in subjects:
        key, each = facts.entity.id, list(map(holders.reached_by, facts.reaches))
        yield (key, key), union(frozenset(each))
        for reach, holding in zip(facts.reaches, each, strict=True):
            if holding and facts.entity.type == "workload":
                path = path_id(tx.tenant_id, key, reach.identity.id, reach.resource.id)
                yield (path, key), holding


def _keep(
    reached: Reached, rows: Iterable[AnyRow], members: Mapping[str, Holding], holders: Holders
) -> None:
    for key, entity_id, set_id in rows:
        earlier = members[set_id] & holders.ids
        reached[key, entity_id] = reached.get((key, entity_id), frozenset()) | earlier


def _traits(facts: Facts) -> Traits:
    return Traits(
        facts.entity.id,
        ownerless=not any(one.is_active for one in facts.ownerships),
        calls_model=any(host.fields.get("egress") == "llm" for host in facts.hosts),
        calls_outside=bool(facts.outside_hosts),
        platform_managed=facts.is_platform_managed,
    )
