"""Bringing groups of likely duplicates up to date, at a cost in step with what has changed."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import select

from domain.matching.apart import pairs_kept_apart
from domain.matching.clustering import Group, form_groups
from domain.matching.deals import DEALS
from domain.matching.evidence import Pair, Profile, ends
from domain.matching.index import Census, Index
from domain.matching.learning import link_all
from domain.matching.organisations import ORGANISATIONS
from domain.matching.people import PEOPLE
from domain.matching.population import Population
from domain.matching.scoring import Scorer
from domain.store.entities import load_entities
from domain.tenancy.visibility import EVERYTHING
from models.base import valid
from models.bulk import batches
from models.database import Transaction
from models.spine import entities

_KINDS = {
    **dict.fromkeys(("contact", "lead", "student", "team_member"), PEOPLE),
    **dict.fromkeys(("account", "vendor"), ORGANISATIONS),
    "opportunity": DEALS,
}
MATCHED_TYPES = tuple(_KINDS)
MATCHED_FIELDS = {name: kind.reads for name, kind in _KINDS.items()}

# Once this share of the records has changed, all are matched afresh. So the result depends little
# on the order in which they came, and each change still costs no more than a few records do.
_STALE_SHARE = 0.25
_LOADED_AT_ONCE = 5_000


@dataclass(frozen=True)
class Regrouping:
    touched: set[str]  # every entity whose group may have changed
    groups: list[Group]  # all the groups that those are now in


async def regroup(tx: Transaction, type_: str, entity_ids: Collection[str]) -> Regrouping:
    """Take in entities that were created, changed, removed, merged or kept apart."""
    index, given = Index(tx, type_), set(entity_ids)
    current = await _read_profiles(tx, type_, given)
    if census := await index.census():
        known = await index.profiles(given)
        changed = {one for one in given if current.get(one) != known.get(one)}
        if len(changed) <= census.changes_left:
            old, new = (
                {one: each[one] for one in changed & each.keys()} for each in (known, current)
            )
            return await _match_changes(tx, type_, given, census, old, new)
    return await _match_all(tx, type_, given, current)


async def _match_all(
    tx: Transaction, type_: str, given: set[str], profiles: dict[str, Profile]
) -> Regrouping:
    """`profiles` are those of the `given` entities."""
    everyone = await tx.scalars(
        select(entities.c.id).where(valid(entities), entities.c.type == type_)
    )
    profiles |= await _read_profiles(tx, type_, (one for one in everyone if one not in given))
    scorer, links = await asyncio.to_thread(link_all, _KINDS[type_], profiles)

    index = Index(tx, type_)
    were_linked = await index.start_over(scorer.population, links)
    await index.save_census(Census(len(profiles), int(len(profiles) * _STALE_SHARE), scorer.model))
    linked = ends(links)
    groups = await asyncio.to_thread(form_groups, links, await pairs_kept_apart(tx, linked), scorer)
    return Regrouping(given | were_linked | linked, groups)


async def _match_changes(
    tx: Transaction,
    type_: str,
    given: set[str],
    census: Census,
    old: Mapping[str, Profile],
    new: Mapping[str, Profile],
) -> Regrouping:
    """`old` and `new` are the profiles that have changed, as they were and as they are."""
    index, changed = Index(tx, type_), {*old, *new}
    population = Population(_KINDS[type_], census.records)
    population.profiles.update(old)
    terms = await index.load_terms(population, [*old.values(), *new.values()])
    population.remove(old)
    pairs = set(population.add(new))
    await index.save_records(population, changed, terms)
    await index.save_census(
        Census(population.records, census.changes_left - len(changed), census.model)
    )

    before = await index.links_around(given | ends(pairs))
    dropped = {pair for pair in before if not changed.isdisjoint(pair)}
    kept = {pair: odds for pair, odds in before.items() if pair not in dropped}
    # Those that were linked only through a changed record may be duplicates of each other.
    bereft = ends(dropped) - changed
    await index.load_records(population, bereft)
    pairs.update(pair for pair in population.pairs_among(bereft) if pair not in kept)

    await index.load_records(population, ends(pairs))
    scorer = Scorer(population, census.model)
    added = await asyncio.to_thread(scorer.link, pairs)
    await index.relink(changed, dropped, added)

    touched = _connected(given | bereft, kept | added)
    links = {pair: odds for pair, odds in (kept | added).items() if pair[0] in touched}
    linked = ends(links)
    await index.load_records(population, linked)
    return Regrouping(touched, form_groups(links, await pairs_kept_apart(tx, linked), scorer))


async def _read_profiles(
    tx: Transaction, type_: str, entity_ids: Iterable[str]
) -> dict[str, Profile]:
    """The profiles of those entities that are live, of this type, and not placeholders."""
    profiles = {}
    for batch in batches(sorted(entity_ids), _LOADED_AT_ONCE):
        for entity in (await load_entities(tx, EVERYTHING, batch)).values():
            takes_part = entity.is_live and entity.type == type_ and not entity.placeholder
            if takes_part and (profile := _KINDS[type_].profile_of(entity)):
                profiles[entity.id] = profile
    return profiles


def _connected(seeds: set[str], links: Iterable[Pair]) -> set[str]:
    neighbours = defaultdict(list)
    for left, right in links:
        neighbours[left].append(right)
        neighbours[right].append(left)
    reached, waiting = set(seeds), list(seeds)
    while waiting:
        found = [one for one in neighbours.get(waiting.pop(), ()) if one not in reached]
        reached.update(found)
        waiting += found
    return reached
