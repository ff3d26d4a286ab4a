"""The three spaces: a member's own things, their work, and their team."""

from typing import Annotated, Any

import strawberry

from domain.feeds.log import Feed
from domain.tenancy.members import list_members
from domain.workspace import spaces
from domain.workspace.activity import LATELY, list_activity
from resolvers.connections import After, Connection, First, feed_cursor
from resolvers.context import Info
from resolvers.entities.business import Account, Note, Record, Task
from resolvers.entities.filters import EntityFilter, FieldCondition
from resolvers.entities.objects import entity_object
from resolvers.fields import about, given, resolver
from resolvers.hitl.queue import HitlItemConnection, item_object
from resolvers.identity.members import Member
from resolvers.signals import Signal, SignalConnection
from resolvers.workspace.activity import TeamActivity
from resolvers.workspace.presence import Presence, Viewing, who_is_here
from resolvers.workspace.views import SavedView, page_of_views

Where = Annotated[list[FieldCondition] | None, about("Tests of fields, all of which must hold.")]


async def _own_records(
    info: Info, type_: str, where: list[FieldCondition] | None, first: int, after: str | None
) -> Connection[Any]:
    conditions = EntityFilter(where=where).wanted().where or ()
    listing = spaces.list_own_records(info.context.visibility, type_, conditions)
    return await Connection.of(info, listing, entity_object, first, after)


@strawberry.type(description="What the caller has made for themselves, even if they share it.")
class PersonalSpace:
    @resolver("Their tasks, the earliest due first.")
    async def tasks(
        self, info: Info, where: Where = None, first: First = 50, after: After = None
    ) -> Connection[Task]:
        return await _own_records(info, "task", where, first, after)

    @resolver("Their notes, the most recently changed first.")
    async def notes(
        self, info: Info, where: Where = None, first: First = 50, after: After = None
    ) -> Connection[Note]:
        return await _own_records(info, "note", where, first, after)

    @resolver("Their calendar events, the earliest first.")
    async def events(
        self, info: Info, where: Where = None, first: First = 50, after: After = None
    ) -> Connection[Record]:
        return await _own_records(info, "calendar_event", where, first, after)

    @resolver("Their private views, by name.")
    async def views(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[SavedView]:
        return await page_of_views(info, False, first, after)


@strawberry.type(description="What the caller is responsible for.")
class WorkSpace:
    @resolver("The accounts that they own, by name, as `accounts(filter: {mine: true})` has them.")
    async def accounts(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[Account]:
        listing = spaces.list_own_accounts(info.context.visibility)
        return await Connection.of(
            info, listing, lambda one: Account(record=one, as_of=None), first, after
        )

    @resolver("The open signals about those accounts and their records, the most urgent first.")
    async def signals(self, info: Info, first: First = 50, after: After = None) -> SignalConnection:
        cursor = await feed_cursor(info, Feed.SIGNALS)
        listing = spaces.list_own_signals(info.context.visibility)
        return await SignalConnection.of(
            info, listing, lambda one: Signal(record=one), first, after, feed_cursor=cursor
        )

    @resolver("The pending items that they could approve, the oldest first.")
    async def hitl_queue(
        self, info: Info, first: First = 50, after: After = None
    ) -> HitlItemConnection:
        cursor = await feed_cursor(info, Feed.HITL)
        async with info.context.transaction() as tx:
            listing = await spaces.list_own_decisions(tx, info.context.member)
        return await HitlItemConnection.of(
            info, listing, item_object, first, after, feed_cursor=cursor
        )


@strawberry.type(description="The caller's colleagues, and what they are doing.")
class TeamSpace:
    @resolver("The members, in the order in which they joined.")
    async def members(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[Member]:
        listing = list_members(include_removed=False)
        return await Connection.of(info, listing, lambda one: Member(record=one), first, after)

    @resolver("Who is here now, by name. The `presence` subscription follows it.")
    async def presence(self, info: Info, viewing: Viewing = None) -> list[Presence]:
        return await who_is_here(info.context, viewing)

    @resolver(f"The last {LATELY.days} days, the newest first. Nothing personal or hidden.")
    async def activity(
        self,
        info: Info,
        user_id: Annotated[str | None, about("Only what this member did.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[TeamActivity]:
        listing = list_activity(info.context.visibility, user_id)
        return await Connection.of(
            info, listing, lambda one: TeamActivity(record=one), first, after
        )

    @resolver("The shared views, by name.")
    async def views(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[SavedView]:
        return await page_of_views(info, True, first, after)


@strawberry.type(description="Three ways into the same data. Only what is asked for is read.")
class Spaces:
    personal: PersonalSpace = given("The caller's own tasks, notes, events and views.")
    work: WorkSpace = given("Their accounts, signals and decisions.")
    team: TeamSpace = given("Members, presence, activity and shared views.")


@strawberry.type
class SpaceQueries:
    @resolver("The caller's personal, work and team spaces.")
    def spaces(self) -> Spaces:
        return Spaces(personal=PersonalSpace(), work=WorkSpace(), team=TeamSpace())
