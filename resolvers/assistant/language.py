"""The operator's language model, and what the tenant lets it see."""

from typing import Annotated

import strawberry

from domain.language import model
from domain.language.consent import ModelUse, allowed_uses, model_for, set_model_uses
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import Tenant
from resolvers.context import Info
from resolvers.fields import about, expose, given, resolver, stored
from resolvers.mutations import Payload, attempt
from resolvers.permissions import guarded

expose(
    ModelUse,
    "Something that a tenant may let the language model do.",
    ASSISTANT="Think and Twin. It is sent what the member who asks may see.",
    RECORD_CHECKS="Look for anomalies in high-value records as they are imported.",
    FIELD_SUGGESTIONS="Suggest fields for columns that none takes. It is sent no values.",
)


@strawberry.type(description="The language model that the operator has set.")
class LanguageModel:
    record: strawberry.Private[model.LanguageModel]

    name: str = stored("As its server knows it.")
    host: str = stored("Where the tenant's data would be sent.")
    allowed_uses: list[ModelUse] = given("What the tenant has opted in to. At first, nothing.")


async def draw_on_model(info: Info, use: ModelUse) -> model.LanguageModel | None:
    """The model, if the tenant has opted in to this use. It counts against the tenant's rate."""
    services, tenant = info.context.services, info.context.member.tenant
    if allowed := model_for(services.language_model, tenant, use):
        await services.throttle.count(services.model_rate, str(tenant.id))
    return allowed


def _as_seen_by(info: Info, tenant: Tenant | None) -> LanguageModel | None:
    record = info.context.services.language_model
    if record is None or tenant is None:
        return None
    return LanguageModel(record=record, allowed_uses=allowed_uses(record, tenant))


@strawberry.type(description="The outcome of opting in or out.")
class LanguageModelPayload(Payload):
    language_model: LanguageModel | None = given("With what it may now do.")


@strawberry.type
class LanguageQueries:
    @resolver("Null if none is set.")
    def language_model(self, info: Info) -> LanguageModel | None:
        return _as_seen_by(info, info.context.member.tenant)


@strawberry.type
class LanguageMutations:
    @guarded("Opt in to the language model, or out. It goes in the audit log.", Ability.OPERATE)
    async def set_model_uses(
        self,
        info: Info,
        uses: Annotated[list[ModelUse], about("All that it may do from now on.")],
    ) -> LanguageModelPayload:
        offered = info.context.services.language_model
        tenant, errors = await attempt(info, set_model_uses, offered, uses)
        return LanguageModelPayload(language_model=_as_seen_by(info, tenant), user_errors=errors)
