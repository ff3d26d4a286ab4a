"""The entities that have every word of a text, and the documents that have it as their title."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Integer, Text, bindparam, case, literal, select, true

from domain.knowledge.passages import select_passages
from domain.registry.text import storable
from domain.search.blending import Entry
from domain.search.ranking import Grade, Question
from domain.search.terms import matches
from domain.store.entity import lookup_key
from domain.tenancy.visibility import Visibility
from models.database import Transaction
from models.knowledge import documents, passages
from models.search import own_search_entries

MOST_HITS = 1_000
MOST_RANKED = 10_000  # of one grade, since each has to be read

_entries = own_search_entries.c


async def match_entities(
    tx: Transaction, visibility: Visibility, types: Sequence[str] | None, question: Question
) -> list[Entry]:
    """Where there are too many for one look, it takes a grade at a time until it has enough."""
    grade = _grade(visibility, question)
    candidates = (
        select(*_entries["name_length", "id"])
        .where(matches(_entries.terms, bindparam("lookup", type_=Text)))
        .where(visibility.of_entity(own_search_entries))
        .where(true() if types is None else _entries.type.in_(types))
    )
    # Few have each of several words, as a rule, and then one lookup finds every grade.
    if len(question.words) > 1:
        graded = candidates.add_columns(grade).limit(MOST_HITS)
        if len(rows := await tx.all(graded, lookup=question.candidates())) < MOST_HITS:
            return [Entry(row[2], *row[:2]) for row in rows if row[2] is not None]
    some = candidates.where(grade == bindparam("grade")).limit(MOST_RANKED).subquery("some")
    best, found = select(some).order_by(*some.c).limit(MOST_HITS), list[Entry]()
    for wanted, lookup in question.lookups.items():
        found += (Entry(wanted, *row) for row in await tx.all(best, lookup=lookup, grade=wanted))
        if len(found) >= MOST_HITS:
            break
    return found[:MOST_HITS]


async def match_titles(tx: Transaction, visibility: Visibility, text: str) -> list[Entry]:
    statement = select_passages(visibility).where(
        documents.c.title_key == lookup_key(storable(text)), passages.c.position == 0
    )
    found = await tx.scalars(statement.order_by(passages.c.id).limit(MOST_HITS))
    # As if its name were longer, so that it follows an entity of the same name.
    return [Entry(Grade.WHOLE_NAME, 2**31 - 1, key) for key in found]


def _grade(visibility: Visibility, question: Question) -> ColumnElement[int]:
    """Null where a word is missing, or only in a hidden field."""

    def graded(hidden_fields: frozenset[str]) -> ColumnElement[int]:
        grades = question.grades(hidden_fields).items()
        return case(*((matches(_entries.terms, query), literal(n, Integer)) for n, query in grades))

    types_hiding = defaultdict(list)
    for type_, fields in visibility.hidden_fields.items():
        types_hiding[fields].append(type_)
    partly = [(_entries.type.in_(types), graded(fields)) for fields, types in types_hiding.items()]
    return case(*partly, else_=graded(frozenset())) if partly else graded(frozenset())
