"""What counts as a match, and which matches come first."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from domain.search.spelling import Word
from domain.search.terms import Place, Terms, all_of, any_of, outside

_LOOKED_UP = 8  # the longest words narrow a search enough, and each one more costs a scan
_SHORTEST_LOOKED_UP = 3


class Grade(IntEnum):
    """The ways in which an entity has every word, the best first."""

    WHOLE_NAME = 0
    WHOLE_KEY = 1
    NAME_WORDS = 2
    NAME_STARTS = 3
    NAME_PARTS = 4
    WORDS = 5
    STARTS = 6
    NAME_WITH_TYPO = 7
    NAME_WITH_TYPOS = 8
    VARIANTS = 9


@dataclass(frozen=True)
class Question:
    terms: Terms
    words: Sequence[Word]
    whole: str  # all of them, as one word
    suffix: str | None = None  # the end of a domain, or of an email address

    def candidates(self) -> str:
        """A tsquery that the index can answer alone, and that every match meets."""
        wholes = (self.terms.whole(self.whole, place) for place in Place)
        return any_of((self.lookups[Grade.VARIANTS], *wholes))

    @cached_property
    def lookups(self) -> dict[Grade, str]:
        """The same, for the matches of each grade."""
        telling = [word for word in self.words if self._narrows(word.typed)] or self.words
        longest = sorted(telling, key=lambda word: -len(word.typed))[:_LOOKED_UP]
        return replace(self, words=longest).grades(())

    def grades(self, hidden_fields: Collection[str]) -> dict[Grade, str]:
        """A tsquery for each way to match, the best first."""
        terms = self.terms

        def in_name(variants: Callable[[Word], Sequence[str]]) -> str:
            return all_of(self._forms(word, variants(word), Place.NAME) for word in self.words)

        def anywhere(form: Callable[[Word, Place], str]) -> str:
            return all_of(
                any_of((form(word, Place.NAME), outside(hidden_fields, form(word, Place.FIELD))))
                for word in self.words
            )

        return {
            Grade.WHOLE_NAME: terms.whole(self.whole, Place.NAME),
            Grade.WHOLE_KEY: outside(hidden_fields, terms.whole(self.whole, Place.FIELD)),
            Grade.NAME_WORDS: all_of(terms.word(word.typed, Place.NAME) for word in self.words),
            Grade.NAME_STARTS: in_name(lambda word: ()),
            Grade.NAME_PARTS: in_name(lambda word: word.containing),
            Grade.WORDS: anywhere(lambda word, place: terms.word(word.typed, place)),
            Grade.STARTS: anywhere(lambda word, place: terms.start(word.typed, place)),
            Grade.NAME_WITH_TYPO: in_name(lambda word: (*word.containing, *word.one_typo)),
            Grade.NAME_WITH_TYPOS: in_name(lambda word: word.variants),
            Grade.VARIANTS: anywhere(lambda word, place: self._forms(word, word.variants, place)),
        }

    def _narrows(self, typed: str) -> bool:
        """The index reads every term that starts with a word, and `c` or `com` starts very many."""
        return (len(typed) >= _SHORTEST_LOOKED_UP or not typed.isascii()) and typed != self.suffix

    def _forms(self, word: Word, variants: Sequence[str], place: Place) -> str:
        others = (self.terms.word(variant, place) for variant in variants)
        return any_of((self.terms.start(word.typed, place), *others))
