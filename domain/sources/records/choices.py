"""What people settle about a table's columns, and the questions that ask them to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from domain.errors import UnreadableFile
from domain.ids import digest
from domain.registry.columns import Chosen, header_key
from domain.registry.notation import DateOrder, DecimalMark

T = TypeVar("T")


@dataclass(frozen=True)
class ColumnChoices:
    """Each is by header, in any case or spacing."""

    mapping: Chosen = field(default_factory=dict)
    date_orders: Mapping[str, DateOrder] = field(default_factory=dict)
    decimal_marks: Mapping[str, DecimalMark] = field(default_factory=dict)

    @property
    def headers(self) -> list[str]:
        return [*self.mapping, *self.date_orders, *self.decimal_marks]

    def __or__(self, stronger: "ColumnChoices") -> "ColumnChoices":
        return ColumnChoices(
            {**self.mapping, **stronger.mapping},
            {**self.date_orders, **stronger.date_orders},
            {**self.decimal_marks, **stronger.decimal_marks},
        )

    def of(self, columns: Sequence[str]) -> "ColumnChoices":
        """The choices that concern these columns, under their spelling."""
        return ColumnChoices(
            _respelt(self.mapping, columns),
            _respelt(self.date_orders, columns),
            _respelt(self.decimal_marks, columns),
        )


@dataclass(frozen=True)
class Remembered:
    """How a person had one table read, where Spine could not tell or thought otherwise."""

    source: str
    type: str
    columns: Sequence[str]
    choices: ColumnChoices

    @cached_property
    def signature(self) -> str:
        return signature_of(self.columns)


class Example(NamedTuple):
    line: int
    value: str


class Question(NamedTuple):
    file: str  # with its sheet, if it is in one
    setting: Literal["type", "mapping", "date_orders", "decimal_marks"]  # which answers it
    column: str | None
    message: str
    choices: Sequence[str]
    examples: Sequence[Example] = ()
    sheet: str | None = None


class InDoubt(UnreadableFile):
    """The file can be read in more than one way, and a person must say which."""

    def __init__(self, questions: Sequence[Question]) -> None:
        messages = dict.fromkeys(one.message for one in questions)
        super(UnreadableFile, self).__init__("\n".join(messages))
        self.questions = questions


def signature_of(columns: Sequence[str]) -> str:
    """The same for the same headers, in any order, case or spacing."""
    return digest(sorted(map(header_key, columns)))


def _respelt(by_header: Mapping[str, T], columns: Sequence[str]) -> dict[str, T]:
    """A header's exact spelling tells "Amount $" from "Amount €"."""
    alike = {header_key(name): by_header[name] for name in sorted(by_header.keys() - columns)}
    return {
        column: by_header[column] if column in by_header else alike[header_key(column)]
        for column in columns
        if column in by_header or (alike and header_key(column) in alike)
    }
