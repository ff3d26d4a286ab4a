"""Importing a list of links. It takes the place of the last one from the same source."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import delete, select

from domain.audit import log as audit
from domain.errors import Invalid, UnreadableFile
from domain.exposure.claims import Claim, Origin
from domain.exposure.links import find_problems
from domain.pipeline.claiming import MOST_CLAIMS, begin_claiming, new_claim, relink, save_claims
from domain.pipeline.syncs import Sync
from domain.registry.schema import Schema
from domain.sources.names import check_source_name
from domain.sources.records.delimited import read_delimited
from domain.sources.records.link_lists import LinkRow, pick_sheet, read_links
from domain.sources.records.objects import read_objects
from domain.sources.records.source import default_source
from domain.sources.records.workbook import read_workbook
from domain.sources.upload import Upload
from domain.tenancy.members import Member
from models.bulk import among
from models.database import Transaction
from models.exposure import data_claims

UNREADABLE_ROW = "UNREADABLE_ROW"


class LinkList(NamedTuple):
    source: str
    rows: Sequence[LinkRow]
    warnings: Sequence[str]


class RowProblem(NamedTuple):
    line: int
    cause: str
    message: str


class Report(NamedTuple):
    source: str
    rows: int
    linked: int
    removed: int
    problems: Sequence[RowProblem]
    warnings: Sequence[str]
    sync: Sync | None


def read_list(upload: Upload, schema: Schema, source: str | None, sheet: str | None) -> LinkList:
    upload = replace(upload, limits=replace(upload.limits, records=MOST_CLAIMS))
    contents = (
        read_workbook(upload, schema, sheet)
        or read_objects(upload)
        or read_delimited(upload, schema)
    )
    if contents is None:
        raise UnreadableFile(upload.name, "expected a table with the columns Resource and Customer")
    table = pick_sheet(contents.sheets)
    rows = read_links(table)
    upload.check_record_count(len(rows))
    try:
        source = check_source_name(source or default_source([table]))
    except ValueError as error:
        raise Invalid(f"source: {error}", field="source") from None
    return LinkList(source, rows, [*contents.warnings, *contents.gaps])


async def import_list(tx: Transaction, member: Member, listed: LinkList) -> Report:
    await begin_claiming(tx, member)
    source, warnings = listed.source, list(listed.warnings)
    by_line = {row.line: _claim(tx, member, source, row) for row in listed.rows if not row.fault}
    claims = {claim.id: claim for claim in reversed(by_line.values())}  # a repeat's first line
    stored = await tx.scalars(select(data_claims.c.id).filter_by(source=source))
    absent = set(stored) - claims.keys()
    if absent and len(by_line) < len(listed.rows):
        warnings.append(
            f"{len(absent):,} earlier rows were kept, as an unreadable one may stand for them."
        )
        absent = set()
    await tx.execute(delete(data_claims).where(among(data_claims.c.id, absent)))
    await save_claims(tx, list(claims.values()))

    found = await find_problems(tx, list(claims.values()))
    problems = [RowProblem(row.line, UNREADABLE_ROW, row.fault) for row in listed.rows if row.fault]
    problems += (RowProblem(line, *one) for line, said in by_line.items() for one in found[said.id])
    linked = sum(not found[claim.id] for claim in by_line.values())
    counts = {"rows": len(listed.rows), "linked": linked, "removed": len(absent)}
    audit.record(tx, member.user_id, "data_claim.import", None, {"source": source, **counts})
    sync = await relink(tx, member)
    return Report(source, **counts, problems=sorted(problems), warnings=warnings, sync=sync)


def _claim(tx: Transaction, member: Member, source: str, row: LinkRow) -> Claim:
    return new_claim(
        tx,
        member,
        Origin.FILE,
        source=source,
        line=row.line,
        source_system=row.source_system,
        resource=row.resource,
        account=row.account,
    )
