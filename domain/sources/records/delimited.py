"""Delimited text: CSV, TSV and the like."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from domain.errors import UnreadableFile
from domain.registry.schema import Schema
from domain.sources.records.header import SAMPLE_LINES, Header, Line, find_header
from domain.sources.records.rows import table_rows
from domain.sources.records.sheet import Contents, Sheet
from domain.sources.scan import Row
from domain.sources.upload import NotText, Upload

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 256 * 1024
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\w"\r\n ])"?[,;]*[\r\n]', re.IGNORECASE)
_STRUCTURED_TEXT = re.compile(r"""\s*(?:\{|\[\s*[\[\]{"\d]|<[?!a-zA-Z]|%PDF)""")
_OPEN_QUOTE_IN_FIRST_LINE = re.compile(r'(?:[^"\r\n]*[,;\t|])?"[^"\r\n]*[\r\n]')
_ACCENTED = re.compile(r"[^\x00-\x7f]")
_SENTENCE = re.compile(r"(?:\S+\s+){6}|.*[.!:]$|.*: ")


def read_delimited(upload: Upload, schema: Schema) -> Contents | None:
    """None when the file is no table."""
    named_as_table = upload.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    try:
        text = upload.text
    except NotText:
        if named_as_table:
            raise
        return None
    if not text or text.isspace():
        raise UnreadableFile(upload.name, "the file is empty")
    sample = text[:_SAMPLE_CHARACTERS]
    if _STRUCTURED_TEXT.match(sample):
        return None
    declared = _DECLARED_SEPARATOR.match(sample)
    headers = {
        separator: header
        for separator in (declared[1] if declared else _SEPARATORS)
        if (header := _header(sample, separator, schema, named_as_table))
    }
    if not headers:
        if named_as_table and _OPEN_QUOTE_IN_FIRST_LINE.match(sample):
            raise UnreadableFile(upload.name, "a quote is never closed", place="line 1")
        return None
    separator, header = max(headers.items(), key=lambda one: (one[1].known, one[1].widths[-1]))
    content = text.encode(errors="replace")
    if content.count(b"\n") > upload.limits.records:  # counting is far quicker than reading
        filled = (
            1 for _, cells in _records(upload.name, content, separator, header.line) if any(cells)
        )
        upload.check_record_count(sum(islice(filled, 1, upload.limits.records + 2)))
    rows = partial(_rows, upload.name, content, separator, header)
    sheet = Sheet(upload.name, header.columns, rows, header_line=header.line, separator=separator)
    return Contents([sheet], warnings=list(_encoding_warning(upload)))


def _encoding_warning(upload: Upload) -> Iterator[str]:
    """Any encoding with a byte for each letter passes for Windows-1252, so a person must look."""
    if upload.encoding == "cp1252" and (first := _ACCENTED.search(upload.text)):
        around = upload.text[max(first.start() - 12, 0) : first.end() + 12]
        yield (
            f"{upload.name} is not UTF-8, and was read as Windows-1252. If {around!r} looks wrong,"
            " save it as UTF-8 and import it again."
        )


def _header(sample: str, separator: str, schema: Schema, named_as_table: bool) -> Header | None:
    lines = list(islice(_sample_lines(sample, separator), SAMPLE_LINES))
    if not lines:
        return None
    header = find_header(lines, schema)
    first, *rows = (line for line in lines if line.number >= header.line)
    is_table = (header.known and named_as_table) or _is_table(first, rows, header.known)
    return header if is_table else None


def _sample_lines(sample: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].lower().startswith("sep="):
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        return  # reading the rows will say what is wrong, and where


def _is_table(header: Line, rows: list[Line], known: int) -> bool:
    width = len(header.cells)
    if width < 2:
        return False
    aligned = sum(len(row.cells) - width in (0, 1) for row in rows)
    if known >= 2 and 2 * known >= width:
        return aligned > 0 or len(rows) <= 1
    if not header.cells[0] and not header.cells[-1]:
        return False  # a Markdown table in some document
    sentences = sum(bool(_SENTENCE.match(cell.strip())) for cell in header.cells)
    return 4 * sentences < width and 2 * aligned > len(rows)


def _rows(name: str, content: bytes, separator: str, header: Header) -> Iterator[Row]:
    return table_rows(_records(name, content, separator, header.line), header, separator)


def _records(
    name: str, content: bytes, separator: str, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each record's cells, with the line that it starts on."""
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    reader = csv.reader(
        islice(lines, first_line - 1, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise UnreadableFile(name, _cause(error), place=f"line {line}") from error


def _cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a quote is never closed, or a cell is over {csv.field_size_limit():,} characters"
    if "expected after" in str(error):
        return 'a quote is never closed, or text follows it (inside quotes, write " as "")'
    return "a quote is never closed"
