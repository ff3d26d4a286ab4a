"""The excerpts that bear on a text, by its words and by its meaning.

Both are worked out over just what the caller sees. There is no approximate index: one would rank
every tenant's vectors and hidden ones together, and filter afterwards.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    CTE,
    REAL,
    ColumnElement,
    Float,
    FromClause,
    Integer,
    Subquery,
    Text,
    cast,
    func,
    literal,
    literal_column,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import TSQUERY, distinct_on

from domain.knowledge.documents import is_shown
from domain.search.terms import Terms, all_of, any_of
from domain.search.vectors import as_vector, signature_of
from domain.tenancy.visibility import Visibility
from models.bulk import among_few
from models.database import Transaction
from models.knowledge import documents
from models.search import own_search_excerpts, search_excerpts

MOST_EXCERPTS = 100  # by words, and as many by meaning
MOST_RANKED = 2_000  # records' excerpts with any one word, and as many with them all
PER_DOCUMENT = 3
_SHORTLIST = 500
_MOST_COUNTED = 50_000  # excerpts, to judge how rare a word is

# BM25's usual constants, and the stems in a usual paragraph.
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.75, 50


class Match(NamedTuple):
    subject_id: str
    document_id: str | None
    field: str
    text: str
    score: float  # from 0 to 1
    has_every_word: bool = False


class Scope(NamedTuple):
    visibility: Visibility
    types: Sequence[str] | None = None  # with `OF_DOCUMENT` among them, for documents

    def covers(self, excerpts: FromClause) -> ColumnElement[bool]:
        visibility, own = self.visibility, excerpts.c
        shown = select(documents.c.id).where(is_shown(visibility))
        test = visibility.of_entity(excerpts) & (
            own.document_id.is_(None) | own.document_id.in_(shown)
        )
        if visibility.hidden_fields:
            test &= (own.type + "." + own.field).not_in(visibility.hidden_subjects)
        return test if self.types is None else test & own.type.in_(self.types)


async def match_words(
    tx: Transaction, scope: Scope, stems: Sequence[str], *, needs_all: bool
) -> list[Match]:
    """BM25, as a share of the most that these stems could score."""
    index = Terms(tx.tenant_id)
    terms = list(map(index.stem, stems))
    wanted = literal(terms, ARRAY(Text))
    some = _holders(scope, _lookups(index.passage, terms, needs_all), wanted)
    term = func.unnest(some.c.held).table_valued("lexeme", "positions").lateral("term")
    times = func.cardinality(term.c.positions, type_=Float)
    lengthiness = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT / _USUAL_LENGTH * cast(some.c.length, Float)
    strength = (times / (times + _SATURATION * lengthiness)).label("strength")
    found = (
        select(*some.c["id", "subject_id", "document_id"], term.c.lexeme, strength)
        .join_from(some, term, true())
        .cte("found")
    )

    asked = func.unnest(wanted).table_valued("lexeme").render_derived("asked")
    everything = select(search_excerpts.c.type).where(scope.covers(search_excerpts))
    counts = (
        select(func.count()).select_from(rows).scalar_subquery()
        for rows in (everything.limit(_MOST_COUNTED).subquery(), some)
    )
    total = cast(func.greatest(*counts), Float)
    rarity = func.ln((total + 1) / (cast(func.count(found.c.id), Float) + 0.5))
    rarities = (
        select(asked.c.lexeme, rarity.label("rarity"))
        .outerjoin_from(asked, found, found.c.lexeme == asked.c.lexeme)
        .group_by(asked.c.lexeme)
        .cte("rarities")
    )
    most = select(func.sum(rarities.c.rarity)).scalar_subquery()
    scored = (
        select(
            *found.c["id", "subject_id", "document_id"],
            (func.sum(found.c.strength * rarities.c.rarity) / most).label("score"),
            (func.count() == len(terms)).label("has_every_word"),
        )
        .join_from(found, rarities, found.c.lexeme == rarities.c.lexeme)
        .group_by(*found.c["id", "subject_id", "document_id"])
    )
    return await _best(tx, scored.subquery("scored"))


def _lookups(passage: str, terms: Sequence[str], needs_all: bool) -> dict[str, int | None]:
    """Tsqueries, with their limits. Passages have none, or one long document could fill it."""
    of_records = (all_of(terms), *(() if needs_all or len(terms) == 1 else terms))
    limits: dict[str, int | None] = {f"{query} & !{passage}": MOST_RANKED for query in of_records}
    return limits | {f"{(all_of if needs_all else any_of)(terms)} & {passage}": None}


def _holders(scope: Scope, lookups: Mapping[str, int | None], wanted: ColumnElement[Any]) -> CTE:
    """The excerpts that the lookups find, with the wanted terms that each one holds."""
    queries = cast(literal(list(lookups), ARRAY(Text)), ARRAY(TSQUERY))
    limits = literal(list(lookups.values()), ARRAY(Integer))
    lookup = func.unnest(queries, limits).table_valued("query", "most").render_derived("lookup")
    own = own_search_excerpts.c
    # Weighting the wanted terms and keeping that weight spares unnesting all the others.
    marked = func.setweight(own.terms, literal_column("'A'"), wanted)
    held = func.ts_filter(marked, literal_column("'{a}'")).label("held")
    each = (
        select(*own["id", "subject_id", "document_id", "length"], held)
        .where(own.terms.bool_op("@@")(lookup.c.query), scope.covers(own_search_excerpts))
        .limit(lookup.c.most)
        .lateral("each")
    )
    once = select(each).select_from(lookup.join(each, true())).ext(distinct_on(each.c.id))
    return once.cte("some")


async def match_meaning(
    tx: Transaction, scope: Scope, model_key: str, vector: Sequence[float], cutoff: float
) -> list[Match]:
    """Every signature is compared, and then the vectors of the nearest."""
    numbers, near = literal(list(vector), ARRAY(REAL)), search_excerpts.alias("near")
    differences = func.hamming_distance(
        near.c.signature, select(signature_of(numbers)).scalar_subquery()
    )
    shortlist = (
        select(near.c.id)
        .where(near.c.model == model_key, scope.covers(near))
        .order_by(differences, near.c.id)
        .limit(_SHORTLIST)
    )
    own = search_excerpts.c
    similarity = func.inner_product(
        as_vector(own.vector), select(as_vector(numbers)).scalar_subquery(), type_=Float
    )
    scored = select(
        *own["id", "subject_id", "document_id"],
        ((similarity - cutoff) / (1 - cutoff)).label("score"),
        literal(False).label("has_every_word"),
    ).where(among_few(own.id, shortlist))
    return await _best(tx, scored.subquery("scored"))


async def _best(tx: Transaction, scored: Subquery) -> list[Match]:
    """Only a few of any one document or record, so that a long one cannot crowd out the rest."""
    whole = func.coalesce(scored.c.document_id, scored.c.subject_id)
    order = (scored.c.score.desc(), scored.c.id)
    place = func.row_number().over(partition_by=whole, order_by=order).label("place")
    ranked = select(scored, place).where(scored.c.score > 0).subquery("ranked")
    best = (
        select(ranked)
        .where(ranked.c.place <= PER_DOCUMENT)
        .order_by(ranked.c.score.desc(), ranked.c.id)
        .limit(MOST_EXCERPTS)
        .subquery("best")
    )
    own = search_excerpts.alias("quoted").c
    quoted = select(*own["field", "text"]).where(own.id == best.c.id).limit(1).lateral()
    statement = (
        select(*best.c["subject_id", "document_id"], quoted, *best.c["score", "has_every_word"])
        .join_from(best, quoted, true())
        .order_by(best.c.score.desc(), best.c.id)
    )
    return list(map(Match._make, await tx.all(statement)))
