"""What a column's cells give away about its order of dates or its decimal mark."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from domain.registry.dates import YEAR_LAST
from domain.registry.model import Field, Kind
from domain.registry.notation import Notation
from domain.registry.numbers import possible_marks
from domain.registry.text import tidy
from domain.registry.values import parser_for
from domain.sources.records.choices import Example
from domain.sources.scan import Row


class Clue(NamedTuple):
    """What one cell says of its column's notation."""

    reading: str | None
    certain: bool  # if not, the cell reads both ways, and `reading` is the custom, if there is one


_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 80
_CENTS = re.compile(r"\d([.,])\d\d?(?![\d.,])")
_CERTAIN = {reading: Clue(reading, True) for reading in ("dmy", "mdy", ".", ",")}


def _date_clue(cell: str, kind: Kind, separator: str) -> Clue | None:
    date = YEAR_LAST.match(cell)
    if not date:
        return None
    first, second = int(date[1]), int(date[3])
    if first == second:
        return None
    if max(first, second) > 12:
        return _CERTAIN["dmy" if first > 12 else "mdy"]
    return Clue("dmy" if date[2] == "." else None, False)  # no country writes 12.31.2026


def _number_clue(cell: str, kind: Kind, separator: str) -> Clue | None:
    if "." not in cell and "," not in cell:
        return None
    if cents := _CENTS.search(cell):
        return _CERTAIN[cents[1]]
    marks = possible_marks(cell)
    if len(marks) < 2:
        return _CERTAIN[marks[0]] if marks else None
    if kind is Kind.INTEGER and cell[-1].isdigit() and not cell.endswith("000"):
        return _CERTAIN["." if "," in cell else ","]  # the other reading is no whole number
    # Where the comma is the decimal mark, cells are separated by something else. Even so, a sum
    # of money such as 1.234 is as likely to be a thousand as to have three decimals.
    by_custom = separator == "," and ("," in cell or kind is Kind.NUMBER)
    return Clue("." if by_custom else None, False)


@dataclass(frozen=True)
class Doubt:
    """One thing that a column can leave open."""

    setting: str  # of `Notation` and of `Choices`
    choice: Literal["date_orders", "decimal_marks"]  # of `ColumnChoices`
    kinds: tuple[Kind, ...]
    clue: Callable[[str, Kind, str], Clue | None]
    readings: tuple[str, str]
    wording: str


DATE_ORDER = Doubt(
    "date_order",
    "date_orders",
    (Kind.DATE, Kind.TIMESTAMP),
    _date_clue,
    ("dmy", "mdy"),
    "the day or the month could come first",
)
DECIMAL_MARK = Doubt(
    "decimal_mark",
    "decimal_marks",
    (Kind.NUMBER, Kind.MONEY, Kind.INTEGER),
    _number_clue,
    (".", ","),
    "the decimal mark could be a point or a comma",
)


@dataclass
class Witness:
    """One column's clues to one doubt."""

    index: int
    kind: Kind
    doubt: Doubt
    clues: dict[Clue, Example] = field(default_factory=dict)  # the first cell with each
    examples: list[Example] = field(default_factory=list)  # a few cells that read both ways

    @property
    def certain(self) -> dict[str | None, Example]:
        return {clue.reading: cell for clue, cell in self.clues.items() if clue.certain}

    @property
    def doubtful(self) -> dict[str | None, Example]:
        return {clue.reading: cell for clue, cell in self.clues.items() if not clue.certain}

    @property
    def is_open(self) -> bool:
        """Whether the column fails to settle itself. Dates that each tell their order may mix."""
        if len(self.certain) == 2:
            return self.doubt is not DATE_ORDER or bool(self.doubtful)
        return not self.certain and bool(self.doubtful)


def gather_clues(rows: Iterable[Row], witnesses: Sequence[Witness], separator: str) -> None:
    for line, cells, fault in rows:
        if fault:
            continue
        for witness in witnesses:
            if isinstance(cell := cells[witness.index], str):
                cell = tidy(cell)
                if clue := witness.doubt.clue(cell, witness.kind, separator):
                    _note(witness, clue, line, cell)


def _note(witness: Witness, clue: Clue, line: int, cell: str) -> None:
    if clue not in witness.clues and _bears_out(cell, clue, witness):
        witness.clues[clue] = Example(line, cell[:_LONGEST_EXAMPLE])
    if not clue.certain and len(witness.examples) < _MOST_EXAMPLES:
        witness.examples.append(Example(line, cell[:_LONGEST_EXAMPLE]))


def _bears_out(cell: str, clue: Clue, witness: Witness) -> bool:
    """A typo such as 31/02/2026, or a text that only starts like a date, proves nothing."""
    if not clue.certain:
        return True
    setting: dict[str, Any] = {witness.doubt.setting: clue.reading}
    try:
        parser_for(Field("", witness.kind), Notation(**setting))(cell)
    except ValueError:
        return False
    return True
