"""Quotes that back a proposal, and whether their sources still bear them out."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from domain.errors import Conflict, Invalid, NotFound
from domain.hitl.actions import Quotation
from domain.hitl.items import Item, load_items
from domain.memories.sources import Part, Source, load_sources
from domain.tenancy.members import Member
from domain.tenancy.visibility import EVERYTHING, Visibility
from models.database import Transaction

LONGEST_QUOTE = 1_000

_PLAIN_MARKS = str.maketrans("\u2018\u2019“”\u2013\u2014", "''\"\"--")


class QuotationStatus(StrEnum):
    STANDS = "STANDS"
    CHANGED = "CHANGED"
    GONE = "GONE"


class Quote(NamedTuple):
    source_id: str
    text: str
    may_disclose: bool = False


async def cite(tx: Transaction, member: Member, quote: Quote) -> tuple[Quotation, Sequence[str]]:
    """The checked quotation, and the types and fields that it tells of."""
    if not (quote.text.strip() and len(quote.text) <= LONGEST_QUOTE):
        raise Invalid(f"a quote has 1 to {LONGEST_QUOTE:,} characters", field="quote")
    source = (await load_sources(tx, member.visibility, [quote.source_id])).get(quote.source_id)
    if source is None:
        message = "there is no note, activity, memory or passage with this id"
        raise NotFound(message, field="sourceId")
    found = find_quote(source, quote.text)
    if found is None:
        raise Invalid("the source does not have these words", field="quote")
    is_private = source.private_to is not None
    if is_private and not quote.may_disclose:
        message = "the source is private, and the team would see the quote: allow that, or share it"
        raise Invalid(message, field="discloseQuote")
    citation = Quotation(
        source_id=source.id,
        quote=found.text,
        was_private=is_private,
        stated_at=source.stated_at.isoformat(),
    )
    return citation, found.reveals


def find_quote(source: Source, quote: str) -> Part | None:
    """The quote as the source spells it. It may not cut a word or a number short."""
    plain = re.escape(" ".join(quote.translate(_PLAIN_MARKS).split()))
    whole = re.compile(rf"(?<!\w)(?<!\d[.,]){plain}(?!\w|(?<=\d)[.,]\d)", re.IGNORECASE)
    for part in source.parts:
        text = " ".join(part.text.split())
        if match := whole.search(text.translate(_PLAIN_MARKS)):
            return part._replace(text=text[match.start() : match.end()])
    return None


async def load_citation_statuses(
    tx: Transaction, visibility: Visibility, item_ids: Collection[str]
) -> dict[str, QuotationStatus]:
    return await _statuses(tx, (await load_items(tx, visibility, item_ids)).values())


async def check_citation(tx: Transaction, item: Item) -> None:
    status = (await _statuses(tx, [item])).get(item.id, QuotationStatus.STANDS)
    if status is not QuotationStatus.STANDS:
        what = "is gone" if status is QuotationStatus.GONE else "no longer has the words quoted"
        raise Conflict(f"the source that it cites {what}: deny it, or propose anew", field="id")


async def _statuses(tx: Transaction, items: Collection[Item]) -> dict[str, QuotationStatus]:
    citing = [(one, one.preview["citation"]) for one in items if one.preview["citation"]]
    sources = await load_sources(tx, EVERYTHING, {cited["source_id"] for _, cited in citing})
    return {
        item.id: _status(item, sources.get(cited["source_id"]), cited["quote"])
        for item, cited in citing
    }


def _status(item: Item, source: Source | None, quote: str) -> QuotationStatus:
    """What has become private to somebody else is gone, whatever it now says."""
    if source is None or source.private_to not in (None, item.proposed_by):
        return QuotationStatus.GONE
    return QuotationStatus.STANDS if find_quote(source, quote) else QuotationStatus.CHANGED
