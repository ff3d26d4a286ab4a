"""Tables that Spine wrote, whose rows each say what they are and where they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from domain.registry.columns import header_key
from domain.registry.schema import Schema
from domain.registry.text import tidy
from domain.sources.names import check_source_name
from domain.sources.records.rows import SHIFTED_COLUMN
from domain.sources.records.sheet import Sheet
from domain.sources.scan import Row

_REJECTION_COLUMNS = ("Rejected from", "Rejected at", "Rejected as", "Rejected because")
_PROVENANCE_COLUMNS = ("spine_type", "spine_source")
OWN_COLUMNS = (*_REJECTION_COLUMNS, SHIFTED_COLUMN, *_PROVENANCE_COLUMNS)

_OWN_KEYS = frozenset(map(header_key, (*OWN_COLUMNS, "spine_id")))
_MOST_TABLES = 50

Provenance = tuple[str, ...]  # a type and a source


def by_provenance(sheet: Sheet, schema: Schema) -> list[Sheet]:
    """Splits Spine's own export by type and source. Any other table is returned as it is."""
    keys = list(map(header_key, sheet.columns))
    wanted = list(map(header_key, _PROVENANCE_COLUMNS))
    if not set(wanted).issubset(keys) or _OWN_KEYS.issuperset(keys):
        return [sheet]
    own = [index for index, key in enumerate(keys) if key not in _OWN_KEYS]
    groups = _grouped(sheet, schema, list(map(keys.index, wanted)))
    if len(groups) > _MOST_TABLES:
        raise sheet.refusal(f"it mixes over {_MOST_TABLES} types and sources. Export fewer")
    is_mixed = len({type_ for type_, _ in groups}) > 1
    sheets = []
    for (type_, source), rows in groups.items():
        # Another type's column is empty here, and must not clear a field that its header names.
        kept = [at for at in own if not is_mixed or any(row.cells[at] for row in rows)] or own
        sheets.append(
            replace(
                sheet,
                columns=[sheet.columns[at] for at in kept],
                rows=partial(_narrowed, rows, kept),
                title=f"{source} {type_}" if len(groups) > 1 else sheet.title,
                type=type_,
                source=source,
            )
        )
    return sheets or [sheet]


def _grouped(sheet: Sheet, schema: Schema, columns: Sequence[int]) -> dict[Provenance, list[Row]]:
    """A row that someone added, or that is out of line, belongs with the one above it."""
    groups: dict[Provenance, list[Row]] = {}
    rows: list[Row] = []
    for row in sheet.rows():
        said = type_, source = tuple(tidy(str(row.cells[at])) for at in columns)
        if said in groups:
            rows = groups[said]
        elif type_ in schema.types and source:
            if schema.types[type_].is_graph:
                raise sheet.refusal(f"a {type_} is of the access graph, and no record", row.place)
            try:
                check_source_name(source)
            except ValueError as error:
                raise sheet.refusal(f"spine_source {error}", row.place) from None
            # The first group also takes the rows above it.
            rows = groups[said] = [] if groups else rows
        elif (type_ or source) and not row.fault:
            raise sheet.refusal("spine_type must be a type, and spine_source a source", row.place)
        rows.append(row)
    return groups


def _narrowed(rows: Sequence[Row], kept: Sequence[int]) -> Iterator[Row]:
    return (row._replace(cells=[row.cells[at] for at in kept]) for row in rows)
