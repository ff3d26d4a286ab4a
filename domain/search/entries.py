"""The entities that have every word of a text, and the documents that have it as their title."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Integer, case, func, literal, select, true

from domain.knowledge.passages import select_passages
from domain.registry.text import storable
from domain.search.blending import Entry
from domain.search.ranking import Grade, Question
from domain.search.terms import MOST_RANKED, matches
from domain.store.entity import lookup_key
from domain.tenancy.visibility import Visibility
from models.base import AnySelect
from models.database import Transaction
from models.knowledge import documents, passages
from models.search import own_search_entries

MOST_HITS = 1_000

_entries = own_search_entries.c


async def match_entities(
    tx: Transaction, visibility: Visibility, types: Sequence[str] | None, question: Question
) -> list[Entry]:
    """Where there are too many to rank them all, it takes some of each grade, the best first."""
    grade = _grade(visibility, question)
    graded = select(grade.label("grade"), *_entries["name_length", "id"]).where(
        visibility.of_entity(own_search_entries),
        true() if types is None else _entries.type.in_(types),
    )
    found, candidates = await _best(tx, graded, question.candidates())
    if candidates < MOST_RANKED:
        return found
    found = []
    for wanted, lookup in question.lookups().items():
        found += (await _best(tx, graded.where(grade == wanted), lookup))[0]
        if len(found) >= MOST_HITS:
            break
    return found[:MOST_HITS]


async def _best(tx: Transaction, graded: AnySelect, lookup: str) -> tuple[list[Entry], int]:
    """Also how many it ranked. One has no grade if a word is missing or only in a hidden field."""
    some = graded.where(matches(_entries.terms, lookup)).limit(MOST_RANKED).subquery("some")
    rows = await tx.all(select(some, func.count().over()).order_by(*some.c).limit(MOST_HITS))
    return [Entry(*row[:3]) for row in rows if row.grade is not None], rows[0][3] if rows else 0


async def match_titles(tx: Transaction, visibility: Visibility, text: str) -> list[Entry]:
    statement = select_passages(visibility).where(
        documents.c.title_key == lookup_key(storable(text)), passages.c.position == 0
    )
    found = await tx.scalars(statement.order_by(passages.c.id).limit(MOST_HITS))
    # As if its name were longer, so that it follows an entity of the same name.
    return [Entry(Grade.WHOLE_NAME, 2**31 - 1, key) for key in found]


def _grade(visibility: Visibility, question: Question) -> ColumnElement[int]:
    def graded(hidden_fields: frozenset[str]) -> ColumnElement[int]:
        grades = question.grades(hidden_fields).items()
        return case(*((matches(_entries.terms, query), literal(n, Integer)) for n, query in grades))

    types_hiding = defaultdict(list)
    for type_, fields in visibility.hidden_fields.items():
        types_hiding[fields].append(type_)
    partly = [(_entries.type.in_(types), graded(fields)) for fields, types in types_hiding.items()]
    return case(*partly, else_=graded(frozenset())) if partly else graded(frozenset())
