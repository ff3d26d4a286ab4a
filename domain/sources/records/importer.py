"""Tables of business records: delimited text, workbooks and JSON.

Whatever its format, a file is stored as its rows, a JSON line each, with how to read them.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from typing import Any

import orjson

from domain.errors import UnreadableFile
from domain.registry.columns import count_known
from domain.registry.notation import Notation
from domain.registry.text import ROUNDED_ID
from domain.sources.importer import Accepted, Choices, FileChoices, Importer, Part, Payload
from domain.sources.records.centuries import Centuries
from domain.sources.records.choices import (
    ColumnChoices,
    InDoubt,
    Question,
    Remembered,
    signature_of,
)
from domain.sources.records.delimited import read_delimited
from domain.sources.records.kinds import chosen_type
from domain.sources.records.link_lists import is_link_list
from domain.sources.records.mapping import NoRecords, Settled, settle
from domain.sources.records.objects import read_objects
from domain.sources.records.own_exports import by_provenance
from domain.sources.records.sheet import Contents, Sheet
from domain.sources.records.source import default_source
from domain.sources.records.workbook import read_workbook
from domain.sources.scan import Row, Scan, ScanMode, Scope, Table
from domain.sources.secrets import secret_columns
from domain.sources.upload import Upload

_SPARE_CELLS = 1_000_000


def _accept(upload: Upload, choices: Choices) -> Accepted | None:
    contents = _contents(upload, choices)
    if contents is None:
        return None
    limited = (replace(one, rows=partial(_within_limits, upload, one)) for one in contents.sheets)
    sheets = [one for sheet in limited for one in by_provenance(sheet, choices.schema)]
    if not choices.type and all(map(is_link_list, sheets)):
        cause = "it says whose data each resource holds, so import it with `spine link`"
        raise UnreadableFile(upload.name, f"{cause}. If its rows are records, give their type")
    settled, skipped = _settle_each(sheets, choices)
    notes = {"gaps": [*contents.gaps, *skipped], "warnings": contents.warnings}
    accepted, count = [], 0
    for source in dict.fromkeys(how.source for _, how in settled):
        content = io.BytesIO()
        tables = [_store(content, sheet, how) for sheet, how in settled if how.source == source]
        rows = sum(table["rows"] for table in tables)
        count += rows
        upload.check_record_count(count)
        part = Part(upload.name, content.getvalue(), {"tables": tables, **notes})
        accepted.append(Accepted(part, source, ScanMode.INCREMENTAL, records=rows))
    return replace(accepted[0], others=accepted[1:])


def _contents(upload: Upload, choices: Choices) -> Contents | None:
    if workbook := read_workbook(upload, choices.schema, choices.sheet):
        return workbook
    if not (objects := read_objects(upload)):
        return read_delimited(upload, choices.schema)
    # Most JSON is no table, and is better called unknown than asked about.
    types = choices.schema.record_types
    signatures = {one.signature for one in choices.remembered}
    is_known = any(
        count_known(types, one.columns) > 1 or signature_of(one.columns) in signatures
        for one in objects.sheets
    )
    return objects if is_known or choices.type or choices.columns.mapping else None


def _settle_each(
    sheets: list[Sheet], choices: Choices
) -> tuple[list[tuple[Sheet, Settled]], list[str]]:
    """The sheets of records, and why each other one is skipped. All questions come at once."""
    settled, skipped = [], []
    questions: list[Question] = []
    default = default_source(sheets)
    tables = [sheet for sheet in sheets if len(sheet.columns) > 1] or sheets  # the rest are notes
    for sheet in sheets:
        own = choices.of(sheet.origin)
        source = own.source or sheet.source or default
        has_own_type = sheet.title and choices.per_file.get(sheet.origin, FileChoices()).type
        is_alone = tables == [sheet] or bool(has_own_type)
        try:
            settled.append((sheet, settle(sheet, source, own, is_alone=is_alone)))
        except InDoubt as doubt:
            questions += doubt.questions
        except NoRecords as reason:
            skipped.append((sheet, reason))
    # A sheet that a person has chosen something for is not passed over.
    chosen = (why for sheet, why in skipped if sheet.title and sheet.origin in choices.per_file)
    questions += (one for why in chosen for one in why.questions)
    if not settled and not questions:
        questions = [one for _, reason in skipped for one in reason.questions]
        if not questions:
            raise UnreadableFile(skipped[0][0].origin, str(skipped[0][1]))
    if questions:
        raise InDoubt(questions)
    if choices.type:
        _check_type_is_used(settled, chosen_type(choices.schema, choices.type).name)
    return settled, [f"{sheet.origin} was not read: {reason}" for sheet, reason in skipped]


def _check_type_is_used(settled: Sequence[tuple[Sheet, Settled]], chosen: str) -> None:
    if all(how.entity_type.name != chosen for _, how in settled):
        found = ", ".join(dict.fromkeys(how.entity_type.name for _, how in settled))
        cause = f"its tables are of {found}, not {chosen}. For one sheet to be so, name it"
        raise UnreadableFile(settled[0][0].file, cause)


def _within_limits(upload: Upload, sheet: Sheet) -> Iterator[Row]:
    # A whole row takes a byte for each cell, but one that is cut short is padded in memory.
    most_rows = (len(upload.content) + _SPARE_CELLS) * 10 // len(sheet.columns)
    for count, row in enumerate(sheet.rows(), start=1):
        upload.check_record_count(count)
        if count > most_rows:
            raise sheet.refusal("most rows have far fewer cells than the header")
        yield row


def _store(content: io.BytesIO, sheet: Sheet, how: Settled) -> dict[str, Any]:
    secret, id_column = secret_columns(sheet.columns), how.mapped.id_column
    count, centuries = 0, Centuries(sheet, how)
    for place, cells, fault in sheet.rows():
        if fault and secret:
            cause = f'{fault}, so the secrets of "{sheet.columns[secret[0]]}" cannot be removed'
            raise sheet.refusal(cause, place)
        if id_column is not None and not fault and ROUNDED_ID.fullmatch(str(cells[id_column])):
            cause = (
                f'a spreadsheet has rounded the ids in "{sheet.columns[id_column]}", so they no'
                " longer tell records apart. Export the file again, or keep that column as text"
            )
            raise sheet.refusal(cause, place)
        if not fault:
            centuries.look_at(cells)
        if secret:
            cells = ["" if index in secret else cell for index, cell in enumerate(cells)]
        content.write(orjson.dumps((place, cells, fault), option=orjson.OPT_APPEND_NEWLINE))
        count += 1
    return {
        "origin": sheet.origin,
        "type": how.entity_type.name,
        "columns": sheet.columns,
        "rows": count,
        "mapping": how.chosen,
        "notations": how.notations,
        "to_remember": how.to_remember and asdict(how.to_remember.choices),
        "is_as_before": how.is_as_before,
        "warnings": centuries.warnings,
    }


def _read(payload: Payload) -> Scan:
    scan = Scan(None)
    is_full = payload.mode is not ScanMode.INCREMENTAL
    for part in payload.parts:
        lines = io.BytesIO(part.content)
        for held in part.hints["tables"]:
            rows = [Row(*orjson.loads(line)) for line in islice(lines, held["rows"])]
            notations = {name: Notation(**given) for name, given in held["notations"].items()}
            about = (held["type"], payload.source, held["origin"], held["columns"])
            scan.tables.append(Table(*about, rows, notations, held["mapping"]))
            scan.warnings += held["warnings"]
            if held["is_as_before"]:
                scan.warnings.append(
                    f"{held['origin']} was read as someone chose for an earlier file."
                )
        scan.warnings += part.hints["warnings"]
        # What could not be read must not count as absent.
        (scan.errors if is_full else scan.warnings).extend(part.hints["gaps"])
    if is_full:
        scan.scope = Scope(types=frozenset(table.type for table in scan.tables))
    return scan


def tables_in(parts: Sequence[Part]) -> Iterator[tuple[str, Sequence[str]]]:
    """The type and the columns of each table. Other importers' parts have none."""
    for part in parts:
        yield from ((held["type"], held["columns"]) for held in part.hints.get("tables", ()))


def columns_by_origin(part: Part) -> dict[str, Sequence[str]]:
    return {held["origin"]: held["columns"] for held in part.hints.get("tables", ())}


def choices_in(parts: Sequence[Part], source: str) -> Iterator[Remembered]:
    """What a person settled about these tables, that would help with the next ones."""
    for part in parts:
        for held in part.hints.get("tables", ()):
            if made := held["to_remember"]:
                yield Remembered(source, held["type"], held["columns"], ColumnChoices(**made))


RECORDS = Importer(
    name="records",
    version=1,
    describes="tables of records in CSV, TSV, xlsx, JSON or JSON Lines",
    accept=_accept,
    read=_read,
)
