"""Search."""

from typing import Annotated

import strawberry

from domain.search import status
from domain.search.entries import MOST_HITS
from domain.search.hits import DOCUMENTS, LONGEST_TEXT, Hit, search
from domain.search.snippets import SNIPPET_LENGTH
from domain.search.status import MeaningState
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object
from resolvers.fields import about, expose, resolver, stored
from resolvers.knowledge.documents import Document, Passage, find_document

expose(
    MeaningState,
    "Whether search goes by meaning. It always goes by words.",
    **{state.name: state.value for state in MeaningState},
)


@strawberry.type(description="Something that a search found: an entity, or a document's passage.")
class SearchHit:
    record: strawberry.Private[Hit]

    title: str = stored("The entity's name, or the document's title.")
    snippet: str = stored(
        f"Why it matched, or else a few of its fields: up to {SNIPPET_LENGTH} characters of"
        " plain text, with no markup."
    )

    @resolver("The entity that was found.")
    def entity(self) -> Entity | None:
        return entity_object(self.record.entity) if self.record.entity else None

    @resolver("The passage that was found.")
    def passage(self) -> Passage | None:
        return Passage(record=self.record.passage) if self.record.passage else None

    @resolver("The document that the passage is part of.")
    async def document(self, info: Info) -> Document | None:
        passage = self.record.passage
        return await find_document(info, passage.document_id if passage else None)


@strawberry.type(description="What search can do at the moment.")
class SearchStatus:
    record: strawberry.Private[status.SearchStatus]

    meaning: MeaningState = stored("Whether it goes by meaning, or why not.")
    model: str | None = stored("The embedding model's name, unless it is off.")
    embedded: int | None = stored(
        "How many passages and pieces of records the caller can find by meaning, if it is `READY`."
    )
    waiting: int | None = stored("How many more they can so far find only by words.")

    @resolver("For people.")
    def message(self) -> str:
        return self.record.meaning.value


@strawberry.type
class SearchQueries:
    @resolver(f"The best {MOST_HITS:,} matches: exact ones, then names, then by words and meaning.")
    async def search(
        self,
        info: Info,
        text: Annotated[
            str,
            about(
                "Words, a question, a name (even partial or misspelt), an email address, a domain"
                f" or a source id. Up to {LONGEST_TEXT} characters, none of which has a special"
                " meaning."
            ),
        ],
        types: Annotated[
            list[str] | None,
            about(f"Only these types, or their aliases such as `company`, or `{DOCUMENTS}`."),
        ] = None,
        by_meaning: Annotated[bool, about("If false, by words alone, which is quicker.")] = True,
        first: First = 20,
        after: After = None,
    ) -> Connection[SearchHit]:
        embedder = info.context.services.embedder if by_meaning else None
        async with info.context.transaction() as tx:
            listing = await search(tx, info.context.visibility, text, types, embedder)
        return await Connection.of(info, listing, lambda hit: SearchHit(record=hit), first, after)

    @resolver("Whether `search` goes by meaning, and how much it has yet to take in.")
    async def search_status(self, info: Info) -> SearchStatus:
        context = info.context
        async with context.transaction() as tx:
            record = await status.load_status(tx, context.visibility, context.services.embedder)
        return SearchStatus(record=record)
