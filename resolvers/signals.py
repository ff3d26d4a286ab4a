"""Signals, listed and live."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.feeds.log import Feed
from domain.severity import Severity
from domain.signals import signals
from domain.signals.backlogs import list_backlog
from domain.signals.signals import SignalChange, SignalOrder, SignalStatus
from resolvers.actions.suggestions import SuggestedAction, suggested_for_signal
from resolvers.connections import After, Connection, First, feed_cursor
from resolvers.context import Context, Info
from resolvers.entities.business import Account
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object, find_entity
from resolvers.feeds import FeedAfter, cursor_at, follow, start_position
from resolvers.fields import (
    FILTER,
    ORDER,
    Node,
    expose,
    given,
    option,
    resolver,
    stored,
    subscription,
)
from resolvers.findings import FindingGroup, find_group
from resolvers.memories.memory import Memory, find_memory

expose(
    SignalStatus,
    "Where a signal stands.",
    OPEN="It needs attention, whether or not somebody has acknowledged it.",
    SNOOZED="It is set aside until a time, or until it is more severe.",
    DISMISSED="It is set aside for as long as it lasts, unless it becomes more severe.",
    CLEARED="Its trigger no longer fires. If it fires again, a new signal opens.",
)
expose(
    SignalChange,
    "What happened to a signal.",
    OPENED="It is new.",
    UPDATED="Its texts or evidence changed, or it became less severe.",
    ESCALATED="It became more severe, which ends what was decided of it when it was less so.",
    CLEARED="Its trigger no longer fires.",
    ACKNOWLEDGED="Somebody has seen it.",
    SNOOZED="Somebody set it aside until a time.",
    DISMISSED="Somebody set it aside.",
    REOPENED="Its snooze ended, or somebody took a decision back.",
)
expose(
    SignalOrder,
    "How to order signals.",
    OPENED_AT_DESC="The newest first.",
    SEVERITY_DESC="The most severe first, and then the newest.",
    URGENCY="Open ones first; then the most severe, the unacknowledged, the earliest `dueOn`.",
)


@strawberry.type(description="Something that needs attention. An entity has one open of each kind.")
class Signal(Node):
    record: strawberry.Private[signals.Signal]

    kind: str = stored("Its trigger, such as `health_drop`.")
    status: SignalStatus = stored("Where it stands.")
    severity: Severity = stored("How much it matters.")
    title: str = stored("What happened, in one line.")
    explanation: str = stored("Why it fired.")
    evidence: JSON = stored("The values that made it fire.")
    due_on: date | None = stored("The day of the renewal, or on which the record was due.")
    opened_at: datetime = stored("When it opened.")
    updated_at: datetime = stored("When Spine last changed it, or cleared it.")
    acknowledged: bool = stored("Whether somebody has acknowledged it at this severity.")
    snoozed_until: datetime | None = stored("When it returns, if it is snoozed.")
    decided_by: str | None = stored("Who acknowledged, snoozed or dismissed it, while that holds.")
    decided_at: datetime | None = stored("When they did.")
    comment: str | None = stored("What they said.")

    @resolver("The entity that it is about, if it is about one.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.entity_id)

    @resolver("The account that it is about, or whose deal, invoice or goal it is about.")
    async def account(self, info: Info) -> Account | None:
        found = await find_entity(info, self.record.account_id)
        return found if isinstance(found, Account) else None

    @resolver("The old cases that it stands for now, if it is a source's backlog.")
    async def backlog(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Entity] | None:
        listing = list_backlog(info.context.visibility, self.record)
        return await Connection.of(info, listing, entity_object, first, after) if listing else None

    @resolver("The findings that it announces, if it does.")
    async def finding_group(self, info: Info) -> FindingGroup | None:
        return await find_group(info, self.record.evidence.get("finding_group_id"))

    @resolver("For a `memory_conflict`: the memory, while it is shared.")
    async def memory(self, info: Info) -> Memory | None:
        return await find_memory(info, self.record.evidence.get("memory_id"))

    @resolver("What the caller could propose about it, while it is open.")
    async def suggested_actions(self, info: Info) -> list[SuggestedAction]:
        return await suggested_for_signal(info, self.record)


@strawberry.type(description="One page of signals.")
class SignalConnection(Connection[Signal]):
    feed_cursor: str = given("Pass it to `signalFeed` to miss nothing after this page.")


@strawberry.type(description="One entry of the signal feed.")
class SignalEvent:
    cursor: str = given("Pass it as `after` to resume from here.")
    change: SignalChange = given("What happened.")
    occurred_at: datetime = given("When it happened.")
    signal: Signal = given("The signal as it is now, which on a replay may be later.")


@strawberry.input(description="Narrows a list or a feed of signals.")
class SignalFilter:
    kinds: list[str] | None = option("Of any of these kinds.")
    entity_id: strawberry.ID | None = option("About this entity.")
    min_severity: Severity | None = option("At least this severe.")
    status: SignalStatus | None = option("With this status now.")
    account_id: strawberry.ID | None = option(
        "About this account, or its deals, invoices or goals."
    )
    acknowledged: bool | None = option("That somebody has acknowledged, or that nobody has.")


async def find_signal(info: Info, id: str) -> Signal | None:
    record = await info.context.load(signals.load_signals, id)
    return Signal(record=record) if record else None


async def signal_events(
    context: Context, wanted: signals.SignalFilter, position: int
) -> AsyncGenerator[SignalEvent]:
    if wanted.kinds is not None:
        wanted = replace(wanted, kinds=tuple(wanted.kinds))  # so that it can be a key
    feed = follow(context, Feed.SIGNALS, position, signals.load_signals, wanted)
    async with aclosing(feed) as events:
        async for event, signal in events:
            yield SignalEvent(
                cursor=cursor_at(context, Feed.SIGNALS, event.position),
                change=SignalChange(event.change),
                occurred_at=event.occurred_at,
                signal=Signal(record=signal),
            )


@strawberry.type
class SignalQueries:
    @resolver("Signals, of every status unless the filter names one.")
    async def signals(
        self,
        info: Info,
        filter: Annotated[SignalFilter | None, FILTER] = None,
        order_by: Annotated[SignalOrder, ORDER] = SignalOrder.OPENED_AT_DESC,
        first: First = 50,
        after: After = None,
    ) -> SignalConnection:
        wanted = signals.SignalFilter(**vars(filter or SignalFilter()))
        cursor = await feed_cursor(info, Feed.SIGNALS)
        listing = signals.list_signals(info.context.visibility, wanted, order_by)
        return await SignalConnection.of(
            info, listing, lambda one: Signal(record=one), first, after, feed_cursor=cursor
        )


@strawberry.type
class SignalSubscriptions:
    @subscription("Each change to a signal, once, in the order of commit.")
    async def signal_feed(
        self,
        info: Info,
        filter: Annotated[SignalFilter | None, FILTER] = None,
        after: FeedAfter = None,
    ) -> AsyncGenerator[SignalEvent, None]:
        wanted = signals.SignalFilter(**vars(filter or SignalFilter()))
        position = await start_position(info.context, Feed.SIGNALS, after)
        async with aclosing(signal_events(info.context, wanted, position)) as events:
            async for event in events:
                yield event
