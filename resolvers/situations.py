"""Signals that mean more together."""

import asyncio
from datetime import datetime
from typing import Annotated

import strawberry

from domain.severity import Severity
from domain.signals import situations
from domain.signals.signals import SignalFilter, load_signals
from domain.signals.situations import SituationKind
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import FILTER, Node, expose, option, resolver, stored
from resolvers.signals import Signal

_MOST_LISTED = 50

expose(
    SituationKind,
    "The rule that groups a situation's signals.",
    CHURN_RISK="An account has two or more kinds of warning sign.",
    RENEWAL_AT_RISK="An account's renewal is near, and it has a warning sign.",
    DATA_INCIDENT="A connector has two or more of: a failed sync, stale data, held removals.",
    EXPOSURE="An account's data is exposed, and it has a warning sign or is soon to renew.",
)


@strawberry.type(description="Open signals that mean more together. It lasts as long as they do.")
class Situation(Node):
    record: strawberry.Private[situations.Situation]
    as_of: strawberry.Private[datetime | None] = None

    kind: SituationKind = stored("Its rule.")
    severity: Severity = stored("That of its worst signal.")
    connector_id: str | None = stored("The connector that it is about, if it is about one.")
    signal_count: int = stored("How many signals it has.")
    since: datetime = stored("When the earliest of them opened.")

    @resolver("What it is, in one line.")
    async def title(self, info: Info) -> str:
        account = await find_entity(info, self.record.account_id, self.as_of)
        name = account.record.name if account else self.record.connector_id
        return f"{SituationKind(self.record.kind).label}: {name}"

    @resolver("The account that it is about, if it is about one.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.account_id, self.as_of)

    @resolver(f"Its signals, the most severe first: up to {_MOST_LISTED}.")
    async def signals(self, info: Info) -> list[Signal]:
        listed = self.record.signal_ids[:_MOST_LISTED]
        then = SignalFilter(as_of=self.as_of)
        found = await asyncio.gather(
            *(info.context.load(load_signals, key, then) for key in listed)
        )
        return [Signal(record=one) for one in found if one]


@strawberry.input(description="Narrows a list of situations.")
class SituationFilter:
    kinds: list[SituationKind] | None = option("Of any of these kinds.")
    entity_id: strawberry.ID | None = option("About this account.")
    min_severity: Severity | None = option("At least this severe.")


async def find_situation(info: Info, id: str) -> Situation | None:
    record = await info.context.load(situations.load_situations, id)
    return Situation(record=record) if record else None


@strawberry.type
class SituationQueries:
    @resolver("Present situations: the most severe first, and then those with the most signals.")
    async def situations(
        self,
        info: Info,
        filter: Annotated[SituationFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Situation]:
        wanted = situations.SituationFilter(**vars(filter or SituationFilter()))
        listing = situations.list_situations(info.context.visibility, wanted)
        return await Connection.of(info, listing, lambda one: Situation(record=one), first, after)
