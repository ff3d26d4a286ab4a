"""Sync health, and the objectives."""

from datetime import datetime

import strawberry

from domain.pipeline import health
from domain.pipeline.health import ObjectiveKind
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import expose, resolver, stored

expose(
    ObjectiveKind,
    "What an objective counts as good.",
    SYNC_SUCCESS="Of the syncs that ended, those that did not fail.",
    SYNC_DURATION="Of the completed syncs, those that ended within 15 minutes of arriving.",
    EVIDENCE_DELAY="Of those evaluated, those whose packs were sealed within 5 minutes of that.",
    FRESHNESS="Of the connectors that have an interval, those that are not late now.",
)


@strawberry.type(description="A share of something that should be good.")
class Objective:
    record: strawberry.Private[health.Objective]

    kind: ObjectiveKind = stored("What it counts.")
    target: float = stored("The least share that meets it, from 0 to 1.")
    good: int = stored("How many were good.")
    total: int = stored("Out of how many.")
    share: float | None = stored("`good` over `total`. Null if there were none.")
    is_met: bool | None = stored("Whether the share reaches the target. Null if there were none.")


@strawberry.type(description="How fresh the data of a connector that has an interval is.")
class ConnectorFreshness:
    record: strawberry.Private[health.Freshness]

    connector_id: str = stored("The connector.")
    interval_minutes: int = stored("The time from one scan to the next.")
    last_good_at: datetime | None = stored(
        "The `scannedAt` of its newest import that is `COMPLETED` and not rolled back."
    )
    is_late: bool = stored(
        "Whether that, or else its first sync, is more than twice its interval ago."
    )


@strawberry.type(description="How the syncs that arrived in the last 24 hours went.")
class SyncHealth:
    record: strawberry.Private[health.Health]

    completed: int = stored("Those that ended in any way but `FAILED`.")
    completed_with_errors: int = stored("Those of them that are `COMPLETED_WITH_ERRORS`.")
    failed: int = stored("Those that are `FAILED`, and have not been replayed.")
    unfinished: int = stored("Syncs of any age that are waiting or running.")

    @resolver("One of each kind.")
    def objectives(self) -> list[Objective]:
        return [Objective(record=one) for one in self.record.objectives]

    @resolver("The connectors that have an interval, by name.")
    async def connectors(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[ConnectorFreshness]:
        return await Connection.of(
            info, health.list_freshness(), lambda one: ConnectorFreshness(record=one), first, after
        )


@strawberry.type
class HealthQueries:
    @resolver("Whether the tenant's syncs succeed, are quick, and keep its data fresh.")
    async def sync_health(self, info: Info) -> SyncHealth:
        async with info.context.transaction() as tx:
            return SyncHealth(record=await health.load_health(tx))
