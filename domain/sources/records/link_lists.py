"""Lists of which resource holds which customer's data, in any format that record files have."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from domain.errors import UnreadableFile
from domain.registry.columns import bare_key, header_key
from domain.registry.text import ROUNDED_ID, tidy
from domain.sources.records.sheet import Sheet

LONGEST_NAME = 1_024


def _keys(*headers: str) -> list[str]:
    return [header_key(one) for some in headers for one in some.split(",")]


# Each is in order of trust. An "Account ID" beside a "Customer" is likely to be AWS's.
_RESOURCE = _keys(
    "resource id, resource arn, arn, resource, resource name, data store, store",
    "bucket, bucket name, s3 bucket, database, database name, table, table name, namespace",
)
_ACCOUNT = _keys(
    *(
        f"{noun} id, {noun} number, {noun} domain, {noun}, {noun} name"
        for noun in ("customer", "client", "company", "organization", "organisation", "tenant")
    ),
    "account id, account domain, account, account name, domain",
)
_SYSTEM = _keys("source system, system, resource system, source, cluster")


class LinkRow(NamedTuple):
    line: int
    resource: str
    account: str
    source_system: str | None
    fault: str | None


def is_link_list(sheet: Sheet) -> bool:
    """Whether it has a resource and an account column, and nothing that a record would."""
    known = [_columns(sheet, keys) for keys in (_RESOURCE, _ACCOUNT, _SYSTEM)]
    return all(known[:2]) and sum(map(len, known)) == len(sheet.columns)


def pick_sheet(sheets: Sequence[Sheet]) -> Sheet:
    fitting = [one for one in sheets if _columns(one, _RESOURCE) and _columns(one, _ACCOUNT)]
    if len(fitting) > 1:
        titles = ", ".join(str(one.title) for one in fitting)
        raise UnreadableFile(sheets[0].file, f"several sheets list links ({titles}): name one")
    if not fitting:
        first = sheets[0]
        lacking = "Customer" if _columns(first, _RESOURCE) else "Resource"
        found = ", ".join(repr(one[:40]) for one in first.columns[:10])
        raise first.refusal(f"no column is called {lacking}. It has {found}", first.header_line)
    return fitting[0]


def read_links(sheet: Sheet) -> list[LinkRow]:
    """Of several columns for one side, a row's first filled one counts."""
    sides = [_columns(sheet, keys) for keys in (_RESOURCE, _ACCOUNT, _SYSTEM)]
    for names in ([header_key(sheet.columns[at]) for at in columns] for columns in sides):
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise sheet.refusal(f"two columns are called {twice!r}", sheet.header_line)
    rows = []
    for line, cells, fault in sheet.rows():
        resource, account, system = (
            next(filter(None, (_text(cells[at]) for at in columns)), "") for columns in sides
        )
        fault = fault or _fault("resource", resource) or _fault("customer", account)
        fault = fault or (_fault("system", system) if system else None)
        rows.append(LinkRow(line, resource, account, system or None, fault))
    if all(row.fault for row in rows):
        cause = f"no row can be read. In the first, {rows[0].fault}" if rows else "it has no rows"
        raise sheet.refusal(cause)
    return rows


def _columns(sheet: Sheet, keys: Sequence[str]) -> list[int]:
    ranked = []
    for at, column in enumerate(sheet.columns):
        if key := next((one for one in (header_key(column), bare_key(column)) if one in keys), ""):
            ranked.append((keys.index(key), at))
    return [at for _, at in sorted(ranked)]


def _text(cell: Any) -> str:
    """A workbook keeps an id such as 101 as a number."""
    return tidy(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def _fault(side: str, text: str) -> str | None:
    if not text:
        return f"the {side} is empty"
    if len(text) > LONGEST_NAME:
        return f"the {side} is over {LONGEST_NAME:,} characters"
    return f"a spreadsheet has rounded the {side} to {text}" if ROUNDED_ID.fullmatch(text) else None
