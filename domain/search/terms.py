"""The format of the index: how an entity becomes a tsvector, and words become a tsquery.

Both are written out here and only cast by PostgreSQL, so its parsers and locale play no part.
A term is a word behind a tag of its tenant, which keeps each tenant's part of the index together,
and a letter for its place, so that the index alone can tell names from other fields.
All the words of a field share one position, just after a marker that names the field. So a query
can leave out hidden fields by asking for a word that does not follow their markers.
"""

from collections.abc import Collection, Iterable
from enum import StrEnum
from functools import lru_cache
from typing import Any
from uuid import UUID
from zlib import crc32

from sqlalchemy import ColumnElement, Text, cast, select, type_coerce
from sqlalchemy.dialects.postgresql import TSQUERY

from domain.search.texts import NAME, SOURCE_ID, FieldText
from domain.search.words import as_one_word, words_of

MOST_CHARACTERS = 10_000  # of one entity
_TAG_LENGTH = 6  # two tenants that share a tag only slow each other down
_WHOLE = "="  # ends a whole name or key


class Place(StrEnum):
    NAME = "n"
    FIELD = "f"


class Terms:
    def __init__(self, tenant_id: UUID) -> None:
        self._tag = tenant_id.hex[:_TAG_LENGTH]

    def vector(self, name: str, texts: Iterable[FieldText]) -> str:
        """The shortest texts go first, so that a long one cannot crowd them out."""
        terms = [self._of_name(name[:MOST_CHARACTERS])]
        positions = {SOURCE_ID: 2}
        room = MOST_CHARACTERS
        for field, text, is_key in sorted(texts, key=lambda one: len(one.text)):
            if room <= 0:
                break
            text, room = text[:room], room - len(text)
            if field == NAME:
                terms.append(self._of_name(text))
                continue
            if field not in positions:
                positions[field] = 2 * len(positions) + 2
                terms.append(f"{_marker(field)}:{positions[field] - 1}")
            position, words = positions[field], words_of(text)
            terms.append(self._placed(words, Place.FIELD, position))
            if is_key:
                terms.append(self._whole(words, Place.FIELD, position))
        return " ".join(terms)

    def counted(self, stems: Iterable[str], *, is_passage: bool) -> str:
        """For an excerpt: each stem has a position for each time that it occurs."""
        terms = [f"{self.stem(stem)}:{at}" for at, stem in enumerate(stems, 1)]
        return " ".join([*terms, self.passage] if is_passage else terms)

    @property
    def passage(self) -> str:
        """Every passage of a document has this term."""
        return f"{self._tag}.passage"

    def stem(self, stem: str) -> str:
        return f"{self._tag}{stem}"

    def word(self, word: str, place: Place) -> str:
        return f"{self._tag}{place}{word}"

    def start(self, word: str, place: Place) -> str:
        return f"{self.word(word, place)}:*"

    def whole(self, word: str, place: Place) -> str:
        return f"{self.word(word, place)}{_WHOLE}"

    def _of_name(self, name: str) -> str:
        words = words_of(name)
        return f"{self._placed(words, Place.NAME, 1)} {self._whole(words, Place.NAME, 1)}"

    def _placed(self, words: list[str], place: Place, position: int) -> str:
        start = self.word("", place)
        return " ".join([f"{start}{word}:{position}" for word in dict.fromkeys(words)])

    def _whole(self, words: list[str], place: Place, position: int) -> str:
        return f"{self.whole(as_one_word(words), place)}:{position}" if words else ""


def matches(terms: ColumnElement[Any], query: str | ColumnElement[str]) -> ColumnElement[bool]:
    """As a subquery it is parsed once, and the planner cannot take it for too common to index."""
    return terms.bool_op("@@")(select(cast(type_coerce(query, Text), TSQUERY)).scalar_subquery())


def any_of(queries: Iterable[str]) -> str:
    return f"({' | '.join(queries)})"


def all_of(queries: Iterable[str]) -> str:
    return f"({' & '.join(queries)})"


def outside(fields: Collection[str], query: str) -> str:
    return f"(!{any_of(map(_marker, sorted(fields)))} <-> {query})" if fields else query


@lru_cache(4096)
def _marker(field: str) -> str:
    return f".{crc32(field.encode()):x}"
