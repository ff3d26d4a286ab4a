"""The language model's suggestions for columns that no field takes."""

from typing import Annotated

import strawberry

from domain.errors import Forbidden
from domain.language.consent import ModelUse, model_for, why_no_model
from domain.pipeline.column_advice import MOST_COLUMNS, ColumnAdvice, advise, unplaced_columns
from domain.registry.model import Kind
from domain.registry.schema import OwnField
from domain.tenancy.roles import Ability
from resolvers.assistant.language import draw_on_model
from resolvers.context import Info
from resolvers.fields import about, given, resolver, stored
from resolvers.files import ObservedField
from resolvers.mutations import Payload, refusable
from resolvers.permissions import guarded


@strawberry.type(description="A field that `defineField` would accept. Pass it on as it is.")
class ProposedField:
    record: strawberry.Private[OwnField]

    type: str = stored("The entity type to add it to.")
    name: str = stored("A name for it.")
    kind: Kind = stored("Its kind.")
    aliases: list[str] = stored("The header, if the name alone would not match it.", name="headers")
    refers_to: str | None = stored("The entity type that it names, if it is a reference.")


@strawberry.type(description="Where the language model would put a column: in one of two fields.")
class ColumnSuggestion:
    record: strawberry.Private[ColumnAdvice]

    existing_field: str | None = stored("The field that it seems to mean, for a mapping.")
    reason: str = stored("In the model's words, as plain text.")

    @resolver("The column.")
    def column(self) -> ObservedField:
        return ObservedField(record=self.record.column)

    @resolver("A field to define for it.")
    def new_field(self) -> ProposedField | None:
        return ProposedField(record=self.record.new_field) if self.record.new_field else None


@strawberry.type(description="The outcome of asking for suggestions.")
class SuggestFieldsPayload(Payload):
    suggestions: list[ColumnSuggestion] = given("At most one a column. Invalid ones are left out.")


@strawberry.type
class ColumnAdviceMutations:
    @guarded(
        "Ask the language model about a type's `observedFields`. It is sent no values, and nothing"
        " changes. The tenant must have opted in to `FIELD_SUGGESTIONS`.",
        Ability.OPERATE,
    )
    async def suggest_fields(
        self,
        info: Info,
        type: Annotated[str, about("A business type.")],
        columns: Annotated[
            list[str] | None, about(f"Up to {MOST_COLUMNS} headers. By default, the best filled.")
        ] = None,
    ) -> SuggestFieldsPayload:
        async def suggest() -> list[ColumnAdvice]:
            member, offered = info.context.member, info.context.services.language_model
            async with info.context.transaction() as tx:
                unplaced = await unplaced_columns(tx, member, type, columns)
            if not model_for(offered, member.tenant, ModelUse.FIELD_SUGGESTIONS):
                raise Forbidden(why_no_model(offered))
            if unplaced and (model := await draw_on_model(info, ModelUse.FIELD_SUGGESTIONS)):
                return await advise(model, member.tenant, unplaced)
            return []

        advice, errors = await refusable(info, suggest)
        suggestions = [ColumnSuggestion(record=one) for one in advice or ()]
        return SuggestFieldsPayload(suggestions=suggestions, user_errors=errors)
