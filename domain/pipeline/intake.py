"""Checks files at the door, and sorts them into one submission for each source."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple
from uuid import uuid4

from domain.errors import Invalid
from domain.ids import digest
from domain.knowledge.formats import is_document
from domain.registry.columns import header_key
from domain.registry.schema import Schema
from domain.sources.importer import Accepted, Choices, Part
from domain.sources.importers import recognise
from domain.sources.names import check_source_name
from domain.sources.records.importer import RECORDS, columns_by_origin, tables_in
from domain.sources.records.kinds import chosen_type
from domain.sources.scan import ScanMode
from domain.sources.upload import Upload

CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Submission:
    connector_id: str
    external_id: str
    importer: str
    mode: ScanMode
    scanned_at: datetime
    content_hash: str
    parts: Sequence[Part]  # compressed
    records: int  # as far as they could be counted


class Refusal(NamedTuple):
    file: str
    error: Invalid
    is_document: bool  # it could be added as one instead


def take_in(uploads: Iterable[Upload], choices: Choices) -> tuple[list[Submission], list[Refusal]]:
    """A file that cannot be read is refused by name, and the others go on."""
    _check(choices)
    sorted_files = defaultdict(list)
    refusals, names = [], []
    for position, upload in enumerate(uploads):
        own = choices.of(upload.name)
        names.append(upload.name)
        try:
            importer, accepted = recognise(upload, own)
            _check_time(upload.name, accepted.scanned_at)
        except Invalid as error:
            refusals.append(Refusal(upload.name, error, is_document(upload.name, upload.content)))
        else:
            alone = accepted.sync_id and position  # a file with its own id is its own sync
            for one in (accepted, *accepted.others):
                # A table's source has been settled with its sheet.
                source = one.source if importer is RECORDS else own.source or one.source
                chosen = replace(one, source=source, mode=own.mode or one.mode)
                sorted_files[importer.name, source, alone].append(chosen)
    submissions = [
        prepare(importer, files, Choices(scanned_at=choices.scanned_at), is_whole=not refusals)
        for (importer, *_), files in sorted_files.items()
    ]
    if not refusals:
        _check_headers(submissions, choices)
        _check_per_file(submissions, names, choices)
    return sorted(submissions, key=lambda one: _turn(one, choices.schema)), refusals


def prepare(
    importer: str, files: Sequence[Accepted], choices: Choices, *, is_whole: bool = True
) -> Submission:
    """One submission of one source's files. It can remove things only if all its files arrived."""
    first = files[0]
    modes = {accepted.mode for accepted in files}
    mode = choices.mode or (first.mode if len(modes) == 1 else ScanMode.INCREMENTAL)
    if not is_whole and first.sync_id is None:
        mode = ScanMode.INCREMENTAL
    scanned_at = choices.scanned_at or first.scanned_at or datetime.now(UTC)
    _check_time(first.part.name, scanned_at)
    return Submission(
        connector_id=choices.source or first.source,
        external_id=first.sync_id or uuid4().hex,
        importer=importer,
        mode=mode,
        scanned_at=scanned_at,
        content_hash=digest(mode, [sha256(one.part.content).hexdigest() for one in files]),
        parts=[compress(one.part) for one in files],
        records=sum(one.records for one in files),
    )


def compress(part: Part) -> Part:
    return replace(part, content=zlib.compress(part.content, 1))


def _check(choices: Choices) -> None:
    _check_time("the files", choices.scanned_at)
    for one in (choices, *map(choices.of, choices.per_file)):
        if one.type is not None:
            chosen_type(choices.schema, one.type)
        if one.source is not None:
            try:
                check_source_name(one.source)
            except ValueError as error:
                raise Invalid(f"source: {error}", field="source") from None


def _check_headers(submissions: Sequence[Submission], choices: Choices) -> None:
    """A misspelt header must not leave its column to be read some other way."""
    tables = (table for one in submissions for table in tables_in(one.parts))
    keys = {header_key(column) for _, columns in tables for column in columns}
    for header in choices.columns.headers:
        if submissions and header_key(header) not in keys:
            raise Invalid(f"no file has a column {header!r}")


def _check_per_file(
    submissions: Sequence[Submission], names: Sequence[str], choices: Choices
) -> None:
    """Nor must a misspelt name leave its file to be."""
    keys: dict[str, set[str]] = {name: set() for name in names}
    for part in (part for one in submissions for part in one.parts):
        for origin, columns in columns_by_origin(part).items():
            for name in (origin, part.name):
                keys.setdefault(name, set()).update(map(header_key, columns))
    for name, own in choices.per_file.items():
        if name not in keys:
            raise Invalid(f"no file or sheet that was read is named {name!r}", field="perFile")
        for header in own.columns.headers:
            if header_key(header) not in keys[name]:
                raise Invalid(f"{name} has no column {header!r}", field="perFile")


def _turn(submission: Submission, schema: Schema) -> int:
    """Records go before those that refer to them, so that no report calls them unknown.

    A type leads to all the types that the ones it refers to do, and so to more.
    """
    reached = {type_ for type_, _ in tables_in(submission.parts)}
    following = set(reached)
    while following:
        following = {one.target for name in following for one in schema.types[name].references}
        following -= reached
        reached |= following
    return len(reached)


def _check_time(name: str, scanned_at: datetime | None) -> None:
    if scanned_at and scanned_at > datetime.now(UTC) + CLOCK_SKEW:
        message = f"{name}: the scan time {scanned_at.isoformat()} is in the future"
        raise Invalid(message, field="scannedAt")
