"""From context to truth: an ordinary proposal to change a field, which quotes its source."""

from typing import NamedTuple

from domain.actions.changes import UpdateField
from domain.actions.proposing import Proposal, propose
from domain.errors import Invalid
from domain.hitl.items import Item
from domain.memories.citations import Quote
from domain.tenancy.members import Member
from models.database import Transaction

_USUAL_REASON = "The source that it quotes says so."


class QuotedChange(NamedTuple):
    quote: Quote
    entity_id: str
    field: str
    value: object
    reason: str | None = None
    signal_id: str | None = None


async def propose_from_context(tx: Transaction, member: Member, change: QuotedChange) -> Item:
    proposal = Proposal(
        UpdateField.name,
        {"field": change.field, "value": change.value},
        change.reason or _USUAL_REASON,
        change.entity_id,
        change.signal_id,
        quote=change.quote,
    )
    try:
        return await propose(tx, member, proposal)
    except Invalid as error:
        if error.field == "parameters":  # which this caller never sent
            raise Invalid(str(error)) from None
        raise
