"""The two steps of every importer: accept a file at the door, and read it in a worker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from domain.registry.notation import DateOrder, DecimalMark
from domain.registry.schema import BUILT_IN, Schema
from domain.sources.records.choices import ColumnChoices, Remembered
from domain.sources.scan import Scan, ScanMode
from domain.sources.upload import Upload


@dataclass(frozen=True)
class FileChoices:
    """What a person may settle about one file among several, or one sheet."""

    source: str | None = None
    type: str | None = None
    mode: ScanMode | None = None
    columns: ColumnChoices = field(default_factory=ColumnChoices)


@dataclass(frozen=True)
class Choices:
    """What a person may settle about their files."""

    source: str | None = None
    type: str | None = None
    mode: ScanMode | None = None
    scanned_at: datetime | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    sheet: str | None = None
    columns: ColumnChoices = field(default_factory=ColumnChoices)
    schema: Schema = BUILT_IN
    remembered: Sequence[Remembered] = ()  # the latest first
    per_file: Mapping[str, FileChoices] = field(default_factory=dict)  # by name, or sheet's origin

    def of(self, origin: str) -> "Choices":
        """With what was chosen for this file or sheet laid over the rest."""
        own = self.per_file.get(origin, FileChoices())
        return replace(
            self,
            source=own.source or self.source,
            type=own.type or self.type,
            mode=own.mode or self.mode,
            columns=self.columns | own.columns,
        )


@dataclass(frozen=True)
class Part:
    """One file of a stored payload: checked, and free of secrets."""

    name: str
    content: bytes
    hints: Mapping[str, Any] = field(default_factory=dict)  # JSON: what accepting it settled


@dataclass(frozen=True)
class Accepted:
    part: Part
    source: str  # unless the person names another
    mode: ScanMode  # unless the person chooses another
    scanned_at: datetime | None = None  # the file's own, if it says and the person does not
    sync_id: str | None = None  # the sender's own, which makes sending it again a no-op
    others: Sequence["Accepted"] = ()  # what the file holds for further sources
    records: int = 0  # if they can be counted without reading the payload


@dataclass(frozen=True)
class Payload:
    source: str
    mode: ScanMode
    parts: Sequence[Part]
    documents: Sequence[Mapping[str, Any]] = ()  # of the nodes that this source now asserts
    scanned_at: datetime | None = None


@dataclass(frozen=True)
class Importer:
    name: str
    version: int
    describes: str  # completes "Spine reads ..."
    # None when the file is of another format; `UnreadableFile` when it is this one, but broken.
    accept: Callable[[Upload, Choices], Accepted | None]
    read: Callable[[Payload], Scan]
