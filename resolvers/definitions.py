"""A tenant's schema: read, extended and narrowed."""

from typing import Annotated

import strawberry

from domain.pipeline import definitions
from domain.registry.model import Domain, Kind
from domain.registry.schema import Narrowing, OwnField, OwnType
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import Tenant
from resolvers.context import Info
from resolvers.entities.definition import TypeDefinition
from resolvers.fields import about, given, option, resolver
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.tenant import TenantPayload, tenant_payload


@strawberry.input(description="A type of the tenant's own. It starts with a name and an owner.")
class DefineTypeInput:
    name: str = given("In snake_case, such as `site_visit`.")
    domain: Domain = option("Any but `IT_ADMIN` and `PERSONAL`.", Domain.BIZOPS)


@strawberry.input(description="A field of the tenant's own. The next import fills it.")
class DefineFieldInput:
    type: str = given("Any business type, built in or not.")
    name: str = given("In snake_case. A column with this header, however spelt, is read into it.")
    kind: Kind = option("What it holds.", Kind.TEXT)
    headers: list[str] | None = option("Other column headers to read it from.")
    refers_to: str | None = option("Makes it a reference to an entity of this type.")
    expected: bool = option("Whether it counts towards completeness.", False)


@strawberry.input(description="What a connector may bring in. It replaces what was set before.")
class NarrowConnectorInput:
    connector_id: str = given("The connector, or the source that files are imported as.")
    types: list[str] | None = option("The only types that it may. Others are quarantined.")
    ignored_fields: list[str] | None = option("Fields not to read, such as `contact.birth_date`.")


@strawberry.type(description="The outcome of changing a type.")
class TypePayload(Payload):
    type: TypeDefinition | None = given("The type, as changed. Null once it is removed.")


def _payload(name: str, tenant: Tenant | None, errors: list[UserError]) -> TypePayload:
    found = tenant.schema.find(name) if tenant else None
    return TypePayload(type=TypeDefinition(record=found) if found else None, user_errors=errors)


@strawberry.type
class DefinitionQueries:
    @resolver("The entity types that the tenant keeps and the caller may see.")
    def entity_types(
        self,
        info: Info,
        domain: Annotated[Domain | None, about("Only those of this domain.")] = None,
        names: Annotated[list[str] | None, about("Only these, and in this order.")] = None,
    ) -> list[TypeDefinition]:
        visibility = info.context.visibility
        schema = visibility.schema
        listed = schema.types_of(domain) if domain else schema.types.values()
        if names is not None:
            named = dict.fromkeys(map(schema.find, names))
            listed = [one for one in named if one and one in listed]
        shown = (one for one in listed if one.name in schema.kept and visibility.sees(one.name))
        return [TypeDefinition(record=one) for one in shown]


@strawberry.type
class DefinitionMutations:
    @guarded(
        "Add a type. Files, edits, filters and search then take it like any other.", Ability.OPERATE
    )
    async def define_type(
        self, info: Info, input: Annotated[DefineTypeInput, about("The type.")]
    ) -> TypePayload:
        own = OwnType(name=input.name, domain=input.domain)
        return _payload(own.name, *await attempt(info, definitions.define_type, own))

    @guarded("Add a field to a type.", Ability.OPERATE)
    async def define_field(
        self, info: Info, input: Annotated[DefineFieldInput, about("The field.")]
    ) -> TypePayload:
        own = OwnField.model_validate(vars(input) | {"aliases": input.headers or ()})
        return _payload(own.type, *await attempt(info, definitions.define_field, own))

    @guarded(
        "Take back one of the tenant's own types, if no record has ever had it.", Ability.OPERATE
    )
    async def remove_type(
        self, info: Info, name: Annotated[str, about("The type.")]
    ) -> TypePayload:
        return _payload(name, *await attempt(info, definitions.remove_type, name))

    @guarded(
        "Take back one of the tenant's own fields, if no record has ever had a value in it.",
        Ability.OPERATE,
    )
    async def remove_field(
        self,
        info: Info,
        type: Annotated[str, about("Its type.")],
        name: Annotated[str, about("The field.")],
    ) -> TypePayload:
        return _payload(type, *await attempt(info, definitions.remove_field, type, name))

    @guarded(
        "Limit what one connector brings in from now on. What it has brought stays.",
        Ability.OPERATE,
    )
    async def narrow_connector(
        self, info: Info, input: Annotated[NarrowConnectorInput, about("The limits.")]
    ) -> TenantPayload:
        narrowing = Narrowing.model_validate(
            {"types": input.types, "ignored_fields": input.ignored_fields or ()}
        )
        return tenant_payload(
            *await attempt(info, definitions.narrow_connector, input.connector_id, narrowing)
        )
