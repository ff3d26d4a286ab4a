"""Every list is a connection that pages by keyset."""

from collections.abc import Awaitable, Callable, Collection, Hashable
from functools import partial
from typing import Annotated, Any, Generic, Self, TypeVar

import strawberry

from domain.feeds.log import Feed, head
from domain.paging import MAX_PAGE_SIZE, Listing, Page, check_page_size, kept
from domain.tenancy.visibility import Visibility
from models.database import Transaction
from resolvers.context import Info
from resolvers.feeds import cursor_at
from resolvers.fields import about, given, resolver

R = TypeVar("R")
T = TypeVar("T")

# A function that lists for `EACH_PARENT`, and its arguments after the visibility.
ListingPlan = tuple[Callable[..., Listing[Any]], *tuple[Hashable, ...]]

First = Annotated[int, about(f"How many to return, up to {MAX_PAGE_SIZE}.")]
After = Annotated[str | None, about("Continue after this cursor, from the same list and order.")]


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = given("Whether more follows.")
    end_cursor: str | None = given("Pass it as `after` for the next page. Null on an empty page.")


@strawberry.type(description="An item, and its place in the list.")
class Edge(Generic[T]):
    cursor: str = given("Pass it as `after` to continue from this item.")
    node: T = given("The item.")


@strawberry.type(description="One page of a list.")
class Connection(Generic[T]):
    count: strawberry.Private[Callable[[], Awaitable[int]]]
    cursor: strawberry.Private[Callable[[int], str]]
    nodes: list[T] = given("The page's items.")
    page_info: PageInfo = given("Where the page ends.")

    @resolver("The page's items, each with its cursor.")
    def edges(self) -> list[Edge[T]]:
        return [Edge(cursor=self.cursor(at), node=node) for at, node in enumerate(self.nodes)]

    @resolver("How many items the whole list has.")
    async def total_count(self) -> int:
        return await self.count()

    @classmethod
    async def of(
        cls,
        info: Info,
        listing: Listing[R],
        wrap: Callable[[R], T],
        first: int,
        after: str | None,
        **extra: Any,
    ) -> Self:
        check_page_size(first)

        async def count() -> int:
            async with info.context.transaction() as tx:
                return await listing.count(tx)

        async with info.context.transaction() as tx:
            page = await listing.page(tx, first, after)
        return cls._from_page(page, wrap, count=count, **extra)

    @classmethod
    async def of_parent(
        cls,
        info: Info,
        parent_id: str,
        plan: ListingPlan,
        wrap: Callable[[Any], T],
        first: int,
        after: str | None,
        **extra: Any,
    ) -> Self:
        """A page that is read in one statement with those of the parent's siblings."""
        check_page_size(first)
        page = await info.context.require(_load_pages, parent_id, plan, first, after)
        count = partial(info.context.require, _load_counts, parent_id, plan)
        return cls._from_page(page, wrap, count=count, **extra)

    @classmethod
    def _from_page(cls, page: Page[R], wrap: Callable[[R], T], **extra: Any) -> Self:
        nodes = list(map(wrap, page.items))
        end_cursor = page.cursor(-1) if nodes else None
        return cls(
            nodes=nodes,
            cursor=page.cursor,
            page_info=PageInfo(has_next_page=page.has_next, end_cursor=end_cursor),
            **extra,
        )


async def feed_cursor(info: Info, feed: Feed) -> str:
    """Read it before the page: what changes in between then comes twice rather than never."""
    return cursor_at(info.context, feed, await info.context.require(_load_heads, feed))


async def _load_heads(tx: Transaction, _: Visibility, feeds: Collection[Feed]) -> dict[str, int]:
    return {feed: await head(tx, feed) for feed in feeds}


async def _load_pages(
    tx: Transaction,
    visibility: Visibility,
    parent_ids: Collection[str],
    plan: ListingPlan,
    first: int,
    after: str | None,
) -> dict[str, Page[Any]]:
    return await kept(plan[0], visibility, *plan[1:]).page_each(tx, parent_ids, first, after)


async def _load_counts(
    tx: Transaction, visibility: Visibility, parent_ids: Collection[str], plan: ListingPlan
) -> dict[str, int]:
    return await kept(plan[0], visibility, *plan[1:]).count_each(tx, parent_ids)
