"""Which column of a table holds which field of a type."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from domain.registry.currencies import currency_code, is_currency_mark
from domain.registry.model import EntityType

Chosen = Mapping[str, str | None]  # by column: a field, `ID` or `DELETED`, or None to ignore it

ID = "id"
DELETED = "is_deleted"

# No field can have these names.
_ID = "<id>"
_DELETED = "<deleted>"
_DELETED_HEADERS = ("is deleted", "deleted", "fivetran deleted")

_PUNCTUATION = re.compile(r"[\W_]+")
_LAST_WORD = re.compile(r"(.*)[\s_(\[]([^\s_()\[\]]+)[)\]]?", re.DOTALL)
_LONGEST_HEADER = 200


class _Claim(NamedTuple):
    """A header's claim to a field. Claims are sorted, and the first for each field wins."""

    target: str
    rank: int
    suffixed: bool = False


@dataclass(frozen=True)
class ColumnMap:
    id_column: int | None
    deleted_column: int | None
    fields: dict[str, int]  # canonical field -> column index
    unmapped: list[str]

    @property
    def targets(self) -> dict[int, str]:
        """By column: its field, `ID` or `DELETED`."""
        special = ((self.id_column, ID), (self.deleted_column, DELETED))
        taken = {index: target for index, target in special if index is not None}
        return dict(sorted((taken | {at: name for name, at in self.fields.items()}).items()))


def map_columns(
    entity_type: EntityType, columns: Sequence[str], chosen: Chosen | None = None
) -> ColumnMap:
    """Where several columns could hold a field, the most trusted wins, and then the first."""
    chosen = chosen or {}
    claims = [
        (_choice(entity_type, chosen[one]) if one in chosen else _claim(entity_type, one), index)
        for index, one in enumerate(columns)
    ]
    winners: dict[str, int] = {}
    for claim, index in sorted((claim, index) for claim, index in claims if claim):
        winners.setdefault(claim.target, index)
    taken = set(winners.values())
    return ColumnMap(
        id_column=winners.pop(_ID, None),
        deleted_column=winners.pop(_DELETED, None),
        fields=dict(sorted(winners.items(), key=lambda winner: winner[1])),
        unmapped=[column for index, column in enumerate(columns) if index not in taken],
    )


def count_known(types: Iterable[EntityType], headers: Iterable[str]) -> int:
    """The most fields that any one of the types finds among the headers."""
    short = [one for one in headers if len(one) <= _LONGEST_HEADER]
    keys = {*map(header_key, short), *map(bare_key, short)}
    return max(
        len({known[key].target for key in known.keys() & keys})
        for known in map(_known_headers, types)
    )


def header_key(header: str) -> str:
    """What is left of a header without its case, spacing, accents and punctuation."""
    spelt_out = unicodedata.normalize("NFKD", header).casefold().replace("#", "number")
    return _PUNCTUATION.sub("", spelt_out)


def header_currency(header: str) -> str | None:
    """The currency that a header such as "Amount (EUR)" or "ARR €" ends in."""
    return currency_code(_split_last_word(header)[1])


def bare_key(header: str) -> str:
    return header_key(without_suffix(header))


def without_suffix(header: str) -> str:
    """Without what leaves the meaning alone: a currency, "(UTC)" or Salesforce's "__c"."""
    rest, word = _split_last_word(header)
    custom = header.casefold().endswith("__c")
    is_suffix = custom or word.casefold() == "utc" or is_currency_mark(word)
    return rest if is_suffix else header


def _choice(entity_type: EntityType, target: str | None) -> _Claim | None:
    if target in entity_type.field:
        return _Claim(target, -1)
    special = {ID: _ID, DELETED: _DELETED}.get(target or "")
    return _Claim(special, -1) if special else None


def _claim(entity_type: EntityType, header: str) -> _Claim | None:
    known = _known_headers(entity_type)
    if exact := known.get(header_key(header)):
        return exact
    claim = known.get(bare_key(header))
    return claim._replace(suffixed=True) if claim else None


def _split_last_word(header: str) -> tuple[str, str]:
    plain = unicodedata.normalize("NFKC", header).strip()
    match = _LAST_WORD.fullmatch(plain) if len(plain) <= _LONGEST_HEADER else None
    return (match[1], match[2]) if match else (header, "")


@lru_cache(1024)
def _known_headers(entity_type: EntityType) -> dict[str, _Claim]:
    aliases = {field.name: field.aliases for field in entity_type.fields}
    if not entity_type.is_graph:
        aliases |= {_ID: entity_type.id_aliases, _DELETED: _DELETED_HEADERS}
    known = {header_key(field.name): _Claim(field.name, 0) for field in entity_type.fields}
    for target, headers in aliases.items():
        for rank, header in enumerate(headers, start=1):
            known.setdefault(header_key(header), _Claim(target, rank))
    return known
