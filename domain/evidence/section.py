"""The one shape of every section, so that any pack, however old, renders the same way."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from typing import TypedDict

MOST_ROWS = 50

Cell = str | int | bool | None


class Table(TypedDict):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    omitted: int


class Section(TypedDict):
    name: str
    title: str
    text: Sequence[str]
    tables: Sequence[Table]


def table(
    columns: Sequence[str], rows: Iterable[Sequence[Cell]], total: int, most: int = MOST_ROWS
) -> Table:
    return {"columns": columns, "rows": list(islice(rows, most)), "omitted": max(0, total - most)}


def section(name: str, title: str, text: Sequence[str], *tables: Table) -> Section:
    filled = [one for one in tables if one["rows"]]
    return {"name": name, "title": title, "text": text, "tables": filled}


def cell_text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


@lru_cache(4096)  # packs name the same few moments again and again
def moment(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
