"""One order for what was found by name, by words and by meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from domain.search.ranking import Grade
from domain.search.relevance import PER_DOCUMENT, Match

WORDS_WEIGHT = 0.5  # against 1 for meaning

_COMPLETE, _PARTIAL = len(Grade), len(Grade) + 1  # the tiers after those of names
_MISSPELT_NAMES = (Grade.NAME_WITH_TYPO, Grade.NAME_WITH_TYPOS)
# As scores by words. A paragraph that has each word once scores 0.45.
_SCORES = {
    Grade.WORDS: 0.35,
    Grade.STARTS: 0.3,
    Grade.NAME_WITH_TYPO: 0.26,
    Grade.NAME_WITH_TYPOS: 0.25,
    Grade.VARIANTS: 0.2,
}
_PRECISION = 1_000_000


class Entry(NamedTuple):
    """An entity that has every word, or the first passage of a document with that title."""

    grade: int
    name_length: int
    id: str


class Place(NamedTuple):
    """Sorts the best first."""

    tier: int
    shortfall: int
    name_length: int
    id: str


def blend(
    entries: Sequence[Entry], by_words: Sequence[Match], by_meaning: Sequence[Match]
) -> list[Place]:
    """Names lead, and what has every word is next. If nothing has, so do misspelt names."""
    complete = {one.id for one in entries if one.grade <= Grade.WORDS}
    complete.update(one.subject_id for one in by_words if one.has_every_word)
    is_spelt_right = bool(complete) or any(one.grade == Grade.STARTS for one in entries)
    places, words = {}, _best_scores(by_words)
    for grade, name_length, key in entries:
        if grade < Grade.WORDS or (grade in _MISSPELT_NAMES and not is_spelt_right):
            places[key] = Place(grade, 0, name_length, key)
        else:
            words[key] = max(words[key], _SCORES[Grade(grade)])
    meaning, lengths = _best_scores(by_meaning), {one.id: one.name_length for one in entries}
    for key in {*words, *meaning} - places.keys():
        score = WORDS_WEIGHT * words[key] + meaning[key]
        tier = _COMPLETE if key in complete else _PARTIAL
        places[key] = Place(tier, -round(score * _PRECISION), lengths.get(key, 0), key)
    documents = {one.subject_id: one.document_id for one in (*by_words, *by_meaning)}
    seen: Counter[str] = Counter()
    kept = []
    for place in sorted(places.values()):
        seen[whole := documents.get(place.id) or place.id] += 1
        if seen[whole] <= PER_DOCUMENT:
            kept.append(place)
    return kept


def _best_scores(matches: Iterable[Match]) -> defaultdict[str, float]:
    scores: defaultdict[str, float] = defaultdict(float)
    for one in matches:
        scores[one.subject_id] = max(scores[one.subject_id], one.score)
    return scores
