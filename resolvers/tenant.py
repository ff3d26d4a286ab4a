"""The caller's tenant, and its settings."""

from typing import Annotated

import strawberry

from domain.pipeline import preferences
from domain.pipeline.safety.breakers import DEFAULT_THRESHOLDS
from domain.registry.model import Domain
from domain.registry.modules import Product, modules_of
from domain.tenancy import tenants
from domain.tenancy.roles import Ability
from domain.workspace.configuration import spelt_out
from resolvers.context import Info
from resolvers.fields import about, given, resolver, stored
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.projection import Module
from resolvers.syncs.payload import SyncPayload, sync_payload


@strawberry.type(description="The share of removals above which a breaker trips.")
class BreakerThreshold:
    name: str = given("The breaker. `edges` also sets those for each type of edge.")
    threshold: float = given("From 0 to 1.")


@strawberry.type(description="What one connector may bring in.")
class ConnectorNarrowing:
    connector_id: str = given("The connector.")
    types: list[str] | None = given("The only types that it may. Null for all.")
    ignored_fields: list[str] = given("The fields that are not read from it.")


@strawberry.type(description="One organisation. Nothing is shared between two.")
class Tenant:
    record: strawberry.Private[tenants.Tenant]

    id: strawberry.ID = stored("Its UUID, which never changes.")
    slug: str = stored("Its short name.")
    name: str = stored("What to call it.")
    products: list[Product] | None = stored("Those that it has chosen to use, if it has.")

    @resolver("Those whose built-in types it takes in. It always takes in its own.")
    def domains(self) -> list[Domain]:
        return spelt_out(self.record.domains)

    @resolver("Every module that a member could be granted.")
    def modules(self) -> list[Module]:
        return [Module(record=one) for one in modules_of(self.record.schema).values()]

    @resolver("Whether its data is made up, as the demo's is.")
    def fictional(self) -> bool:
        return self.record.settings.fictional

    @resolver("The ISO 4217 code that is assumed for money that names none, and that ranks first.")
    def default_currency(self) -> str:
        return self.record.settings.currency

    @resolver("Whether its one member may approve their own proposals.")
    def self_approval(self) -> bool:
        return self.record.settings.self_approval

    @resolver("The outside hosts that its workloads may call.")
    def allowed_hosts(self) -> list[str]:
        return self.record.settings.allowed_hosts

    @resolver("Whose values win in merged entities, the most trusted first.")
    def source_priority(self) -> list[str]:
        return list(self.record.settings.source_priority)

    @resolver("The connectors that may bring in less than the whole schema.")
    def narrowings(self) -> list[ConnectorNarrowing]:
        listed = sorted(self.record.settings.narrowings.items())
        return [ConnectorNarrowing(connector_id=key, **dict(one)) for key, one in listed]

    @resolver("The threshold of each breaker.")
    def breaker_thresholds(self) -> list[BreakerThreshold]:
        thresholds = DEFAULT_THRESHOLDS | self.record.settings.breakers
        return [BreakerThreshold(name=name, threshold=at) for name, at in thresholds.items()]


@strawberry.type(description="The outcome of changing a setting.")
class TenantPayload(Payload):
    tenant: Tenant | None = given("The tenant, as changed.")


def tenant_payload(tenant: tenants.Tenant | None, errors: list[UserError]) -> TenantPayload:
    return TenantPayload(tenant=Tenant(record=tenant) if tenant else None, user_errors=errors)


@strawberry.type
class TenantMutations:
    @guarded("Change when a breaker trips.", Ability.OPERATE)
    async def set_breaker_threshold(
        self,
        info: Info,
        name: Annotated[str, about("One of the tenant's `breakerThresholds`.")],
        threshold: Annotated[float | None, about("From 0 to 1, or null for the default.")] = None,
    ) -> TenantPayload:
        return tenant_payload(
            *await attempt(info, preferences.set_breaker_threshold, name, threshold)
        )

    @guarded(
        "Let a tenant's only member approve their own proposals. It goes in the audit log.",
        Ability.OPERATE,
    )
    async def set_self_approval(
        self,
        info: Info,
        allowed: Annotated[bool, about("It lapses while there is a second member.")],
    ) -> TenantPayload:
        return tenant_payload(*await attempt(info, preferences.set_self_approval, allowed))

    @guarded(
        "Change the default currency, and evaluate everything again. Stored amounts keep theirs.",
        Ability.OPERATE,
    )
    async def set_default_currency(
        self, info: Info, currency: Annotated[str, about("An ISO 4217 code, such as `EUR`.")]
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, preferences.set_default_currency, currency))
