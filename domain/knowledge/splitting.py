"""Cuts text into pieces of about a paragraph, each within one section and one page."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from semantic_text_splitter import TextSplitter

PIECE_LENGTH = 800  # with its title and heading, about what a small model takes in
_HEADING_LENGTH = 200

_SPLITTER = TextSplitter(PIECE_LENGTH)
# The splitter's time grows with the square of a run without breaks, so it gets a block at a time.
_BLOCK = re.compile(r".{1,20000}(?:\Z|\n\n)|.{1,20000}\s|.{1,20000}", re.DOTALL)
_MARKDOWN = MarkdownIt().disable("inline")
_FRONT_MATTER = re.compile(r"\A---\n(\w+:.*?)\n---\n", re.DOTALL)


class Piece(NamedTuple):
    text: str
    heading: str | None = None
    page: int | None = None


class _Heading(NamedTuple):
    level: int
    text: str
    first_line: int
    next_line: int


def split_text(text: str) -> list[str]:
    chunks = (chunk for block in _BLOCK.findall(text) for chunk in _SPLITTER.chunks(block))
    return [chunk for chunk in chunks if any(map(str.isalnum, chunk))]


def split_pages(pages: Iterable[str]) -> list[Piece]:
    numbered = enumerate(pages, 1)
    return [Piece(text, page=number) for number, page in numbered for text in split_text(page)]


def split_markdown(markdown: str) -> list[Piece]:
    """A piece's heading is that of its section, after those that the section is under."""
    markdown = _FRONT_MATTER.sub(r"\1\n\n", markdown)  # whose last line would underline a heading
    lines = markdown.split("\n")
    end = _Heading(0, "", len(lines), len(lines))
    pieces: list[Piece] = []
    above: list[_Heading] = []
    for heading, following in pairwise([_Heading(0, "", 0, 0), *_headings(markdown), end]):
        above = [one for one in above if one.level < heading.level] + [heading]
        texts = split_text("\n".join(lines[heading.next_line : following.first_line]))
        is_lost = not texts and following.level <= heading.level
        if is_lost or len(heading.text) > _HEADING_LENGTH:
            texts = split_text(heading.text) + texts
        path = " > ".join(one.text[:_HEADING_LENGTH] for one in above if one.text)
        pieces += (Piece(text, path or None) for text in texts)
    return pieces


def _headings(markdown: str) -> Iterator[_Heading]:
    for opening, content in pairwise(_MARKDOWN.parse(markdown)):
        if opening.type == "heading_open" and opening.map:
            yield _Heading(int(opening.tag[1]), " ".join(content.content.split()), *opening.map)
