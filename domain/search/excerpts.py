"""The index of prose: documents' passages, and what is written in records' fields.

An excerpt comes from one field, so a hidden field can be left out whole, vector and all. It opens
with a line that says what it is from: a name or a title, which cannot be hidden apart from it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import delete, select, update

from domain.ids import digest
from domain.knowledge.documents import Document
from domain.knowledge.passages import passage_from, select_passages
from domain.knowledge.splitting import split_text
from domain.outbox.queue import JobKind, enqueue
from domain.registry.catalogue import TYPES
from domain.registry.model import EntityType, Kind
from domain.search.stems import stems_of
from domain.search.terms import MOST_CHARACTERS, Terms
from domain.search.texts import Record
from domain.tenancy.visibility import EVERYTHING
from models.base import AnyRow
from models.bulk import among, insert_rows, select_among
from models.database import Transaction
from models.knowledge import passages
from models.search import search_excerpts

OF_DOCUMENT = ""  # in place of an entity's type. It sorts first, and so is embedded first

_PROSE = frozenset({"description", "body", "mitigation", "industry"})
_FEWEST_WORDS = 3  # in a tenant's own field, which otherwise holds a label or a code
_PROPERLY_NAMED = ("domain", "email")  # the natural keys of companies and people
_NAME_LENGTH = 200

_excerpts = search_excerpts.c
_STORED = select(*_excerpts["id", "subject_id", "private_to"])


class Excerpt(NamedTuple):
    subject_id: str  # of an entity, or of a passage
    type: str
    field: str
    text: str
    private_to: str | None = None
    document_id: str | None = None

    @property
    def id(self) -> str:
        return digest(self.subject_id, self.type, self.field, self.text)


def prose_of(entity_type: EntityType, record: Record) -> Iterator[tuple[str, str]]:
    """Fields and their excerpts. Each field has its own limit, so that none shortens another."""
    name = " ".join(record.name[:_NAME_LENGTH].split())
    is_title = not entity_type.is_graph and entity_type.natural_key not in _PROPERLY_NAMED
    if is_title and sum(word[:2].isalpha() for word in name.split()) > 1:
        yield "name", name
    for field in _prose_fields(entity_type):
        value = record.fields.get(field)
        if isinstance(value, str) and (field in _PROSE or len(value.split()) >= _FEWEST_WORDS):
            yield from ((field, f"{name}\n{text}") for text in split_text(value[:MOST_CHARACTERS]))


def body_of(text: str) -> str:
    """An excerpt without its opening line."""
    return text.partition("\n")[2]


async def index_records(
    tx: Transaction, entity_ids: Sequence[str], wanted: Iterable[Excerpt]
) -> None:
    await _replace(tx, await select_among(tx, _STORED, _excerpts.subject_id, entity_ids), wanted)


async def index_document(tx: Transaction, document: Document) -> None:
    own = select_passages(EVERYTHING).where(passages.c.document_id == document.id)
    wanted = [
        Excerpt(one.id, OF_DOCUMENT, "", f"{opening}\n{one.text}", document_id=document.id)
        for one in map(passage_from, await tx.all(own))
        for opening in [_opening(document.title, one.heading or "")]
    ]
    await _replace(tx, await tx.all(_STORED.filter_by(document_id=document.id)), wanted)


def _opening(title: str, heading: str) -> str:
    """The end of a long heading is kept, as that is the section's own."""
    is_repeated = heading.casefold().startswith(title.casefold())
    parts = ("" if is_repeated else title[:_NAME_LENGTH], heading[-_NAME_LENGTH:])
    return ": ".join(filter(None, parts))


async def _replace(tx: Transaction, stored: Sequence[AnyRow], wanted: Iterable[Excerpt]) -> None:
    """An excerpt whose text is the same keeps its row, and so its vector."""
    old, new = {row.id: row.private_to for row in stored}, {one.id: one for one in wanted}
    if gone := old.keys() - new.keys():
        await tx.execute(delete(search_excerpts).where(among(_excerpts.id, gone)))
    owners = {key: new[key].private_to for key in old.keys() & new.keys()}
    moved = {key: owner for key, owner in owners.items() if owner != old[key]}
    for owner in set(moved.values()):
        theirs = among(_excerpts.id, (key for key in moved if moved[key] == owner))
        await tx.execute(update(search_excerpts).where(theirs).values(private_to=owner))
    if added := {key: one for key, one in new.items() if key not in old}:
        columns = ("id", *Excerpt._fields, "length", "terms")
        await insert_rows(tx, search_excerpts, columns, _rows(Terms(tx.tenant_id), added))
        await enqueue(tx, JobKind.EMBED, None, lane=None)


def _rows(terms: Terms, excerpts: Mapping[str, Excerpt]) -> Iterator[tuple[object, ...]]:
    for key, one in excerpts.items():
        stems = stems_of(one.text)
        yield key, *one, len(stems), terms.counted(stems, is_passage=bool(one.document_id))


@lru_cache(1024)
def _prose_fields(entity_type: EntityType) -> list[str]:
    built_in = TYPES[entity_type.name].field if entity_type.name in TYPES else {}
    of_others = {name for reference in entity_type.references for name in reference.fields}
    skipped = {"name", "owner", *of_others, *built_in} - _PROSE
    return [
        one.name for one in entity_type.fields if one.kind is Kind.TEXT and one.name not in skipped
    ]
