"""Founding a tenant, and joining one by invitation."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Annotated
from uuid import UUID

import strawberry

from domain.errors import Forbidden
from domain.identity import joining, sessions
from domain.identity.joining import Newcomer
from domain.identity.passwords import hash_password, password_user
from domain.identity.users import find_user, tenants_of
from domain.tenancy.roles import Ability, MemberRole
from resolvers.context import Context, Info
from resolvers.fields import about, given, option
from resolvers.identity.sessions import (
    PASSWORD_RULE,
    SessionPayload,
    check_password,
    require_passwords,
    session_payload,
    signed_in_user,
    start_session,
)
from resolvers.mutations import Payload, refusable
from resolvers.permissions import guarded, public

InvitationToken = Annotated[str, about("The invitation's token.")]


@strawberry.type(description="The outcome of founding or joining a tenant.")
class JoinPayload(Payload):
    tenant_id: strawberry.ID | None = given("A session switches to it with `refreshSession`.")


@strawberry.type(description="What an invitation's token offers.")
class InvitationOffer:
    tenant_name: str = given("The tenant.")
    email: str = given("To whom it was sent.")
    role: MemberRole = given("The role that they would have.")
    expires_at: datetime = given("When it lapses.")


@strawberry.input(description="A new user, and the tenant that they found.")
class SignUpInput:
    email: str = given("They sign in with it. Spine sends no mail, so it is not verified.")
    password: str = given(PASSWORD_RULE)
    name: str = given("What to call them.")
    tenant_name: str = given("What to call their organisation.")


@strawberry.input(description="An invitation, taken up with the address that it was sent to.")
class AcceptInvitationInput:
    token: str = given("The invitation's token.")
    password: str = given(
        f"Theirs, if that address has signed up. Else a new one, of {PASSWORD_RULE}"
    )
    name: str | None = option("What to call them, if they are new.")


async def join_payload(info: Info, action: Callable[[], Awaitable[UUID]]) -> JoinPayload:
    """It starts no session, or a stolen access token could be traded for a lasting one."""
    joined, errors = await refusable(info, action)
    return JoinPayload(tenant_id=strawberry.ID(str(joined)) if joined else None, user_errors=errors)


async def admit_founder(context: Context) -> None:
    if context.services.sign_ups is None:
        raise Forbidden("this installation takes no sign-ups: ask for an invitation")
    await context.services.throttle.count(context.services.sign_ups, context.address)


async def found_tenant(context: Context, founder: Newcomer, name: str) -> UUID:
    services = context.services
    return await joining.found_tenant(services.database, founder, name, services.sign_up_plan)


@strawberry.type
class JoiningQueries:
    @public("An open invitation. Null if it is unknown, used, withdrawn or expired.")
    async def invitation_offer(self, info: Info, token: InvitationToken) -> InvitationOffer | None:
        database = info.context.services.database
        found, _ = await refusable(info, lambda: joining.read_invitation(database, token))
        if found is None:
            return None
        offer, tenant_name = found
        return InvitationOffer(
            tenant_name=tenant_name,
            email=offer.email,
            role=offer.grant.role,
            expires_at=offer.expires_at,
        )


@strawberry.type
class JoiningMutations:
    @public("Become a user, and the owner of a new tenant.")
    async def sign_up(
        self, info: Info, input: Annotated[SignUpInput, about("Who, and what.")]
    ) -> SessionPayload:
        async def act() -> sessions.Session:
            context, database = info.context, info.context.services.database
            require_passwords(context)
            await admit_founder(context)
            user = password_user(input.email, input.name)
            if await find_user(database, user.id) and not await tenants_of(database, user.id):
                # Without a tenant they can have no session, and so no other way to found one.
                newcomer = Newcomer(await check_password(context, user.id, input.password))
            else:
                newcomer = Newcomer(user, await hash_password(input.password))
            founded = await found_tenant(context, newcomer, input.tenant_name)
            return await start_session(context, user, founded)

        return await session_payload(info, act)

    @public("Join a tenant with a password, as a new user or a known one.")
    async def accept_invitation(
        self, info: Info, input: Annotated[AcceptInvitationInput, about("Which, and who.")]
    ) -> SessionPayload:
        async def act() -> sessions.Session:
            context, database = info.context, info.context.services.database
            require_passwords(context)
            invitation, _ = await joining.read_invitation(database, input.token)
            user = password_user(invitation.email, input.name)
            if await find_user(database, user.id):
                newcomer = Newcomer(await check_password(context, user.id, input.password))
            else:
                newcomer = Newcomer(user, await hash_password(input.password))
            joined = await joining.accept_invitation(database, input.token, newcomer)
            return await start_session(context, user, joined)

        return await session_payload(info, act)

    @guarded("Found another tenant.", Ability.SELF_SERVE)
    async def create_tenant(
        self, info: Info, name: Annotated[str, about("What to call it.")]
    ) -> JoinPayload:
        async def act() -> UUID:
            context, user = info.context, await signed_in_user(info.context)
            await admit_founder(context)
            return await found_tenant(context, Newcomer(user), name)

        return await join_payload(info, act)

    @guarded("Take up an invitation as the caller.", Ability.SELF_SERVE)
    async def join_tenant(self, info: Info, token: InvitationToken) -> JoinPayload:
        async def act() -> UUID:
            database, user = info.context.services.database, await signed_in_user(info.context)
            return await joining.accept_invitation(database, token, Newcomer(user))

        return await join_payload(info, act)
