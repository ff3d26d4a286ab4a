"""Where each column of a table would go, with its first few values as they would be read."""

from itertools import islice
from typing import Any

from domain.pipeline.records.batch import Batch
from domain.registry.schema import Schema
from domain.registry.values import Parser
from domain.sources.records.kinds import fitting_types
from domain.sources.records.mapping import targets_of
from domain.sources.scan import Table

_PREVIEWED_ROWS = 200
_MOST_EXAMPLES = 3


def preview_table(schema: Schema, table: Table, batch: Batch) -> dict[str, Any]:
    targets = batch.mapping.targets
    parsers = {column: parse for _, column, parse in batch.parsers}
    rows = [row.cells for row in table.rows[:_PREVIEWED_ROWS] if not row.fault]
    columns = []
    for index, name in enumerate(table.columns):
        cells = islice(dict.fromkeys(filter(None, (row[index] for row in rows))), _MOST_EXAMPLES)
        examples = [_example(cell, parsers.get(index)) for cell in cells]
        columns.append({"name": name, "field": targets.get(index), "examples": examples})
    return {
        "file": table.origin,
        "type": batch.entity_type.name,
        "columns": columns,
        "type_choices": fitting_types(schema, table.columns),
        "field_choices": targets_of(batch.entity_type),
    }


def _example(cell: Any, parse: Parser | None) -> dict[str, Any]:
    try:
        return {"cell": cell, "value": parse(cell) if parse else None, "error": None}
    except ValueError as error:
        return {"cell": cell, "value": None, "error": str(error)}
