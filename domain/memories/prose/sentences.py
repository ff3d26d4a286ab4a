"""The sentences of a text that plainly assert something, and their clauses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_SENTENCE = 400
_WRAPPED_FROM = 60  # a line this long that does not end its sentence was wrapped


def any_of(phrases: str) -> str:
    """A pattern for comma-separated phrases, each a pattern itself."""
    return f"(?:{phrases.replace(', ', '|')})"


_UNREAL = any_of(
    "if, unless, whether, when, once, until, assum(?:e|es|ed|ing|ptions?), suppos(?:e|ed|ing),"
    " imagine, provided, pending, subject to, scenarios?, options?, examples?, e\\.g, drafts?,"
    " propos(?:e|es|ed|als?), forecasts?, project(?:ed|ions?), targets?, goals?, plan(?:s|ned)?,"
    " hypothetical(?:ly)?, (?:best|worst) case, what-if, templates?, tentative(?:ly)?, todo,"
    " to do, (?:next|last) (?:year|quarter), previous(?:ly)?, old, outdated, histor(?:y|ical),"
    " competitors?, competition, rivals?, parent, subsidiary"
)
_UNSURE = any_of(
    "not, no, never, nor, neither, cannot, \\w+n['\u2019]t, (?:is|was|has|does|do|did|wo|ca)nt,"
    " false, untrue, wrong(?:ly)?, incorrect(?:ly)?, mistaken?(?:ly)?, typo, error,"
    " den(?:y|ie[sd]), might, can,"
    " disput(?:e|es|ed), will, \\w+['\u2019](?:ll|d), would, could, should, may(?! \\d),"
    " must, maybe, perhaps, possibly, probably, (?:un)?likely, apparently, supposedly, allegedly,"
    " reportedly, rumou?r(?:s|ed)?, hop(?:e|es|ed|ing|efully), wish(?:es)?, want(?:s|ed)?,"
    " ask(?:s|ed|ing)?, request(?:s|ed)?, thinks?, thought, believes?, guess, doubts?, seems?,"
    " claim(?:s|ed)?, expect(?:s|ed|ing)?, estimated?, roughly, approx(?:imately)?, unconfirmed,"
    " unverified, unclear, unsure, tb[cd], check, verify, confirm, ensure, according, ignore"
)
_WORD_START = r"(?<![\w.@])"  # and not a part of an address
_IS_UNREAL = re.compile(rf"{_WORD_START}{_UNREAL}\b", re.IGNORECASE)
_IS_IN_DOUBT = re.compile(rf"\?|{_WORD_START}(?:{_UNREAL}|{_UNSURE})\b", re.IGNORECASE)
# "For Globex, ..." and "..., excluding services" narrow what the rest of the sentence says.
_NARROWS = re.compile(
    any_of(
        "for, in, at, on, across, per, by, as of, as for, with, without, from, under, before, plus,"
        " or, then, over, regarding, re, about, only, effective, starting, (?:ex|in)cl(?:uding)?"
    )
    + r"\b",
    re.IGNORECASE,
)

_BULLET = re.compile(r"\s*(?:[-*•\u2013]|\d{1,2}[.)])\s+")
_ABBREVIATIONS = ("Inc", "Ltd", "Corp", "Co", "vs", r"e\.g", r"i\.e", "approx", "Mr", "Ms", "Dr")
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{one}\.)" for one in _ABBREVIATIONS) + r"(?<=[.!?]) (?!\d)"
)
_CLAUSE_END = re.compile(
    r"(?:;|(?<!day),)(?! \d{4}\b) (?:(?:and|but|so) )?| (?:and|but|so|[-\u2013\u2014]) (?![\d$€£])"
    r"| (?=\((?:was|up from|down from) |(?:because|following|due to|thanks to|after the) )"
    r"| (?=as (?:agreed|discussed)\b|(?:up|down) from )",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    text: str  # as written, but for its white space
    clauses: list[str]


def is_unreal(heading: str) -> bool:
    """Whether what stands under it is a plan, a supposition, the past or somebody else's."""
    return bool(_IS_UNREAL.search(heading))


def assertions_in(text: str, names: re.Pattern[str]) -> Iterator[Sentence]:
    """Those that have one of the names. A name, such as "expected close", raises no doubt."""
    is_muted = False
    for line, is_bullet in _lines(text):
        sentences = _SENTENCE_END.split(line)
        for sentence in () if is_muted else sentences:
            if len(sentence) <= LONGEST_SENTENCE and names.search(sentence):
                clauses = _CLAUSE_END.split(sentence.replace("**", "").rstrip(".!; "))
                is_narrowed = any(map(_NARROWS.match, clauses))
                if not (is_narrowed or _IS_IN_DOUBT.search(names.sub("_", sentence))):
                    yield Sentence(sentence, clauses)
        if not is_bullet and not line.endswith((".", "!", "?")):
            starts_anew = line.startswith("#") or line.rstrip("*").endswith(":")
            is_muted = is_unreal(names.sub("_", sentences[-1])) or (is_muted and not starts_anew)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """With wrapped lines joined, and whether each is an item of a list."""
    parts: list[str] = []
    is_bullet = False
    for raw in (*text.splitlines(), ""):
        bullet = _BULLET.match(raw)
        line = " ".join(raw[bullet.end() if bullet else 0 :].split())
        if parts and (bullet or not line or not _runs_on(parts[-1])):
            yield " ".join(parts), is_bullet
            parts = []
        if line:
            is_bullet = is_bullet if parts else bool(bullet)
            parts.append(line)


def _runs_on(line: str) -> bool:
    return line.endswith(",") or (len(line) >= _WRAPPED_FROM and not line.endswith(":"))
