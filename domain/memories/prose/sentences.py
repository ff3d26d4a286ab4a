"""The sentences of a text that plainly assert something, and their clauses."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

LONGEST_SENTENCE = 400
_WRAPPED_FROM = 60  # a line this long that does not end its sentence was wrapped


def any_of(phrases: str) -> str:
    """A pattern for comma-separated phrases, each a pattern itself."""
    return f"(?:{phrases.replace(', ', '|')})"


# What follows such a word may be about another company, or about terms that are only offered.
_ELSEWHERE = any_of(
    "competitors?, competition, rivals?, parent, sister, subsidiary, quot(?:e|es|ed|ation),"
    " offer(?:s|ed)?, propos(?:e|es|ed|als?), scenarios?, imagine, suppose"
)
_UNREAL = any_of(
    "if, unless, whether, when, once, until, assum(?:e|es|ed|ing|ptions?), suppos(?:e|ed|ing),"
    " provided, pending, subject to, options?, examples?, e\\.g, drafts?,"
    " forecasts?, project(?:ed|ions?), targets?, goals?, plan(?:s|ned)?,"
    " hypothetical(?:ly)?, (?:best|worst) case, what-if, templates?, tentative(?:ly)?, todo,"
    " to do, (?:next|last) (?:year|quarter), previous(?:ly)?, old, outdated, histor(?:y|ical),"
    f" {_ELSEWHERE}"
)
_UNSURE = any_of(
    "not?, never, nor, neither, cannot, \\w+n['\u2019]t, (?:is|was|has|does|do|did|wo|ca)nt,"
    " false, untrue, wrong(?:ly)?, incorrect(?:ly)?, mistaken?(?:ly)?, typo, error,"
    " nobody, den(?:y|ie[sd]), might, can,"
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
_CHANGES_SUBJECT = re.compile(rf"{_WORD_START}{_ELSEWHERE}\b", re.IGNORECASE)
_TAKES_BACK = re.compile(
    any_of("scratch that, disregard, never ?mind, ignore th(?:at|is|e above), just kidding"),
    re.IGNORECASE,
)

_BULLET = re.compile(r"\s*(?:[-*•\u2013]|\d{1,2}[.)])\s+")
_ABBREVIATIONS = ("Inc", "Ltd", "Corp", "Co", "vs", r"e\.g", r"i\.e", "approx", "Mr", "Ms", "Dr")
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{one}\.)" for one in _ABBREVIATIONS) + r"(?<=[.!?]) (?!\d)"
)
_CLAUSE_END = re.compile(r"(?:;|(?<!day),)(?! \d{4}\b) (?:and )?| and ", re.IGNORECASE)
# Why it is so, or what it was before.
_ASIDE = re.compile(
    r",? (?:\((?:was|up from|down from) [^()]*\)|as (?:agreed|discussed)"
    r"|(?:because|following|due to|thanks to|after the|(?<=\w, )(?:up|down) from) "
    r"(?:[^,;]|,\d)*)$",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    text: str  # as written, but for its white space
    clauses: list[str]
    follows: str  # the one before it in its paragraph, if there is one


def is_unreal(heading: str) -> bool:
    """Whether what stands under it is a plan, a supposition, the past or somebody else's."""
    return bool(_IS_UNREAL.search(heading))


def assertions_in(text: str, names: re.Pattern[str]) -> Iterator[Sentence]:
    """Sentences with a field's name. Words in a name, as in "expected close", raise no doubt."""
    if _TAKES_BACK.search(text):
        return
    is_muted = False
    for line, is_bullet in _lines(text):
        sentences = _SENTENCE_END.split(line)
        for before, sentence in () if is_muted else pairwise(("", *sentences)):
            unnamed = names.sub("_", sentence)
            if is_muted := bool(_CHANGES_SUBJECT.search(unnamed)):
                break
            is_candidate = unnamed != sentence and len(sentence) <= LONGEST_SENTENCE
            if is_candidate and not _IS_IN_DOUBT.search(unnamed):
                plain = _ASIDE.sub("", sentence.replace("**", "").rstrip(".!; "))
                yield Sentence(sentence, _CLAUSE_END.split(plain), before)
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
