"""How many findings are active, over time."""

from collections import Counter
from datetime import datetime
from typing import Annotated

import strawberry

from domain.findings.posture import Snapshot, list_snapshots
from domain.severity import Severity
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import about, given, resolver, stored


@strawberry.type(description="How many findings there were of one rule, severity and level.")
class PostureCount:
    type: str = given("The rule.")
    severity: Severity = given("The severity.")
    on_paths: bool = given("Whether they are about paths, or about whole entities.")
    count: int = given("How many.")


@strawberry.type(description="How many findings there were of one severity.")
class SeverityCount:
    severity: Severity = given("The severity.")
    count: int = given("How many.")


@strawberry.type(
    description="Active findings after an evaluation, less dismissed and platform ones."
)
class PostureSnapshot:
    record: strawberry.Private[Snapshot]

    taken_at: datetime = stored("When.")

    @resolver("By rule, severity and level.")
    def counts(self) -> list[PostureCount]:
        return [
            PostureCount(type=type_, severity=severity, on_paths=on_paths, count=count)
            for type_, severity, on_paths, count in self.record.counts
        ]

    @resolver("Those about whole entities, by severity, the worst first.")
    def by_severity(self) -> list[SeverityCount]:
        totals: Counter[int] = Counter()
        for _, severity, on_paths, count in self.record.counts:
            totals[severity] += 0 if on_paths else count
        return [SeverityCount(severity=one, count=totals[one]) for one in reversed(Severity)]


@strawberry.type
class PostureQueries:
    @resolver("A snapshot for each evaluation, the newest first: the first is the present posture.")
    async def posture(
        self,
        info: Info,
        since: Annotated[datetime | None, about("None before this time.")] = None,
        daily: Annotated[bool, about("Only the last of each day (UTC), for a trend.")] = False,
        first: First = 30,
        after: After = None,
    ) -> Connection[PostureSnapshot]:
        listing = list_snapshots(info.context.visibility, since, daily)
        return await Connection.of(
            info, listing, lambda one: PostureSnapshot(record=one), first, after
        )
