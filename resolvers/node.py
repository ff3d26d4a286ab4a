"""Fetching anything by its id."""

from collections.abc import Awaitable, Callable

import strawberry

from domain.ids import Prefix
from resolvers.assistant.briefing import find_saved_insight
from resolvers.assistant.conversations import find_conversation
from resolvers.assistant.drafts import find_draft
from resolvers.context import Info
from resolvers.fields import Id, Node, resolver
from resolvers.finders import find_in_workspace

# Not in `finders`, since these modules import it to look up their citations.
_OF_THE_ASSISTANT: dict[str, Callable[[Info, str], Awaitable[Node | None]]] = {
    Prefix.CONVERSATION: find_conversation,
    Prefix.INSIGHT: find_saved_insight,
    Prefix.DRAFT: find_draft,
}


@strawberry.type
class NodeQueries:
    @resolver("Anything that has an id.")
    async def node(self, info: Info, id: Id) -> Node | None:
        return await _OF_THE_ASSISTANT.get(id.partition(":")[0], find_in_workspace)(info, id)
