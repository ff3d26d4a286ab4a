"""Citations in a text: `[3]` is the source with that number, and no other gets through."""

import re
from collections.abc import Container

from domain.assistant.sources import Source, Sources

_MARK = re.compile(r" ?\[([0-9]{1,3})\]")
# What may yet become a citation, with the space that would go if it were dropped.
_UNFINISHED = re.compile(r" ?(?:\[[^\[\]]{0,80})?\Z")
_BRACKET = re.compile(r"( ?)\[([^\[\]]{0,80})(\]?)")
_NUMBERS = re.compile(
    r"(?:(?:ids?|sources?)?[\s:#^]*+[0-9]{1,3}\s*+(?:, and|and|[,;&-]|\Z)\s*+)+", re.IGNORECASE
)
# Some models cite with these brackets.
_PLAIN = str.maketrans("\N{LEFT BLACK LENTICULAR BRACKET}\N{RIGHT BLACK LENTICULAR BRACKET}", "[]")
_ID = re.compile(r"[0-9a-f]{12}")


class Citer:
    """Checks a model's text as it streams, wherever its tokens happen to be split."""

    def __init__(self, sources: Sources, *, keeps_marks: bool = True) -> None:
        self.cited: dict[Source, None] = {}  # in the order of their first use
        self._sources = sources
        self._keeps_marks = keeps_marks
        self._held = ""

    def take(self, text: str) -> str:
        """Returns the text that is now safe to pass on, and holds back a possible citation."""
        return "".join(map(self._take_character, text.translate(_PLAIN)))

    def finish(self) -> str:
        held, self._held = self._held, ""
        return _BRACKET.sub(self._checked, held)

    def _take_character(self, character: str) -> str:
        text = self._held + character
        start = next(_UNFINISHED.finditer(text)).start()
        self._held = text[start:]
        return _BRACKET.sub(self._checked, text[:start])

    def _checked(self, bracket: re.Match[str]) -> str:
        space, inside, end = bracket.groups()
        if not end:  # dropping a citation within it must not make a new one of what is left
            return f"{space}({inside}" if re.fullmatch("[0-9 ]*", inside) else bracket[0]
        if _ID.search(inside):  # it was shown none, so it made this up
            return ""
        if not _NUMBERS.fullmatch(inside):
            return bracket[0]
        found = [one for one in map(self._sources.find, re.findall("[0-9]+", inside)) if one]
        self.cited.update(dict.fromkeys(found))
        return space + "".join(map(mark, found)) if found and self._keeps_marks else ""


def mark(source: Source) -> str:
    return f"[{source.number}]"


def quoted(text: str) -> str:
    """Users' text on one line, with nothing in it that would pass for a citation."""
    return re.sub(r"\[([0-9]+)\]", r"(\1)", " ".join(text.split()))


def keeping_marks(text: str, numbers: Container[int]) -> str:
    return _MARK.sub(lambda found: found[0] if int(found[1]) in numbers else "", text)
