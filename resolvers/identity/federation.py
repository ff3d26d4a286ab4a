"""Getting in on the word of a provider, or of the outside issuer."""

from typing import Annotated
from uuid import UUID

import strawberry

from domain.errors import Forbidden, Invalid
from domain.identity import joining, sessions
from domain.identity.joining import Newcomer
from domain.identity.users import LONGEST_NAME, User, clean_name, find_user, tenants_of
from resolvers.context import Context, Info
from resolvers.fields import about, given, option
from resolvers.identity.joining import (
    InvitationToken,
    JoinPayload,
    admit_founder,
    found_tenant,
    join_payload,
)
from resolvers.identity.sessions import SessionPayload, session_payload, start_session
from resolvers.permissions import public


@strawberry.input(description="What a browser brought back, and at most one choice of tenant.")
class SignInWithProviderInput:
    code: str = given("From the fragment of the return address. Good once, for a minute.")
    code_verifier: str = given("The secret whose hash was sent as `code_challenge`.")
    invitation: str | None = option("An invitation's token, to join its tenant.")
    tenant: str | None = option("The slug or id of a tenant that they belong to.")
    tenant_name: str | None = option("What to call the tenant that they found, if they have none.")


async def _check_choice(context: Context, input: SignInWithProviderInput) -> None:
    """Before the code is used up, so that a slip costs no second trip to the provider."""
    if [input.invitation, input.tenant, input.tenant_name].count(None) < 2:
        raise Invalid("give at most one of invitation, tenant and tenantName")
    if input.invitation is not None:
        await joining.read_invitation(context.services.database, input.invitation)
    if input.tenant_name is not None:
        clean_name(input.tenant_name, "tenantName")


async def _tenant_for(
    context: Context, user: User, input: SignInWithProviderInput
) -> UUID | str | None:
    database = context.services.database
    if input.invitation is not None:
        return await joining.accept_invitation(database, input.invitation, Newcomer(user))
    if input.tenant is not None or await tenants_of(database, user.id):
        return input.tenant
    if input.tenant_name is None and await find_user(database, user.id):
        return None  # they were removed, and should hear so rather than land in an empty tenant
    await admit_founder(context)
    name = input.tenant_name or user.name[:LONGEST_NAME]
    return await found_tenant(context, Newcomer(user), name)


@strawberry.type
class FederationMutations:
    @public("Finish signing in through a provider. A newcomer with no invitation founds a tenant.")
    async def sign_in_with_provider(
        self, info: Info, input: Annotated[SignInWithProviderInput, about("Who, and where.")]
    ) -> SessionPayload:
        async def act() -> sessions.Session:
            context = info.context
            await _check_choice(context, input)
            user = await context.services.provider_flow.redeem(input.code, input.code_verifier)
            return await start_session(context, user, await _tenant_for(context, user, input))

        return await session_payload(info, act)

    @public("Take up an invitation as the holder of a token from the outside issuer.")
    async def join_with_outside_token(
        self,
        info: Info,
        token: InvitationToken,
        outside_token: Annotated[str, about("The issuer's. It need not name the tenant yet.")],
    ) -> JoinPayload:
        async def act() -> UUID:
            services = info.context.services
            if services.outside_issuer is None:
                raise Forbidden("this installation has no outside issuer")
            return await services.outside_issuer.join(services.database, outside_token, token)

        return await join_payload(info, act)
