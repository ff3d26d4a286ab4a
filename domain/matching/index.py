"""What matching remembers of one type's records, read and written only by key."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    Table,
    Text,
    delete,
    func,
    literal,
    select,
    true,
)

from domain.matching.evidence import Links, Pair, Profile, ends
from domain.matching.population import Population
from domain.matching.scoring import Model
from models.bulk import among, batches, insert_rows, select_among, upsert_rows
from models.database import Transaction
from models.matching import match_censuses, match_links, match_profiles, match_terms

# Raise it when profiles, terms or models change meaning, and each index is rebuilt on its next use.
METHOD = 1
_TERM_COLUMNS = ("term", "records", "holders")


@dataclass(frozen=True)
class Census:
    records: int
    changes_left: int  # until the model is too old
    model: Model


class Index:
    def __init__(self, tx: Transaction, type_: str) -> None:
        self._tx, self._type = tx, type_

    async def census(self) -> Census | None:
        table = match_censuses
        row = await self._tx.first(select(table).where(self._ours(table), table.c.method == METHOD))
        return Census(row.records, row.changes_left, Model(**row.model)) if row else None

    async def profiles(self, entity_ids: Iterable[str]) -> dict[str, Profile]:
        table = match_profiles
        statement = select(table.c.entity_id, table.c.profile).where(self._ours(table))
        rows = await select_among(self._tx, statement, table.c.entity_id, sorted(entity_ids))
        return {row.entity_id: row.profile for row in rows}

    async def load_terms(self, population: Population, profiles: Iterable[Profile]) -> set[str]:
        """Load those of the profiles' terms that the population lacks, and return them."""
        table = match_terms
        held = {term for profile in profiles for term in population.terms_of(profile)}
        wanted = {term for term in held if term not in population.counts}
        statement = select(*table.c[_TERM_COLUMNS]).where(self._ours(table))
        rows = await select_among(self._tx, statement, table.c.term, sorted(wanted))
        for term, count, holders in rows:
            population.counts[term], population.holders[term] = count, tuple(holders.split())
        return wanted

    async def load_records(self, population: Population, entity_ids: Iterable[str]) -> None:
        """Load these records' profiles and terms into the population."""
        profiles = await self.profiles(one for one in entity_ids if one not in population.profiles)
        population.profiles.update(profiles)
        await self.load_terms(population, profiles.values())

    async def links_around(self, entity_ids: Iterable[str]) -> Links:
        """Every link that can be reached from these records."""
        table = match_links
        seeds = func.unnest(literal(sorted(entity_ids), ARRAY(Text))).column_valued("seed")
        reached = select(seeds.collate("C").label("id")).cte(recursive=True)
        ours = select(table).where(self._ours(table))
        # The offset keeps each step a look-up by index, whatever the statistics say.
        step = ours.where(table.c.entity_id == reached.c.id).offset(0).lateral()
        reached = reached.union(select(step.c.other_id).select_from(reached.join(step, true())))
        held = ours.where(table.c.entity_id == reached.c.id).offset(0).lateral()
        statement = select(held.c.entity_id, held.c.other_id, held.c.odds).select_from(
            reached.join(held, held.c.entity_id < held.c.other_id)
        )
        return {(left, right): odds for left, right, odds in await self._tx.all(statement)}

    async def start_over(self, population: Population, links: Links) -> set[str]:
        """Replace the whole index. Returns the records that had links before."""
        tx = self._tx
        linked = select(match_links.c.entity_id).where(self._ours(match_links)).distinct()
        were_linked = set(await tx.scalars(linked))
        for table in (match_profiles, match_terms, match_links):
            await tx.execute(delete(table).where(self._ours(table)))
        await self._add_profiles(population, population.profiles)
        rows = _term_rows(population, population.counts)
        await insert_rows(tx, match_terms, _TERM_COLUMNS, rows, type=self._type)
        await self._add_links(links)
        return were_linked

    async def save_records(
        self, population: Population, entity_ids: Collection[str], terms: Collection[str]
    ) -> None:
        """Write changed records and terms, and delete those that the population has lost."""
        await self._delete(match_profiles.c.entity_id, entity_ids)
        await self._add_profiles(
            population, (one for one in entity_ids if one in population.profiles)
        )
        await self._delete(match_terms.c.term, (one for one in terms if not population.counts[one]))
        rows = _term_rows(population, (one for one in terms if population.counts[one]))
        await upsert_rows(
            self._tx, match_terms, _TERM_COLUMNS, rows, overwrite=_TERM_COLUMNS[1:], type=self._type
        )

    async def relink(self, changed: Collection[str], dropped: Iterable[Pair], added: Links) -> None:
        """`dropped` is all the links that the `changed` records had."""
        table = match_links
        for batch in batches(dropped):
            linked = ends(batch)
            theirs = [one for one in linked if one in changed]
            either = among(table.c.entity_id, theirs) | among(table.c.other_id, theirs)
            chosen = (self._ours(table), among(table.c.entity_id, linked), either)
            await self._tx.execute(delete(table).where(*chosen))
        await self._add_links(added)

    async def save_census(self, census: Census) -> None:
        columns = ("method", "records", "changes_left", "model")
        row = (METHOD, census.records, census.changes_left, asdict(census.model))
        await upsert_rows(
            self._tx, match_censuses, columns, [row], overwrite=columns, type=self._type
        )

    def _ours(self, table: Table) -> ColumnElement[bool]:
        return table.c.type == self._type

    async def _delete(self, key: Column[str], values: Iterable[str]) -> None:
        for batch in batches(values):
            await self._tx.execute(
                delete(key.table).where(self._ours(key.table), among(key, batch))
            )

    async def _add_profiles(self, population: Population, entity_ids: Iterable[str]) -> None:
        rows = ((one, population.profiles[one]) for one in sorted(entity_ids))
        await insert_rows(self._tx, match_profiles, ("entity_id", "profile"), rows, type=self._type)

    async def _add_links(self, links: Links) -> None:
        rows = sorted((*way, odds) for pair, odds in links.items() for way in (pair, pair[::-1]))
        columns = ("entity_id", "other_id", "odds")
        await insert_rows(self._tx, match_links, columns, rows, type=self._type)


def _term_rows(population: Population, terms: Iterable[str]) -> Iterable[tuple[str, int, str]]:
    """In the order of their index, which PostgreSQL writes fastest."""
    counts, holders = population.counts, population.holders
    return ((term, counts[term], " ".join(holders.get(term, ()))) for term in sorted(terms))
