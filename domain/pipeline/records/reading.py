"""Stages 4 to 6: from cells to the fields that the connector now asserts."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

import orjson

from domain.pipeline.records.batch import Batch, Reason, Record
from domain.pipeline.records.deriving import derivers_for
from domain.registry.currencies import currency_code, dollar_of
from domain.registry.model import Kind
from domain.registry.text import storable
from domain.store.assertions import Assertion
from domain.store.entity import NoteKind

_LONGEST_RAW = 1_000


def refine(batch: Batch) -> None:
    """Parse each mapped cell. One that cannot be read is left empty, and noted as it was."""
    parsers = batch.parsers
    for record in batch.records:
        cells, fields = record.cells, record.fields
        for name, column, parse in parsers:
            try:
                fields[name] = parse(cells[column])
            except ValueError as error:
                _leave_empty(batch, record, name, cells[column], str(error))


def extract(
    batch: Batch, stored: Mapping[str, Assertion], outdated: Collection[str], at: datetime
) -> None:
    """Lay the schema's fields over those stored: an absent column keeps, an empty cell clears."""
    replaced = set(batch.mapping.fields)
    for reference in batch.entity_type.references:
        if replaced.intersection(reference.fields):
            replaced.update(reference.fields)
    current = []
    for record in batch.records:
        before = stored.get(record.entity_id)
        if _is_older(batch, record, before, outdated):
            batch.outdated += 1
            continue
        if batch.is_edit:
            record.document = {
                "cleared": _clearings(record, before, replaced),
                "edited": _edit_times(before, replaced, at),
            }
        record.fields = {name: value for name, value in record.fields.items() if value is not None}
        if before:
            # A damaged value must not look like a cleared one.
            record.fields |= {
                name: before.fields[name] for name in record.notes.keys() & before.fields
            }
            if batch.is_partial:
                _keep_the_rest(record, before, replaced)
                _unlabel_amounts(batch, record, before, replaced)
        current.append(record)
    batch.records = current


def complete(batch: Batch, default_currency: str) -> None:
    """Fill in what follows from a record's other fields, and note that it does."""
    money = [field.name for field in batch.entity_type.fields if field.kind is Kind.MONEY]
    derivers = derivers_for(batch.entity_type)
    for record in batch.records:
        for derive in derivers:
            derive(record)
        for name in money:
            if name in record.fields and record.fields[name]["currency"] is None:
                _settle_currency(batch, record, name, default_currency)


def validate(batch: Batch) -> None:
    required = [field.name for field in batch.entity_type.fields if field.required]
    decisive = [field.name for field in batch.entity_type.fields if field.decisive]

    def lack(record: Record) -> str | None:
        if record.source_id is None:
            return "it has no id, and no value to identify it by"
        if unclear := [name for name in decisive if name in record.notes]:
            return f"its {unclear[0]} is {record.notes[unclear[0]]['message']}"
        missing = [name for name in required if name not in record.fields]
        return f"it has no {', '.join(missing)}" if missing and not record.placeholder else None

    batch.reject("validate", Reason.MISSING_REQUIRED, lack)


def _leave_empty(batch: Batch, record: Record, name: str, cell: Any, cause: str) -> None:
    raw = cell if isinstance(cell, str) else orjson.dumps(cell).decode()
    record.fields.pop(name, None)
    record.notes[name] = {
        "kind": NoteKind.UNREADABLE,
        "message": cause,
        "raw": storable(raw[:_LONGEST_RAW]),
    }
    batch.unreadable[name] += 1


def _is_older(
    batch: Batch, record: Record, before: Assertion | None, outdated: Collection[str]
) -> bool:
    """By the source's own clock if both have it, else by the times of their scans."""
    ours, theirs = record.fields.get("updated_at"), before and before.fields.get("updated_at")
    if ours and theirs and ours != theirs and not batch.is_edit:  # a person may set any time
        return datetime.fromisoformat(ours) < datetime.fromisoformat(theirs)
    return record.entity_id in outdated and not (before and before.placeholder)


def _clearings(record: Record, before: Assertion | None, replaced: set[str]) -> list[str]:
    """A field that a person empties stays empty, whatever a source says, until they revert it."""
    emptied = {name for name, value in record.fields.items() if value is None}
    earlier = set(before.cleared if before else ()) - replaced
    return sorted(earlier | emptied.difference(record.document["reverted"]))


def _edit_times(before: Assertion | None, replaced: set[str], at: datetime) -> dict[str, str]:
    earlier = (before.document or {}).get("edited", {}) if before else {}
    return {**earlier, **dict.fromkeys(sorted(replaced), at.isoformat())}


def _keep_the_rest(record: Record, before: Assertion, replaced: set[str]) -> None:
    notes = before.notes or {}
    outdated = replaced.union(name for name in notes if notes[name]["kind"] == NoteKind.DERIVED)
    record.fields |= {name: value for name, value in before.fields.items() if name not in outdated}
    record.notes |= {name: note for name, note in notes.items() if name not in outdated}


def _unlabel_amounts(batch: Batch, record: Record, before: Assertion, replaced: set[str]) -> None:
    """Amounts that were in the record's currency follow it, when that alone is changed."""
    if "currency" not in replaced or not currency_code(record.fields.get("currency", "")):
        return
    for name in before.fields.keys() - replaced:
        field = batch.entity_type.field.get(name)
        if field is None or field.kind is not Kind.MONEY or name not in record.fields:
            continue
        is_assumed = record.notes.get(name, {}).get("kind") == NoteKind.ASSUMED_CURRENCY
        if is_assumed or before.follows_currency(name, by_default=batch.is_edit):
            record.fields[name] = record.fields[name] | {"currency": None}
            if is_assumed:
                del record.notes[name]


def _settle_currency(batch: Batch, record: Record, name: str, default: str) -> None:
    amount, stated = record.fields[name]["amount"], record.fields.get("currency")
    currency = currency_code(stated) if stated else None
    if currency is None and stated and stated != "$":
        _leave_empty(batch, record, name, amount, "its currency is not one that Spine knows")
        return
    if currency is None:
        currency = dollar_of(default) if _shows_dollars(batch, record, name) else default
        message = "the default currency" if currency == default else "by its dollar sign"
        record.notes[name] = {"kind": NoteKind.ASSUMED_CURRENCY, "message": message}
    record.fields[name] = {"amount": amount, "currency": currency}


def _shows_dollars(batch: Batch, record: Record, name: str) -> bool:
    column = batch.mapping.fields.get(name)
    written = "" if column is None else f"{batch.columns[column]} {record.cells[column]}"
    return "$" in written or record.fields.get("currency") == "$"
