"""JSON and JSON Lines: lists of objects, bare or as an API wraps them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import orjson

from domain.errors import TooLarge, UnreadableFile
from domain.registry.text import LIST_SEPARATOR, tidy
from domain.sources.documents import read_documents
from domain.sources.records import github, stripe
from domain.sources.records.sheet import Contents, Sheet, origin_of
from domain.sources.scan import Row
from domain.sources.secrets import without_secrets
from domain.sources.upload import Upload

Json = dict[str, Any]

MOST_COLUMNS = 2_000
MOST_TABLES = 100
_MOST_GAPS = 10
_LONGEST_PREFIX = 200
_JSON_START = re.compile(r"\s*[\[{]")
_ENVELOPES = ("data", "results", "records", "rows", "value")
_IDENTIFYING = re.compile(r"(?:(?i:_id|name|email|number|subject|title)|Id|ID)$")
# How Stripe, HubSpot, Salesforce and Zendesk say that this is not the last page.
_MORE_FOLLOWS = ("has_more", "paging.next.after", "nextRecordsUrl", "next_page", "meta.has_more")


class _Group(NamedTuple):
    """What the records of one table have in common."""

    title: str | None
    type: str | None = None
    vendor: str | None = None


def read_objects(upload: Upload) -> Contents | None:
    """None when the file is no JSON, or holds no objects."""
    documents = read_documents(upload)
    if not documents or not _JSON_START.match(upload.text):
        return None
    lists = [named for document in documents for named in _lists_in(document).items()]
    are_objects = {isinstance(item, dict) for _, items in lists for item in items}
    if not are_objects:
        raise UnreadableFile(upload.name, "its list is empty")
    if are_objects == {False}:
        return None
    if False in are_objects:
        raise UnreadableFile(upload.name, "it lists something that is no object among its records")
    upload.check_record_count(sum(len(items) for _, items in lists))
    groups, unsupported = _grouped(lists)
    if not groups:
        raise UnreadableFile(upload.name, unsupported[0])
    if len(groups) > MOST_TABLES:
        raise TooLarge(f"{upload.name}: over the limit of {MOST_TABLES} lists")
    gaps = [f"{upload.name}: {cause}" for cause in unsupported]
    if _more_follows(documents[-1]):
        gaps.append(f"{upload.name} is one page of a longer list")
    sheets = [_sheet(upload.name, *group, several=len(groups) > 1) for group in groups.items()]
    return Contents(sheets, gaps)


def cells_of(item: Json) -> dict[str, str | float]:
    """One object's row, by column."""
    return {tidy(path): _cell(value) for path, value in _leaves(_identify(item, None)[1])}


def _grouped(
    lists: Sequence[tuple[str | None, Sequence[Json]]],
) -> tuple[dict[_Group, list[Json]], list[str]]:
    """The records of each table, and why the other objects are in none."""
    groups = defaultdict(list)
    unsupported = set()
    for title, items in lists:
        for item in items:
            if github.is_pull_request(item):
                unsupported.add("GitHub's pull requests are left out")
                continue
            try:
                group, record = _identify(item, title)
            except stripe.Unsupported as error:
                unsupported.add(str(error))
            else:
                groups[group].append(record)
    return groups, sorted(unsupported)[:_MOST_GAPS]


def _lists_in(document: Any) -> dict[str | None, Sequence[Any]]:
    """A document's lists of records, by their keys if it has several, or else under None."""
    if not isinstance(document, dict):
        return {None: document if isinstance(document, list) else [document]}
    if "id" in map(str.lower, document):
        return {None: [document]}
    for key in _ENVELOPES:
        if isinstance(inner := document.get(key), list | dict):
            return _lists_in(inner)
    if any(map(_IDENTIFYING.search, document)):  # a record, with lists of its own
        return {None: [document]}
    lists: dict[str | None, Sequence[Any]] = {
        tidy(key): inner
        for key, inner in document.items()
        if isinstance(inner, list) and inner and isinstance(inner[0], dict)
    }
    return lists or {None: [document]}


def _more_follows(document: Any) -> bool:
    if not isinstance(document, dict) or document.get("end_of_stream"):
        return False
    envelope = dict(_leaves(document))
    return any(map(envelope.get, _MORE_FOLLOWS))


def _identify(item: Json, title: str | None) -> tuple[_Group, Json]:
    """A record without what its vendor wraps it in."""
    match item:
        case {"object": str(), "livemode": _} | {"object": str(), "deleted": True}:
            type_, record = stripe.as_record(item)
            return _Group(type_, type_, "stripe"), record
        case {"attributes": {"type": str(name), "url": _}, **fields}:
            return _Group(tidy(name), vendor="salesforce"), fields
        case {"id": id, "properties": {"hs_object_id": _} as properties}:
            about = {"id": id, "deleted": item.get("archived")}
            times = {key: item[key] for key in ("createdAt", "updatedAt") if key in item}
            return _Group(title, vendor="hubspot"), about | properties | times
        case {"repository_url": str(), "number": int(), "title": _}:
            return _Group("ticket", "ticket", "github"), github.as_record(item)
        case {"domain_names": [first, *_], "shared_tickets": _}:  # Zendesk's organization
            return _Group(title), item | {"domain_names": first}
    return _Group(title), item


def _sheet(file: str, group: _Group, records: list[Json], *, several: bool) -> Sheet:
    # A record is a row of one table, so a key that only others have is an empty cell.
    flat = [{path: _cell(value) for path, value in _leaves(record)} for record in records]
    paths = list(dict.fromkeys(path for record in flat for path in record))
    if len(paths) > MOST_COLUMNS:
        origin = origin_of(file, group.title)
        raise TooLarge(f"{origin}: over the limit of {MOST_COLUMNS:,} different keys")
    # A null in place of an object is no column beside those of its members.
    parents = {path.rpartition(".")[0] for path in paths}
    paths = [one for one in paths if one not in parents or any(row.get(one) for row in flat)]
    if not paths:
        raise UnreadableFile(origin_of(file, group.title), "its objects are empty")
    return Sheet(
        file,
        [tidy(path) for path in paths],
        partial(_rows, flat, paths),
        group.title if several or not group.type else None,
        counted_in="record",
        separator=",",
        type=group.type,
        vendor=group.vendor,
        decimal_mark="." if group.vendor else None,
    )


def _rows(records: list[Json], paths: list[str]) -> Iterator[Row]:
    for position, record in enumerate(records, start=1):
        yield Row(position, [record.get(path, "") for path in paths])


def _leaves(record: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and value.keys() != {"amount", "currency"}:
            yield from _leaves(value, f"{prefix}{key}."[-_LONGEST_PREFIX:])
        else:
            yield prefix + key, value


def _cell(value: Any) -> str | float:
    match value:
        case str():
            return value
        case None | [] | {"amount": None}:
            return ""
        case float() if not value.is_integer():
            return value
        case float() if abs(value) < 2**53:
            return str(int(value))
        case float():
            return f"{value:E}"  # an id this long has been rounded, and must look it
        case {"amount": amount, "currency": currency}:
            return f"{_cell(amount)} {_cell(currency)}".strip()
        case [str(only)] if not LIST_SEPARATOR.search(only):
            return only
    return orjson.dumps(without_secrets(value)).decode()
