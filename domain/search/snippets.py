"""A line of plain text that shows why something is a hit."""

import re
from collections.abc import Collection, Iterable, Sequence

from domain.registry.titles import spoken
from domain.search.ranking import Question
from domain.search.spelling import Word
from domain.search.stems import stems_of
from domain.search.terms import MOST_CHARACTERS
from domain.search.texts import FieldText
from domain.search.words import as_one_word, words_of

SNIPPET_LENGTH = 200
_QUOTE_LENGTH = 120
_LEAD_IN = 30
_IN_A_SUMMARY = 3
_CHUNK = re.compile(r"\S{1,60}")


def snippet_of(question: Question, name: str, texts: Sequence[FieldText]) -> str:
    """The texts with the words that its name lacks. If it lacks none, its first few."""
    missing = set(question.words) - _found(question, question.words, name)
    found = {one: _found(question, missing, one.text) for one in texts} if missing else {}
    shown = []
    for one in sorted(found, key=lambda one: (-len(found[one]), len(one.text))):
        if words := found[one] & missing:
            shown.append(_quoted(one, _first_place(words, one.text)))
            missing -= words
    if not shown:
        telling = [one for one in texts if one.text not in name] or texts
        shown = [_quoted(one, 0) for one in telling[:_IN_A_SUMMARY]]
    return _cut(" · ".join(shown), SNIPPET_LENGTH)


def snippet_of_prose(stems: Collection[str], text: str, field: str | None = None) -> str:
    """Of a long text, from just before the stretch that has the most of the stems."""
    label, line = f"{spoken(field)}: " if field else "", " ".join(text.split())
    room = SNIPPET_LENGTH - len(label)
    found = [
        (chunk.start(), stem)
        for chunk in _CHUNK.finditer(line)
        for stem in stems_of(chunk[0])
        if stem in stems
    ]

    def shown_from(start: int) -> int:
        return len({stem for at, stem in found if 0 <= at - start < room - 2 * _LEAD_IN})

    if len(line) > room:
        line = _from(line, max((0, *(at for at, _ in found)), key=shown_from))
    return _cut(label + line, SNIPPET_LENGTH)


def _found(question: Question, wanted: Collection[Word], text: str) -> set[Word]:
    words = words_of(text[:MOST_CHARACTERS])
    if as_one_word(words).startswith(question.whole):
        return set(wanted)
    return {word for word in wanted if _is_among(word, words)}


def _is_among(word: Word, words: Iterable[str]) -> bool:
    variants = set(word.variants)
    return any(one.startswith(word.typed) or one in variants for one in words)


def _first_place(wanted: Collection[Word], text: str) -> int:
    for chunk in _CHUNK.finditer(text, endpos=MOST_CHARACTERS):
        words = words_of(chunk[0])
        if any(_is_among(word, words) for word in wanted):
            return chunk.start()
    return 0


def _quoted(quoted: FieldText, place: int) -> str:
    text = _from(quoted.text, place) if len(quoted.text) > _QUOTE_LENGTH else quoted.text
    line = " ".join(text[:MOST_CHARACTERS].split())
    return f"{spoken(quoted.field)}: {_cut(line, _QUOTE_LENGTH)}"


def _from(text: str, place: int) -> str:
    if place <= _LEAD_IN:
        return text
    space = text.find(" ", place - _LEAD_IN, place)
    return "…" + text[space + 1 if space >= 0 else place :]


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
