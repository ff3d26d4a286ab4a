"""The quote behind a proposal."""

from datetime import datetime

import strawberry

from domain.hitl import actions
from domain.memories.citations import QuotationStatus, load_citation_statuses
from resolvers.context import Info
from resolvers.fields import Node, expose, resolver
from resolvers.memories.memory import find_source

expose(
    QuotationStatus,
    "Whether a source still bears out a quote. Only then can the proposal be approved.",
    STANDS="It still has those words.",
    CHANGED="It was edited, and no longer has them.",
    GONE="It was deleted or replaced, or has become private to somebody other than the proposer.",
)


@strawberry.type(description="Words that Spine found in a source when they were cited.")
class Quotation:
    item_id: strawberry.Private[str]
    record: strawberry.Private[actions.Quotation]

    @resolver("As the source had them.")
    def quote(self) -> str:
        return self.record["quote"]

    @resolver("The note, activity, memory or passage, if it exists and the caller may see it.")
    async def source(self, info: Info) -> Node | None:
        return await find_source(info, self.record["source_id"])

    @resolver("When the source was written, or what it tells of took place.")
    def stated_at(self) -> datetime:
        return datetime.fromisoformat(self.record["stated_at"])

    @resolver("Whether the source was private to the proposer, who chose to show the quote.")
    def was_private(self) -> bool:
        return self.record["was_private"]

    @resolver("Whether the source still has those words.")
    async def status(self, info: Info) -> QuotationStatus:
        return await info.context.require(load_citation_statuses, self.item_id)
