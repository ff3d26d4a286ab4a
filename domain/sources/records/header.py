"""Finding a table's header among the titles and notes above it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.registry.columns import count_known
from domain.registry.schema import Schema
from domain.registry.text import tidy

SAMPLE_LINES = 200
_HEADER_WITHIN = 30  # rows that are not empty
_VALUE = re.compile(r"[\d\W]*\d[\d\W]*|\S+@\S+\.\w+")  # a number, a date or an email address


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    line: int
    columns: list[str]
    widths: list[int]  # the cell counts that line up; rows may end in spare separators
    known: int  # how many of the columns one type has fields for


def find_header(lines: Sequence[Line], schema: Schema) -> Header:
    """`lines` are the first that are not empty."""
    known, position = _best_line(lines, schema)
    header, rows = lines[position], lines[position + 1 :]
    names = [tidy(cell) for cell in header.cells]
    while len(names) > 1 and not names[-1] and not _is_mostly_filled(rows, len(names) - 1):
        names.pop()
    widths = set(range(len(names), len(header.cells) + 1))
    if _all_end_in_a_separator(rows, len(header.cells)):
        widths.add(len(header.cells) + 1)
    columns = [name or f"Column {index}" for index, name in enumerate(names, start=1)]
    return Header(header.number, columns, sorted(widths), known)


def _best_line(lines: Sequence[Line], schema: Schema) -> tuple[int, int]:
    """The most headers known in one line, and its position. Titles above it have fewer."""
    usual_width = Counter(len(line.cells) for line in reversed(lines)).most_common(1)[0][0]
    filled = [len({cell for cell in line.cells if cell.strip()}) for line in lines]
    usually_filled = sorted(filled)[len(filled) // 2]
    whole = (
        position
        for position, line in enumerate(lines)
        if len(line.cells) == usual_width and filled[position] >= usually_filled
    )
    first_whole = next(whole, 0)
    best = (0, first_whole)
    for position, line in enumerate(lines[:_HEADER_WITHIN]):
        known = count_known(schema.record_types, line.cells)
        # Below headers that we do not know, a value such as "Customer" may look like one.
        is_value = position > first_whole and (
            2 * known < filled[position] or any(map(_VALUE.fullmatch, map(tidy, line.cells)))
        )
        if known > best[0] and not (is_value and known < 3):
            best = (known, position)
        if known and filled[position] >= max(3, 0.8 * usual_width):
            break  # the table has begun
    return best


def _is_mostly_filled(rows: Sequence[Line], index: int) -> bool:
    """If so, it is a column without a name. If not, its few cells belong to shifted rows."""
    count = sum(index < len(row.cells) and bool(row.cells[index].strip()) for row in rows)
    return count > 1 and count >= 0.9 * len(rows)


def _all_end_in_a_separator(rows: Sequence[Line], width: int) -> bool:
    """A spare empty cell in one row may mean a shifted row. In every row, it is just style."""
    full = [row.cells for row in rows if len(row.cells) >= width]
    return len(full) > 1 and all(len(cells) == width + 1 and not cells[-1] for cells in full)
