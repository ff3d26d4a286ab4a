"""The finding rules, and changing them."""

from typing import Annotated

import strawberry

from domain.findings.baselines import count_not_evaluable
from domain.findings.rule import Rule
from domain.findings.rules import RULES
from domain.pipeline import preferences
from domain.pipeline.requests import request_evaluation
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import load_tenant
from resolvers.context import Info
from resolvers.fields import about, given, option, resolver, stored
from resolvers.mutations import attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload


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
