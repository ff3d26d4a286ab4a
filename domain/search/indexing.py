"""Keeps the index in step with the entities."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select, true

from domain.ids import digest
from domain.registry.schema import Schema
from domain.search.excerpts import Excerpt, index_records, prose_of
from domain.search.spelling import Name, learn_names
from domain.search.terms import Terms
from domain.search.texts import NAME, FieldText, aliases_of, texts_of
from domain.store.entity import Fields
from domain.tenancy.tenants import load_tenant
from models.base import valid
from models.bulk import among, batches, select_among, upsert_rows
from models.database import Transaction
from models.search import search_entries
from models.spine import entities


class _Record(NamedTuple):
    id: str
    type: str
    private_to: str | None
    name: str
    source_id: str
    fields: Fields
    merged_into: str | None


class _Entry(NamedTuple):
    id: str
    type: str
    private_to: str | None
    name_length: int
    terms: str
    aliases: list[tuple[str, str, bool]] | None


_LAST_FEW = 1_000

_CURRENT = select(*entities.c[_Record._fields]).where(valid(entities))
_LIVE = _CURRENT.where(entities.c.removed_at.is_(None), entities.c.merged_into.is_(None))
_FINGERPRINTS = select(*search_entries.c["id", "fingerprint"])
_COLUMNS = (*_Entry._fields, "fingerprint")


async def update_index(tx: Transaction, changed_ids: Collection[str]) -> None:
    if not changed_ids:
        return
    schema = (await load_tenant(tx)).schema
    names: set[Name] = set()
    ordered = sorted({*changed_ids, *await _survivors_ever(tx, changed_ids)})
    # GIN gathers new terms in a list that every search reads. A long one makes a bulk write twice
    # as fast, so the last few entries are written with a short one, which empties it.
    for part, list_size in ((ordered[:-_LAST_FEW], "8MB"), (ordered[-_LAST_FEW:], "256kB")):
        for batch in batches(part):
            await tx.execute(select(func.set_config("gin_pending_list_limit", list_size, true())))
            names |= await _index(tx, schema, batch)
    await learn_names(tx, names)


async def _survivors_ever(tx: Transaction, entity_ids: Iterable[str]) -> set[str]:
    """Past ones too, since a record that is parted from its survivor takes its name along."""
    merged = select(entities.c.merged_into).where(entities.c.merged_into.is_not(None))
    return {row[0] for row in await select_among(tx, merged, entities.c.id, entity_ids)}


async def _index(tx: Transaction, schema: Schema, entity_ids: Sequence[str]) -> set[Name]:
    """Returns the names in the entries that it wrote."""
    rows = await select_among(tx, _LIVE, entities.c.id, entity_ids)
    live = {row[0]: _Record._make(row) for row in rows}
    aliases = await _load_aliases(tx, schema, live)
    rows = await select_among(tx, _FINGERPRINTS, search_entries.c.id, entity_ids)
    stored = {row.id: row.fingerprint for row in rows}
    if gone := stored.keys() - live.keys():
        await tx.execute(delete(search_entries).where(among(search_entries.c.id, gone)))
    terms, names = Terms(tx.tenant_id), set[Name]()

    def new_entries() -> Iterator[tuple[object, ...]]:
        for record in live.values():
            also = aliases.get(record.id, [])
            entry = _entry(terms, schema, record, also)
            # Many changes are to numbers and dates, and leave the entry as it is.
            if (fingerprint := digest(*entry)) != stored.get(record.id):
                for name in (record.name, *(one.text for one in also if one.field == NAME)):
                    names.add(Name(name, record.type, record.private_to))
                yield *entry, fingerprint

    await upsert_rows(tx, search_entries, _COLUMNS, new_entries(), overwrite=_COLUMNS[1:])
    prose = (
        Excerpt(record.id, record.type, field, text, record.private_to)
        for record in live.values()
        for field, text in prose_of(schema.types[record.type], record)
    )
    await index_records(tx, entity_ids, prose)
    return names


async def _load_aliases(
    tx: Transaction, schema: Schema, survivors: Mapping[str, _Record]
) -> dict[str, list[FieldText]]:
    aliases: defaultdict[str, list[FieldText]] = defaultdict(list)
    statement = _CURRENT.order_by(entities.c.id)
    for row in await select_among(tx, statement, entities.c.merged_into, survivors):
        survivor = survivors[row.merged_into]
        # Whoever may see the survivor must be allowed to see what leads to it.
        if row.type == survivor.type and row.private_to in (None, survivor.private_to):
            aliases[survivor.id] += aliases_of(schema.types[row.type], _Record._make(row))
    return aliases


def _entry(terms: Terms, schema: Schema, record: _Record, aliases: Sequence[FieldText]) -> _Entry:
    texts = (*texts_of(schema.types[record.type], record), *aliases)
    return _Entry(
        record.id,
        record.type,
        record.private_to,
        len(record.name),
        terms.vector(record.name, texts),
        [(*one,) for one in dict.fromkeys(aliases)] or None,
    )
