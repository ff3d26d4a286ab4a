"""How two patterns relate. `contains` may miss a case, and `overlap` may see one that is none."""

import re
from functools import lru_cache
from typing import NamedTuple

from domain.authority.patterns import matches

_TOKEN = re.compile(r"\\.|[*?]", re.DOTALL)
_ANY_RUN, _ANY_ONE = "\x00", "\ud800"  # no stored text holds either


class Outline(NamedTuple):
    text: str  # unquoted, with marks for wildcards
    head: str  # what comes before the first wildcard
    tail: str  # and after the last

    @property
    def is_literal(self) -> bool:
        return self.head == self.text


@lru_cache(maxsize=65_536)
def outline(pattern: str) -> Outline:
    marks = {"*": _ANY_RUN, "?": _ANY_ONE}
    text = _TOKEN.sub(lambda token: marks.get(token[0], token[0][-1]), pattern)
    pieces = text.replace(_ANY_ONE, _ANY_RUN).split(_ANY_RUN)
    return Outline(text, pieces[0], pieces[-1])


def contains(wide: str, narrow: str) -> bool:
    if wide in ("*", narrow):
        return True
    outer, inner = outline(wide), outline(narrow)
    if outer.is_literal or not inner.head.startswith(outer.head):
        return outer.text == inner.text
    return not (_ANY_ONE in outer.text and _ANY_RUN in inner.text) and matches(wide, inner.text)


def overlap(one: str, other: str) -> bool:
    a, b = outline(one), outline(other)
    if a.is_literal or b.is_literal:
        return contains(other, one) if a.is_literal else contains(one, other)
    return (a.head.startswith(b.head) or b.head.startswith(a.head)) and (
        a.tail.endswith(b.tail) or b.tail.endswith(a.tail)
    )
