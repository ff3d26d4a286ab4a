"""Finds the columns in which a year of two digits is given its century, for the report."""

import re
from collections.abc import Sequence
from typing import Any

from domain.registry.model import Kind
from domain.registry.notation import Notation
from domain.registry.text import tidy
from domain.registry.values import parser_for
from domain.sources.records.mapping import Settled
from domain.sources.records.sheet import Sheet

_FULL_YEAR = re.compile(r"[^:]*?\d{4}")  # before any time of day, whose zone can have four digits


class Centuries:
    def __init__(self, sheet: Sheet, how: Settled) -> None:
        self.warnings: list[str] = []
        self._sheet = sheet
        self._watched = {
            index: (field, parser_for(field, Notation(**how.notations[sheet.columns[index]])))
            for name, index in how.mapped.fields.items()
            if (field := how.entity_type.field[name]).kind in (Kind.DATE, Kind.TIMESTAMP)
        }

    def look_at(self, cells: Sequence[Any]) -> None:
        for index, (field, parse) in list(self._watched.items()):
            cell = cells[index]
            try:
                read = isinstance(cell, str) and not _FULL_YEAR.match(cell) and parse(cell)
            except ValueError:
                continue
            if read:
                del self._watched[index]
                self._warn(index, field.is_past, f"{tidy(cell)} is in {read[:4]}")

    def _warn(self, index: int, is_past: bool, example: str) -> None:
        last = Notation().last_year
        span = "within the last 100 years" if is_past else f"from {last - 99} to {last}"
        self.warnings.append(
            f'{self._sheet.origin}: "{self._sheet.columns[index]}" has years of two digits, which'
            f" were taken to be {span}. So {example}."
        )
