"""Excel workbooks. Each cell is read as its number format shows it, without the rounding."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from domain.errors import Invalid, TooLarge, UnreadableFile
from domain.registry.currencies import currency_code
from domain.registry.schema import Schema
from domain.registry.text import storable, tidy
from domain.sources.records.header import SAMPLE_LINES, Header, Line, find_header
from domain.sources.records.rows import table_rows
from domain.sources.records.sheet import Contents, Sheet, origin_of
from domain.sources.scan import Row
from domain.sources.upload import Upload

MOST_CELLS = 10_000_000
MOST_SHEETS = 100
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_EXACT_DIGITS = 15  # a spreadsheet rounds a longer number
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([€£₹])')

Grid = list[tuple[int, list[Any]]]  # the rows that are not empty, each with its number


class _Format(NamedTuple):
    is_percent: bool
    digits: int  # the width to pad to with zeros, as for a postal code
    currency: str | None


def read_workbook(upload: Upload, schema: Schema, wanted: str | None) -> Contents | None:
    """None when the file is no workbook."""
    if not _is_workbook(upload):
        return None
    try:
        grids, hidden = _Reader(upload).read(wanted)
    except Invalid:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise UnreadableFile(upload.name, "the workbook is damaged") from error
    sheets = [_sheet(upload.name, title, grid, schema) for title, grid in grids.items() if grid]
    if not sheets:
        raise UnreadableFile(upload.name, "no visible sheet has any cells")
    gaps = [f"{origin_of(upload.name, title)} is hidden, and was not read" for title in hidden]
    return Contents(sheets, gaps)


def _is_workbook(upload: Upload) -> bool:
    if upload.content.startswith(_OLD_OR_LOCKED) and ".xls" in upload.name.lower():
        cause = "it is in Excel's old format, or has a password. Save it as .xlsx, without one"
        raise UnreadableFile(upload.name, cause)
    if not upload.content.startswith(_ZIP):
        return False
    try:
        members = zipfile.ZipFile(io.BytesIO(upload.content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableFile(upload.name, "the file is damaged or cut short") from error
    if sum(member.file_size for member in members) > upload.limits.upload_bytes:
        raise _too_large(upload)
    names = {member.filename for member in members}
    if names & {"content.xml", "xl/workbook.bin"}:
        raise UnreadableFile(upload.name, "Spine does not read this format. Save it as .xlsx")
    return "xl/workbook.xml" in names


def _too_large(upload: Upload) -> TooLarge:
    limit = upload.limits.upload_bytes
    return TooLarge(f"{upload.name}: over the limit of {limit:,} bytes when unpacked")


class _Reader:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.cells_left = MOST_CELLS
        self.characters_left = upload.limits.upload_bytes  # many cells can share one stored text
        self.valueless: dict[str, int] = {}  # by sheet: the last row where a result may be lacking

    def read(self, wanted: str | None) -> tuple[dict[str, Grid], list[str]]:
        """The sheets that are read, and the titles of the hidden ones."""
        with self._open(formulas=False) as book:
            sheets = book.worksheets
            if wanted is not None:
                sheets = [self._named(sheets, wanted)]
            if len(sheets) > MOST_SHEETS:
                raise TooLarge(f"{self.upload.name}: over the limit of {MOST_SHEETS} sheets")
            shown = [one for one in sheets if wanted or one.sheet_state == "visible"]
            grids = {tidy(one.title): list(self._rows(one)) for one in shown}
            hidden = [tidy(one.title) for one in sheets if one not in shown]
        if self.valueless:
            self._refuse_uncalculated()
        return grids, hidden

    def _open(self, *, formulas: bool) -> closing[Any]:
        content = io.BytesIO(self.upload.content)
        return closing(
            load_workbook(content, read_only=True, data_only=not formulas, keep_links=False)
        )

    def _named(self, sheets: Sequence[Any], wanted: str) -> Any:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        titles = ", ".join(tidy(one.title) for one in sheets[:MOST_SHEETS])
        raise UnreadableFile(self.upload.name, f'it has no sheet "{wanted}", only {titles}')

    def _rows(self, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        sheet.reset_dimensions()  # the size that a sheet claims is often wrong
        for number, row in enumerate(sheet.rows, start=1):
            self.cells_left -= len(row) or 1
            if self.cells_left < 0:
                raise TooLarge(f"{self.upload.name}: over the limit of {MOST_CELLS:,} cells")
            self.characters_left -= sum(len(one.value) for one in row if type(one.value) is str)
            if self.characters_left < 0:
                raise _too_large(self.upload)
            cells = list(map(_shown, row))
            if "" in cells and any(map(_is_valueless, row)):
                self.valueless[sheet.title] = number
            while cells and cells[-1] == "":
                cells.pop()
            if cells:
                yield number, cells

    def _refuse_uncalculated(self) -> None:
        """A program that writes formulas does not work them out, and an empty cell clears."""
        with self._open(formulas=False) as results, self._open(formulas=True) as formulas:
            for title, last_row in self.valueless.items():
                results[title].reset_dimensions()
                formulas[title].reset_dimensions()
                pairs = zip(results[title].rows, formulas[title].rows, strict=True)
                for pair in islice(pairs, last_row):
                    for result, formula in zip(*pair, strict=True):
                        if formula.data_type == "f" and _is_valueless(result):
                            raise UnreadableFile(
                                origin_of(self.upload.name, tidy(title)),
                                "its formula has no saved result. Open the workbook in a"
                                " spreadsheet program, and save it again",
                                place=f"cell {formula.coordinate}",
                            )


def _is_valueless(cell: Any) -> bool:
    return cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"


def _shown(cell: Any) -> str | float:
    match value := cell.value:
        case None:
            return ""
        case str():
            return storable(unescape(value)) if "_x" in value else value  # as in _x000D_
        case bool():
            return str(value).lower()
        case int() | float():
            return _number(Decimal(f"{value:.{_EXACT_DIGITS}g}"), _format(cell.number_format))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def _number(value: Decimal, shown_as: _Format) -> str | float:
    if value.adjusted() >= _EXACT_DIGITS:
        return f"{value:.{_EXACT_DIGITS - 1}E}"
    if shown_as.is_percent:
        value *= 100
    if shown_as.currency:  # a fourth decimal keeps 1.234 from looking like a thousand
        padding = "0" if value.as_tuple().exponent == -3 else ""
        return f"{value:f}{padding} {shown_as.currency}"
    return str(int(value)).zfill(shown_as.digits) if value == int(value) else float(value)


@lru_cache(256)
def _format(number_format: str) -> _Format:
    positive = number_format.partition(";")[0]
    literals = ("".join(parts) for parts in _LITERAL.findall(positive))
    currency = next(filter(None, map(currency_code, literals)), None)
    digits = len(positive) if set(positive) == {"0"} else 0
    return _Format("%" in _LITERAL.sub("", positive), digits, currency)


def _sheet(file: str, title: str, grid: Grid, schema: Schema) -> Sheet:
    width = max(len(cells) for _, cells in grid[:SAMPLE_LINES])
    sample = [
        Line(number, [*map(str, cells), *[""] * (width - len(cells))])
        for number, cells in grid[:SAMPLE_LINES]
    ]
    header = find_header(sample, schema)
    rows = partial(_rows_below, grid, header)
    return Sheet(file, header.columns, rows, title, header.line, counted_in="row")


def _rows_below(grid: Grid, header: Header) -> Iterator[Row]:
    width = len(header.columns)
    records = dropwhile(lambda record: record[0] < header.line, grid)
    padded = ((number, cells + [""] * (width - len(cells))) for number, cells in records)
    return table_rows(padded, header, ",")
