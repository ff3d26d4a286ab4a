"""What a tenant lets the language model see. Until it opts in, that is nothing."""

from collections.abc import Collection
from enum import StrEnum

from domain.audit import log as audit
from domain.errors import Invalid
from domain.language.model import LanguageModel
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import Tenant, change_settings
from models.database import Transaction


class ModelUse(StrEnum):
    ASSISTANT = "assistant"
    RECORD_CHECKS = "record_checks"
    FIELD_SUGGESTIONS = "field_suggestions"


def allowed_uses(model: LanguageModel | None, tenant: Tenant) -> list[ModelUse]:
    """Consent is to one host, so it lapses if the operator moves to another."""
    given = tenant.settings.model_consent.get(model.host, ()) if model else ()
    return [use for use in ModelUse if use in given]


def model_for(model: LanguageModel | None, tenant: Tenant, use: ModelUse) -> LanguageModel | None:
    return model if use in allowed_uses(model, tenant) else None


def why_no_model(model: LanguageModel | None) -> str:
    if model is None:
        return "no language model is set"
    return "the tenant has not opted in to this use of the language model"


async def set_model_uses(
    tx: Transaction, member: Member, model: LanguageModel | None, uses: Collection[ModelUse]
) -> Tenant:
    member.require(Ability.OPERATE)
    member.require_whole_view("decide what the language model sees")
    if uses and model is None:
        raise Invalid(f"{why_no_model(model)}: the operator sets one", field="uses")
    consent = {model.host: sorted(set(uses))} if model and uses else {}
    audit.record(tx, member.user_id, "settings.model_uses", None, {"consent": consent})
    return await change_settings(tx, lambda _: {"model_consent": consent})
