"""Answers and their citations, which are looked up as the caller each time they are read."""

import asyncio
from collections.abc import Sequence

import strawberry

from domain.assistant import events
from domain.assistant.citing import keeping_marks
from domain.assistant.events import Basis
from domain.assistant.sources import Source
from resolvers.actions.suggestions import SuggestedAction
from resolvers.context import Info
from resolvers.fields import Node, expose, given, resolver, stored
from resolvers.finders import find_in_workspace

expose(
    Basis,
    "What wrote a text.",
    name="AnswerBasis",
    RULES="Spine's own rules. Nothing was sent to a language model.",
    MODEL="The language model. Its citations are checked, but not what it says of them.",
)


@strawberry.type(description="Something that a text rests on, and that the caller may see.")
class Citation:
    record: strawberry.Private[Source]

    number: int = stored("A text cites it as `[3]`, if this is 3.")
    title: str = stored("What it was called when it was cited.")
    source: Node = given("An entity, signal, finding, passage, memory or the like.")


async def citations_of(info: Info, sources: Sequence[Source]) -> list[Citation]:
    found = await asyncio.gather(*(find_in_workspace(info, one.id) for one in sources))
    pairs = zip(sources, found, strict=True)
    return [Citation(record=one, source=node) for one, node in pairs if node]


@strawberry.type(description="What Think or Twin concluded. It is the last event of its stream.")
class Answer:
    record: strawberry.Private[events.Answer]

    basis: Basis = stored("What wrote it.")
    notice: str | None = stored("To show beside it, such as why no language model wrote it.")
    conversation_id: strawberry.ID | None = stored("Where it was saved, if it was.")

    @resolver("All its words. Show it as plain text: never as Markdown or HTML.")
    async def text(self, info: Info) -> str:
        return keeping_marks(self.record.text, {one.number for one in await self._cited(info)})

    @resolver("In the order of their first use.")
    async def citations(self, info: Info) -> list[Citation]:
        return await citations_of(info, self.record.citations)

    @resolver("Nothing is proposed until the person sends one.")
    def suggested_actions(self) -> list[SuggestedAction]:
        return [SuggestedAction(record=one) for one in self.record.suggestions]

    async def _cited(self, info: Info) -> list[Source]:
        return [one.record for one in await citations_of(info, self.record.citations)]
