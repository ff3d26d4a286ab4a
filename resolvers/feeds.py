"""Following a feed on behalf of a caller."""

from collections.abc import AsyncGenerator, Hashable
from contextlib import aclosing
from typing import Annotated, TypeVar

from domain.feeds.log import Event, Feed
from domain.identity.rights import digest_of_rights
from domain.tenancy.visibility import Visibility
from resolvers.context import Context, Fetch
from resolvers.fields import about

T = TypeVar("T")

FeedAfter = Annotated[
    str | None,
    about("Replay from an event's `cursor` or a list's `feedCursor`. Without it, start from now."),
]


def cursor_at(context: Context, feed: Feed, position: int) -> str:
    sealed = bool(context.visibility.hidden)
    return context.services.feed_cursors.write(feed, position, sealed=sealed)


async def start_position(context: Context, feed: Feed, after: str | None) -> int:
    services, sealed = context.services, bool(context.visibility.hidden)
    position = None if after is None else services.feed_cursors.read(feed, after, sealed=sealed)
    return await services.hub.start_position(context.member.tenant_id, feed, position)


async def follow(
    context: Context, feed: Feed, position: int, fetch: Fetch[T], *arguments: Hashable
) -> AsyncGenerator[tuple[Event, T]]:
    """Each event whose item `fetch` shows the caller, for as long as their credential holds."""
    hub, tenant_id = context.services.hub, context.member.tenant_id
    # It must be read before a sign-in to vouch for it, so it waits for the first event or pause.
    rights = None
    async with aclosing(hub.follow(tenant_id, feed, position)) as batches:
        async for events in batches:
            if not events:
                if rights is None:  # or all would sign in at once, at a quiet feed's first event
                    async with context.transaction() as tx:
                        rights = await digest_of_rights(tx)
                await context.sign_in()
                continue
            # One read tells all the subscribers whether they need to sign in again.
            known, rights = rights, await hub.read_together(tenant_id, events[-1], digest_of_rights)
            if rights != known:
                await context.sign_in()
            asked = _view_of(feed, context.visibility), frozenset(one.item_id for one in events)
            shown = await hub.read_together(tenant_id, events[-1], fetch, *asked, *arguments)
            for event in events:
                if event.item_id in shown:
                    yield event, shown[event.item_id]


def _view_of(feed: Feed, visibility: Visibility) -> Visibility:
    """One that colleagues share, unless they could see an item only as its author."""
    return visibility if feed is Feed.HITL and not visibility.reviews else visibility.impersonal
