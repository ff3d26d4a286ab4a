"""The pages that a live connector fetched. Their objects are read as a JSON export's are."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import orjson

from domain.errors import Invalid
from domain.registry.columns import ID
from domain.sources.importer import Importer, Part, Payload
from domain.sources.records.objects import cells_of
from domain.sources.scan import Ref, Row, Scan, Scope, SourceMerge, Table, Tombstone
from domain.sources.secrets import secret_columns

Cells = Mapping[str, str | float]


def page_part(
    type_: str,
    records: Mapping[str, dict[str, Any]],
    deleted: Sequence[str],
    merged: Mapping[str, str],
) -> Part:
    rows = {key: _without_secrets(cells_of(item)) | {ID: key} for key, item in records.items()}
    return Part(type_, orjson.dumps((rows | dict.fromkeys((*deleted, *merged)), merged)))


def last_part(fully_listed: Collection[str]) -> Part:
    """Without it a payload is not read, so half a load can never pass for a whole one."""
    return Part("end", b"", {"fully_listed": sorted(fully_listed)})


def _without_secrets(cells: dict[str, str | float]) -> dict[str, str | float]:
    columns = list(cells)
    return cells | {columns[index]: "" for index in secret_columns(columns)}


def _read(payload: Payload) -> Scan:
    if not payload.parts or "fully_listed" not in payload.parts[-1].hints:
        raise Invalid("this load did not reach its last page: sync the connector again")
    *pages, end = payload.parts
    listed = frozenset(end.hints["fully_listed"])
    scan, source = Scan(Scope(listed) if listed else None), payload.source
    # A record that changed during the load comes twice, and the later page knows best.
    latest: defaultdict[str, dict[str, Cells | None]] = defaultdict(dict)
    for page in pages:
        rows, merged = orjson.loads(page.content)
        latest[page.name] |= rows
        scan.merges += (
            SourceMerge(page.name, Ref(source, gone), Ref(source, survivor))
            for gone, survivor in merged.items()
        )
    for type_, rows in latest.items():
        scan.tombstones += (Tombstone(Ref(source, key), type_) for key in rows if not rows[key])
        if present := list(filter(None, rows.values())):
            scan.tables.append(_table(type_, source, present))
    return scan


def _table(type_: str, source: str, records: Sequence[Cells]) -> Table:
    columns = list(dict.fromkeys(column for cells in records for column in cells))
    rows = [
        Row(place, [cells.get(column, "") for column in columns])
        for place, cells in enumerate(records, start=1)
    ]
    return Table(type_, source, f"{source} [{type_}]", columns, rows, mapping={ID: ID})


LIVE = Importer("live", 1, "the records of live connectors", lambda upload, choices: None, _read)
