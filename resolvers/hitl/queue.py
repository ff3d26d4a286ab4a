"""The queue: listed, live and decided."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime
from typing import Annotated

import strawberry

from domain.deciding import decide_item
from domain.errors import Invalid
from domain.feeds.log import Feed
from domain.hitl import items
from domain.hitl.decisions import HitlDecision
from domain.hitl.items import HitlChange, HitlKind, HitlOrder, HitlStatus
from domain.paging import MAX_PAGE_SIZE
from domain.tenancy.roles import Ability
from resolvers.actions.proposal import ActionProposal
from resolvers.connections import After, Connection, First, feed_cursor
from resolvers.context import Context, Info
from resolvers.feeds import FeedAfter, cursor_at, follow, start_position
from resolvers.fields import FILTER, ORDER, about, expose, given, option, resolver, subscription
from resolvers.hitl.deletion_hold import DeletionHold
from resolvers.hitl.item import HitlItem
from resolvers.hitl.merge_candidate import MergeCandidate, MergeInput
from resolvers.hitl.proposals import BaselineChange, RiskAcceptance
from resolvers.memories.memory import MemoryShare
from resolvers.mutations import Payload, attempt
from resolvers.permissions import guarded

ITEM_OBJECTS: dict[str, type[HitlItem]] = {
    HitlKind.MERGE_CANDIDATE: MergeCandidate,
    HitlKind.DELETION_HOLD: DeletionHold,
    HitlKind.RISK_ACCEPTANCE: RiskAcceptance,
    HitlKind.BASELINE_CHANGE: BaselineChange,
    HitlKind.ACTION_PROPOSAL: ActionProposal,
    HitlKind.MEMORY_SHARE: MemoryShare,
}

expose(
    HitlOrder,
    "How to order the queue.",
    CREATED_AT="The oldest first.",
    UPDATED_AT_DESC="The most recently changed or decided first.",
)
expose(
    HitlChange,
    "What happened to an item.",
    OPENED="It is new.",
    REVISED="What it would do has changed.",
    DECIDED="A person decided it.",
    ENDORSED="A person approved it, and it waits for others.",
    STARTED="An action's token was used.",
    APPLIED="Its decision has taken effect.",
    CONFIRMED="A sync has shown an action's effect.",
    FAILED="An action could not be done.",
    CLOSED="It was cancelled, or expired.",
)


def item_object(item: items.Item) -> HitlItem:
    return ITEM_OBJECTS[item.kind](record=item)


async def find_item(info: Info, id: str) -> HitlItem | None:
    record = await info.context.load(items.load_items, id)
    return item_object(record) if record else None


@strawberry.type(description="One page of the queue.")
class HitlItemConnection(Connection[HitlItem]):
    feed_cursor: str = given("Pass it to `hitlFeed` to miss nothing after this page.")


@strawberry.type(description="One entry of the queue's feed.")
class HitlEvent:
    cursor: str = given("Pass it as `after` to resume from here.")
    change: HitlChange = given("What happened.")
    occurred_at: datetime = given("When it happened.")
    item: HitlItem = given("The item as it is now, which on a replay may be later.")


@strawberry.input(description="Narrows the queue.")
class HitlFilter:
    kinds: list[HitlKind] | None = option("Of any of these kinds.")
    statuses: list[HitlStatus] | None = option("With any of these statuses, and not just pending.")


@strawberry.input(description="One decision.")
class DecideHitlItemInput:
    id: strawberry.ID = given("The item.")
    revision: int = given("The revision that the person saw.")
    decision: HitlDecision = given("What they say.")
    comment: str | None = option("Why. It is sealed in the audit log.")
    merge: MergeInput | None = option(
        "To approve a merge candidate in part, or with other winners."
    )


@strawberry.type(description="The outcome of a decision.")
class DecideHitlItemPayload(Payload):
    item: HitlItem | None = given("The item, as decided.")
    approval_token: str | None = given("For `executeAction`, on an action's last approval.")


async def hitl_events(context: Context, position: int) -> AsyncGenerator[HitlEvent]:
    async with aclosing(follow(context, Feed.HITL, position, items.load_items)) as events:
        async for event, item in events:
            yield HitlEvent(
                cursor=cursor_at(context, Feed.HITL, event.position),
                change=HitlChange(event.change),
                occurred_at=event.occurred_at,
                item=item_object(item),
            )


async def _decide(info: Info, one: DecideHitlItemInput) -> DecideHitlItemPayload:
    said = (one.decision, one.comment, one.merge.choice() if one.merge else None)
    decided, errors = await attempt(info, decide_item, one.id, one.revision, *said)
    item, token = decided or (None, None)
    if token:
        info.context.secrets.add(token)
    return DecideHitlItemPayload(
        item=item_object(item) if item else None, approval_token=token, user_errors=errors
    )


@strawberry.type
class HitlQueries:
    @resolver("Pending items, unless the filter says otherwise.")
    async def hitl_queue(
        self,
        info: Info,
        filter: Annotated[HitlFilter | None, FILTER] = None,
        order_by: Annotated[HitlOrder, ORDER] = HitlOrder.CREATED_AT,
        first: First = 50,
        after: After = None,
    ) -> HitlItemConnection:
        cursor = await feed_cursor(info, Feed.HITL)
        wanted = items.HitlFilter(**vars(filter or HitlFilter()))
        listing = items.list_items(info.context.visibility, wanted, order_by)
        return await HitlItemConnection.of(
            info, listing, item_object, first, after, feed_cursor=cursor
        )


@strawberry.type
class HitlMutations:
    @guarded(
        "Decide an item. If it has changed or been decided since, that is a `CONFLICT`.",
        Ability.REVIEW,
    )
    async def decide_hitl_item(
        self, info: Info, input: Annotated[DecideHitlItemInput, about("The decision.")]
    ) -> DecideHitlItemPayload:
        return await _decide(info, input)

    @guarded(
        "Decide several items. Each stands or fails alone, and the outcomes keep their order.",
        Ability.REVIEW,
    )
    async def decide_hitl_items(
        self,
        info: Info,
        inputs: Annotated[list[DecideHitlItemInput], about(f"Up to {MAX_PAGE_SIZE} decisions.")],
    ) -> list[DecideHitlItemPayload]:
        if len(inputs) > MAX_PAGE_SIZE:
            raise Invalid(f"decide at most {MAX_PAGE_SIZE} items at once")
        return [await _decide(info, one) for one in inputs]


@strawberry.type
class HitlSubscriptions:
    @subscription("Each change to the queue, once, in the order of commit.")
    async def hitl_feed(
        self, info: Info, after: FeedAfter = None
    ) -> AsyncGenerator[HitlEvent, None]:
        position = await start_position(info.context, Feed.HITL, after)
        async with aclosing(hitl_events(info.context, position)) as events:
            async for event in events:
                yield event
