"""The default source of a file, chosen so that next month's export updates this month's."""

import re
from collections.abc import Sequence

from domain.registry.columns import header_key
from domain.registry.text import tidy
from domain.sources.names import LONGEST_SOURCE_NAME
from domain.sources.records.sheet import Sheet
from domain.sources.records.signature import Signature, header_keys

_VENDORS = {
    "salesforce": Signature(
        "system modstamp, created by id, master record id, id + stage name, id + owner id,"
        " id + case number, opportunity name + opportunity owner + fiscal period,"
        " billing state/province, mailing state/province, case number + date/time opened"
    ),
    "hubspot": Signature(
        "hs object id, hubspot owner id, hubspot team, company domain name, associated company,"
        " associated company id, associated company ids, associated company domain,"
        " associated contact, associated contact email, record id + create date,"
        " record id + lifecycle stage, record id + lead status, record id + company owner,"
        " record id + deal stage, record id + ticket status"
    ),
    "zendesk": Signature(
        "requester id + assignee id, requester + assignee + group, requester + via, solved at,"
        " requester domain, domain names + shared tickets"
    ),
    "stripe": Signature(
        "id + seller message, id + converted amount refunded, id + total spend + payment count,"
        " id + created (utc), id + created date (utc), id + date (utc) + amount due"
    ),
}
# Where a vendor means something else by a header than people do.
_OWN_MEANINGS = {"stripe": {"customer": "account_id", "invoice": "invoice_id"}}

_EXTENSION = re.compile(r"(?:\.(?:[a-z]{3}|xls[xm]|jsonl?|ndjson))?(?:\.gz)?$")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"""(?<!\d)(?:
        {_YEAR}(?:[-_. ]?\d\d?(?:[-_. ]?\d\d?)?)?
      | \d\d?[-_. ](?:\d\d?[-_. ])?{_YEAR} | \d{{4}}{_YEAR} | \d\d?[-_.]\d\d?[-_.]\d\d
      | 1\d{{9}}(?:\d{{3}})?
    )(?:(?:[-_ t]|\ at\ )?\d\d?(?:[-_.:]?\d\d){{1,2}}(?:z|\ ?[ap]m)?)?(?!\d)
    | (?<![a-z\d])(?:\d\d?[-_ ]?)?{_MONTH}(?:[-_ ]?\d\d?(?!\d))?(?![a-z])
    | (?<![a-z])q[1-4](?![a-z\d])""",
    re.VERBOSE,
)
_COPY = re.compile(r"^copy of |\(\d*\)|(?:[-_ ]\(?copy(?:[-_ ]?\d+)?\)?)+(?![a-z])")
_GAP = re.compile(r"([-_., ])[-_., ]+")
_LONGEST_NAME = 255


def default_source(sheets: Sequence[Sheet]) -> str:
    vendor = next(filter(None, map(_vendor, sheets)), None)
    return vendor or _lasting_stem(sheets[0].file) or "records"


def vendor_mapping(sheet: Sheet) -> dict[str, str]:
    meanings = _OWN_MEANINGS.get(_vendor(sheet) or "", {})
    return {one: field for one in sheet.columns if (field := meanings.get(header_key(one)))}


def _vendor(sheet: Sheet) -> str | None:
    keys = header_keys(sheet.columns)
    shown = (name for name, signs in _VENDORS.items() if signs.match(keys))
    return sheet.vendor or next(shown, None)


def _lasting_stem(file: str) -> str:
    name = tidy(re.split(r"[/\\]", file)[-1][:_LONGEST_NAME]).lower()
    stem = _COPY.sub("", _DATE.sub("", _EXTENSION.sub("", name, count=1)))
    return _GAP.sub(r"\1", stem.replace(":", "-")).strip("-_., ")[:LONGEST_SOURCE_NAME]
