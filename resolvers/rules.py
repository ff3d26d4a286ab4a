"""The rule catalogue, and posture over time."""

from collections import Counter
from datetime import datetime
from typing import Annotated

import strawberry

from domain.findings.baselines import count_not_evaluable
from domain.findings.posture import Snapshot, list_snapshots
from domain.findings.rule import Rule
from domain.findings.rules import RULES
from domain.pipeline import preferences
from domain.pipeline.requests import request_evaluation
from domain.severity import Severity
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import load_tenant
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import about, given, option, resolver, stored
from resolvers.mutations import attempt
from resolvers.permissions import guarded
from resolvers.syncs.recovery import SyncPayload, sync_payload


@strawberry.type(description="A number of days that a rule goes by.")
class RuleThreshold:
    name: str = given("Such as `unused_days`.")
    days: int = given("As this tenant has it.")
    default_days: int = given("As it comes.")


@strawberry.type(description="A rule, as this tenant has it.")
class FindingRule:
    record: strawberry.Private[Rule]

    type: str = stored("Its name, which its findings carry.")
    title: str = stored("What it says of a subject, such as `Has no active owner`.")
    version: int = stored("Rises when its logic changes.")
    description: str = stored("When it fires.")
    subject_types: list[str] = stored("The entity types that it judges.")
    on_paths: bool = stored("Whether it also judges each path.")
    enabled: bool = given("Whether it runs.")
    thresholds: list[RuleThreshold] = given("What can be changed about it.")
    not_evaluable_count: int = given("Entities that it cannot judge, for want of usage logs.")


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


@strawberry.input(description="A new value for one threshold.")
class RuleThresholdInput:
    name: str = given("One of the rule's `thresholds`.")
    days: int | None = given("From 1 to 3,650, or null for the default.")


@strawberry.input(description="Changes to one rule. What is left out stays as it is.")
class ConfigureRuleInput:
    type: str = given("The rule.")
    enabled: bool | None = option("Switching it off resolves its findings.")
    thresholds: list[RuleThresholdInput] | None = option("New values.")


@strawberry.type
class RuleQueries:
    @resolver("Every rule.")
    async def finding_rules(self, info: Info) -> list[FindingRule]:
        async with info.context.transaction() as tx:
            settings = (await load_tenant(tx)).settings
            blind = await count_not_evaluable(tx, info.context.visibility)
        return [
            FindingRule(
                record=rule,
                enabled=settings.rule(name).enabled,
                thresholds=[
                    RuleThreshold(
                        name=key,
                        days=settings.rule(name).thresholds.get(key, days),
                        default_days=days,
                    )
                    for key, days in rule.thresholds.items()
                ],
                not_evaluable_count=blind.get(name, 0),
            )
            for name, rule in RULES.items()
        ]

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


@strawberry.type
class RuleMutations:
    @guarded("Run every rule and trigger on everything, now.", Ability.TRIAGE)
    async def evaluate_findings(self, info: Info) -> SyncPayload:
        return sync_payload(*await attempt(info, request_evaluation))

    @guarded("Change a rule, and evaluate everything again.", Ability.OPERATE)
    async def configure_rule(
        self, info: Info, input: Annotated[ConfigureRuleInput, about("The changes.")]
    ) -> SyncPayload:
        days = {one.name: one.days for one in input.thresholds or ()}
        change = preferences.configure_rule
        return sync_payload(*await attempt(info, change, input.type, input.enabled, days))

    @guarded(
        "Replace the outside hosts that workloads may call, and evaluate everything again.",
        Ability.OPERATE,
    )
    async def set_allowed_hosts(
        self, info: Info, hosts: Annotated[list[str], about("Such as `*.example.com`.")]
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, preferences.set_allowed_hosts, hosts))
