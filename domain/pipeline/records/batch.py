"""Records on their way through the stages. Their data stays apart from their envelope."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from domain.registry.columns import Chosen, ColumnMap
from domain.registry.model import EntityType
from domain.registry.notation import Notation
from domain.registry.values import Parser, parser_for
from domain.sources.scan import Scan
from domain.store.entity import Fields, Flag, Notes

_REMEMBERED_CELLS = 32_768


class Reason(StrEnum):
    TYPE_NOT_ALLOWED = "schema_entity_type_not_allowed"
    MISSING_REQUIRED = "schema_field_missing_required"
    LOW_CONFIDENCE = "sanity_low_confidence"
    MALFORMED_ROW = "malformed_row"
    DUPLICATE_ID = "duplicate_id"
    MADE_IN_SPINE = "made_in_spine"


class Verdict(NamedTuple):
    """What a language model made of a record."""

    question: str  # a digest of the record's id and of what the model was shown
    flags: list[Flag]


@dataclass(slots=True)
class Record:
    cells: Sequence[Any]
    line: int | None = None
    fault: str | None = None
    source_id: str | None = None
    placeholder: bool = False
    document: Any = None
    fingerprint: str = ""
    entity_id: str = ""
    fields: Fields = field(default_factory=dict)  # until validation, None clears a stored value
    notes: Notes = field(default_factory=dict)
    flags: list[Flag] | None = None
    verdict: Verdict | None = None


class Rejection(NamedTuple):
    batch: "Batch"
    record: Record
    stage: str
    reason: Reason
    message: str


@dataclass(eq=False)
class Batch:
    """Records of one type with the same columns."""

    type: str
    source_system: str
    origin: str | None  # a file's name; None for nodes
    columns: Sequence[str]
    records: list[Record]
    notations: Mapping[str, Notation] = field(default_factory=dict)
    chosen: Chosen = field(default_factory=dict)
    private_to: str | None = None
    is_edit: bool = False
    is_partial: bool = True  # what a record leaves out keeps its stored value
    rejections: list[Rejection] = field(default_factory=list)
    outdated: int = 0  # records that were passed over, because newer ones are stored
    unreadable: Counter[str] = field(default_factory=Counter)
    entity_type: EntityType = field(init=False)
    mapping: ColumnMap = field(init=False)

    @cached_property
    def parsers(self) -> list[tuple[str, int, Parser]]:
        """Each mapped field, with its column and the parser for that column's notation."""
        return [(name, at, self._parser(name, at)) for name, at in self.mapping.fields.items()]

    def _parser(self, name: str, column: int) -> Parser:
        notation = self.notations.get(self.columns[column], Notation())
        parse = parser_for(self.entity_type.field[name], notation)
        # A file's cells are text, and a column repeats its stages, dates and references.
        return lru_cache(_REMEMBERED_CELLS)(parse) if self.origin else parse

    def reject(self, stage: str, reason: Reason, objection: Callable[[Record], str | None]) -> None:
        """Take out each record to which there is an objection."""
        kept = []
        for record in self.records:
            if message := objection(record):
                self.rejections.append(Rejection(self, record, stage, reason, message))
            else:
                kept.append(record)
        self.records = kept


def batches_of(scan: Scan) -> Iterator[Batch]:
    for table in scan.tables:
        rows = [Record(row.cells, row.place, row.fault) for row in table.rows]
        about = (table.type, table.source_system, table.origin)
        yield Batch(*about, table.columns, rows, table.notations, table.mapping)
    for edit in scan.edits:
        values = {**dict.fromkeys(edit.reverted), **edit.values}
        record = Record(
            list(values.values()),
            source_id=edit.ref.source_id,
            placeholder=edit.is_overlay,
            document={"reverted": edit.reverted},
            entity_id=edit.entity_id,
        )
        records = [] if edit.removes else [record]
        yield Batch(edit.type, edit.ref.source_system, None, list(values), records, is_edit=True)
    alike = defaultdict(list)
    for node in scan.nodes:
        columns = tuple(sorted(node.properties))
        alike[node.type, node.ref.source_system, columns].append(
            Record(
                [node.properties[column] for column in columns],
                source_id=node.ref.source_id,
                placeholder=node.placeholder,
                document=node.document,
            )
        )
    for (type_, source_system, columns), records in alike.items():
        # A scan that failed to read things may have failed to read some properties too.
        yield Batch(type_, source_system, None, columns, records, is_partial=bool(scan.errors))
