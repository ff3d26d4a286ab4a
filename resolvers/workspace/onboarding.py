"""Setting a tenant up, step by step or later."""

from typing import Annotated, Any

import strawberry

from domain.registry.model import Domain
from domain.registry.modules import Product
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import load_tenant
from domain.workspace import onboarding
from domain.workspace.choices import SUGGESTED_DEPARTMENTS, SUGGESTED_GOALS, CompanySize, UseCase
from domain.workspace.configuration import configure_tenant
from domain.workspace.industries import Industry
from domain.workspace.onboarding import LONGEST_GOAL, OnboardingStep
from domain.workspace.sources import DataSource
from resolvers.context import Info
from resolvers.fields import about, expose, given, option, resolver, stored
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.syncs.sync import Sync, find_sync
from resolvers.tenant import Tenant, TenantPayload, tenant_payload
from resolvers.workspace.choices import OnboardingChoices

expose(
    OnboardingStep,
    "The steps of onboarding, in their usual order.",
    USE_CASE="`answerUseCase`.",
    INDUSTRY="`answerIndustry`, with the size.",
    DEPARTMENT="`answerDepartment`.",
    GOAL="`answerGoal`, with the tenant's name.",
    SOURCES="`answerSources`.",
    FIRST_LOAD="It completes itself when an import has taken in a record.",
)


@strawberry.type(description="How far the tenant has been set up. An unanswered step is null.")
class Onboarding:
    record: strawberry.Private[onboarding.Onboarding]

    next_step: OnboardingStep | None = stored("Where to resume. Null when all are complete.")
    completed_steps: list[OnboardingStep] = stored("In their usual order.")
    dismissed: bool = stored("Whether an admin has asked not to be shown it.")
    use_case: UseCase | None = stored("What they came for.")
    industry: Industry | None = stored("Their line of business.")
    size: CompanySize | None = stored("How many people they are.")
    department: Domain | None = stored("Where a member without a department starts.")
    goal: str | None = stored("What they want to achieve.")
    sources: list[DataSource] | None = stored("What they mean to import.")

    @resolver("Whether to lead the caller through it. Never in a tenant that the operator made.")
    def is_needed(self, info: Info) -> bool:
        return self.record.awaits(info.context.member)

    @resolver("The import that completed the last step or, until one has, the latest.")
    async def first_load(self, info: Info) -> Sync | None:
        return await find_sync(info, self.record.first_load_id)

    @resolver("What to offer.")
    def choices(self) -> OnboardingChoices:
        use_case, department = self.record.use_case, self.record.department
        return OnboardingChoices(
            suggested_department=SUGGESTED_DEPARTMENTS.get(use_case) if use_case else None,
            suggested_goal=SUGGESTED_GOALS[department] if department else None,
        )


@strawberry.type(description="The outcome of a step of onboarding.")
class OnboardingPayload(Payload):
    onboarding: Onboarding | None = given("As it now stands.")

    @resolver("The tenant, as changed.")
    async def tenant(self, info: Info) -> Tenant | None:
        if self.user_errors:
            return None
        async with info.context.transaction() as tx:
            return Tenant(record=await load_tenant(tx))


def _payload(record: onboarding.Onboarding | None, errors: list[UserError]) -> OnboardingPayload:
    state = Onboarding(record=record) if record else None
    return OnboardingPayload(onboarding=state, user_errors=errors)


@strawberry.input(description="What to change about the tenant. What is left out stays as it is.")
class ConfigureTenantInput:
    name: str | None = option("What to call it.")
    products: strawberry.Maybe[list[Product] | None] = given(
        "Those that menus list. With null, each member's department decides."
    )
    domains: list[Domain] | None = option(
        "All that it is to keep, including those that hold records. `BIZOPS` is every one."
    )

    def changes(self) -> dict[str, Any]:
        plain = {"name": self.name, "domains": self.domains}
        named = {name: value for name, value in plain.items() if value is not None}
        return {**named, "products": self.products.value} if self.products else named


@strawberry.type
class OnboardingQueries:
    @resolver("How far the tenant has been set up.")
    async def onboarding(self, info: Info) -> Onboarding:
        async with info.context.transaction() as tx:
            return Onboarding(record=await onboarding.load_onboarding(tx))


@strawberry.type
class OnboardingMutations:
    @guarded("Onboarding, step 1. It is recorded, and suggests a department.", Ability.OPERATE)
    async def answer_use_case(
        self, info: Info, use_case: Annotated[UseCase, about("What they came for.")]
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.answer_use_case, use_case))

    @guarded("Onboarding, step 2. It adds the industry's types and fields.", Ability.OPERATE)
    async def answer_industry(
        self,
        info: Info,
        industry: Annotated[Industry, about("An earlier one's unused additions are taken back.")],
        size: Annotated[CompanySize, about("It is only recorded.")],
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.answer_industry, industry, size))

    @guarded(
        "Onboarding, step 3. It sets the tenant's products and domains, and the caller's"
        " department. A domain that holds records stays.",
        Ability.OPERATE,
    )
    async def answer_department(
        self, info: Info, department: Annotated[Domain, about("Whom the tenant is for.")]
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.answer_department, department))

    @guarded("Onboarding, step 4. It names the tenant.", Ability.OPERATE)
    async def answer_goal(
        self,
        info: Info,
        goal: Annotated[str, about(f"Up to {LONGEST_GOAL} characters. It is only recorded.")],
        name: Annotated[str, about("What to call the tenant.")],
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.answer_goal, goal, name))

    @guarded("Onboarding, step 5. A source of access data turns that domain on.", Ability.OPERATE)
    async def answer_sources(
        self,
        info: Info,
        sources: Annotated[list[DataSource], about("It may be empty, and rules out no other.")],
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.answer_sources, sources))

    @guarded("Stop leading admins through onboarding. Its answers stay.", Ability.OPERATE)
    async def dismiss_onboarding(
        self, info: Info, dismissed: Annotated[bool, about("False takes it up again.")] = True
    ) -> OnboardingPayload:
        return _payload(*await attempt(info, onboarding.dismiss, dismissed))

    @guarded("Change the tenant's name, products or domains.", Ability.OPERATE)
    async def configure_tenant(
        self, info: Info, input: Annotated[ConfigureTenantInput, about("The changes.")]
    ) -> TenantPayload:
        return tenant_payload(*await attempt(info, configure_tenant, input.changes()))
