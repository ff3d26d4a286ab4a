"""Searching."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import ARRAY, Integer, Text, column, func, literal, select, true

from domain.errors import TooLarge
from domain.knowledge.passages import Passage, select_passages
from domain.paging import Listing, Ordering
from domain.registry.text import storable
from domain.search.blending import Place, blend
from domain.search.embedder import Embedder
from domain.search.entries import MOST_HITS, match_entities, match_titles
from domain.search.excerpts import OF_DOCUMENT, body_of
from domain.search.ranking import Question
from domain.search.relevance import Match, Scope, match_meaning, match_words
from domain.search.snippets import snippet_of, snippet_of_prose
from domain.search.spelling import Word, look_up
from domain.search.stems import stems_of, telling_words
from domain.search.terms import Terms
from domain.search.texts import FieldText, texts_of
from domain.search.vectors import has_pgvector
from domain.search.words import as_one_word, words_of
from domain.store.entities import ENTITY_COLUMNS, entity_from
from domain.store.entity import Entity
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, AnySelect, Key, valid
from models.database import Transaction
from models.knowledge import documents, passages
from models.search import own_search_entries
from models.spine import entities

LONGEST_TEXT = 500
MOST_WORDS = 100
DOCUMENTS = "document"  # among the types to search
_MOST_WORDS_TO_CORRECT = 8  # a longer text has been pasted, not typed
_CODE = re.compile(r"(?=.*(?:[\d@]|\w\.\w))\S+")  # an id, an email address or a domain
_ENDS_IN_DOMAIN = re.compile(r"\S+\.[A-Za-z]+")


@dataclass(frozen=True)
class Hit:
    """It has an entity or a passage."""

    title: str
    snippet: str
    entity: Entity | None = None
    passage: Passage | None = None


async def search(
    tx: Transaction,
    visibility: Visibility,
    text: str,
    types: Sequence[str] | None = None,
    embedder: Embedder | None = None,
) -> Listing[Hit]:
    """Without an embedder, by words alone."""
    if len(text) > LONGEST_TEXT:
        raise TooLarge(f"text may be up to {LONGEST_TEXT} characters long", field="text")
    scope = Scope(visibility, None if types is None else _types_named(visibility, types))
    question = await _question(tx, scope, text)
    entries = await match_entities(tx, *scope, question) if question.words else []
    if scope.types is None or OF_DOCUMENT in scope.types:
        entries += await match_titles(tx, visibility, text)
    stems, is_code = sorted(set(stems_of(text))), bool(_CODE.fullmatch(text.strip()))
    by_words = await match_words(tx, scope, stems, needs_all=is_code) if stems else []
    by_meaning = await _by_meaning(tx, scope, text, embedder) if embedder and not is_code else []

    places = blend(entries, by_words, by_meaning)[:MOST_HITS]
    with_every_word = {one.id for one in entries}
    worst_first = sorted((*by_words, *by_meaning), key=lambda one: one.score)
    reasons = {one.subject_id: one for one in worst_first if one.subject_id not in with_every_word}
    return Listing(
        *_listed(visibility, places), partial(_hit, visibility, question, stems, reasons)
    )


def _types_named(visibility: Visibility, names: Sequence[str]) -> list[str]:
    """A tenant may have a type of its own called `document`, and then the word means both."""
    types = set()
    for name in names:
        if means_documents := name.strip().casefold() == DOCUMENTS:
            types.add(OF_DOCUMENT)
        if not means_documents or visibility.schema.find(name):
            types.add(visibility.schema.require(name, "types").name)
    return sorted(types)


async def _question(tx: Transaction, scope: Scope, text: str) -> Question:
    typed = words_of(text)
    if len(typed) > MOST_WORDS:
        raise TooLarge(f"text may have up to {MOST_WORDS} words", field="text")
    words = [
        await look_up(tx, *scope, word) if len(typed) <= _MOST_WORDS_TO_CORRECT else Word(word)
        for word in dict.fromkeys(typed)
    ]
    suffix = typed[-1] if typed and _ENDS_IN_DOMAIN.fullmatch(text.strip()) else None
    return Question(Terms(tx.tenant_id), words, as_one_word(typed), suffix)


async def _by_meaning(tx: Transaction, scope: Scope, text: str, embedder: Embedder) -> list[Match]:
    """Gibberish has a vector too, which lies near other gibberish, such as names and codes."""
    model = embedder.model
    if not (model and any(map(model.knows, telling_words(text))) and await has_pgvector(tx)):
        return []
    vector = await asyncio.to_thread(model.embed, storable(text))
    return await match_meaning(tx, scope, model.key, vector, embedder.cutoff)


def _listed(visibility: Visibility, places: Sequence[Place]) -> tuple[AnySelect, Ordering]:
    """The index trails a write by one job, so the entity has the last word on being shown."""
    numbers = (literal([one[at] for one in places], ARRAY(Integer)) for at in range(3))
    named = (column(name, Integer) for name in Place._fields[:3])
    listed = func.unnest(*numbers, literal([one.id for one in places], ARRAY(Text)))
    best = listed.table_valued(*named, column("id", Key)).render_derived("best")
    # With a limit each join stays a lookup by id, which is made only until the page is full.
    ordered = select(best).order_by(*best.c).limit(MOST_HITS).subquery("ordered")
    aliases = select(own_search_entries.c.aliases).where(
        own_search_entries.c.tenant_id == entities.c.tenant_id,
        own_search_entries.c.id == entities.c.id,
    )
    entity = (
        select(*ENTITY_COLUMNS, aliases.scalar_subquery().label("aliases"))
        .where(valid(entities), entities.c.id == ordered.c.id, visibility.of_entity(entities))
        .where(entities.c.removed_at.is_(None), entities.c.merged_into.is_(None))
        .limit(1)
        .lateral("entity")
    )
    passage = (
        select_passages(visibility)
        .add_columns(documents.c.title)
        .where(passages.c.id == ordered.c.id)
        .limit(1)
        .lateral("passage")
    )
    statement = (
        select(entity, passage)
        .select_from(ordered.outerjoin(entity, true()).outerjoin(passage, true()))
        .where(entity.c.id.is_not(None) | passage.c.id.is_not(None))
    )
    return statement, Ordering(ordered.c)


def _hit(
    visibility: Visibility,
    question: Question,
    stems: Sequence[str],
    reasons: Mapping[str, Match],
    row: AnyRow,
) -> Hit:
    if row[0] is None:
        passage = Passage._make(row[len(Entity._fields) + 1 :][: len(Passage._fields)])
        return Hit(row.title, snippet_of_prose(stems, passage.text), passage=passage)
    entity = entity_from(row, visibility)
    if (reason := reasons.get(entity.id)) and (prose := body_of(reason.text)):
        return Hit(entity.name, snippet_of_prose(stems, prose, reason.field), entity)
    aliases = (FieldText(*one) for one in row.aliases or ())
    texts = [
        *texts_of(visibility.schema.types[entity.type], entity),
        *(one for one in aliases if visibility.sees(entity.type, one.field)),
    ]
    return Hit(entity.name, snippet_of(question, entity.name, texts), entity)
