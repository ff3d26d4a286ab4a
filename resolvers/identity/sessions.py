"""Signing in and out, and changing a password."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Annotated
from uuid import UUID

import strawberry

from domain.errors import Forbidden, Invalid, Unauthenticated
from domain.identity import passwords, sessions
from domain.identity.passwords import hash_password, password_user
from domain.identity.tokens import Audience
from domain.identity.users import PASSWORD, User, find_user
from domain.tenancy.roles import Ability
from resolvers.context import Context, Info
from resolvers.fields import about, given, option, stored
from resolvers.mutations import DonePayload, Payload, refusable
from resolvers.permissions import guarded, public

PASSWORD_RULE = f"{passwords.SHORTEST} to {passwords.LONGEST} characters."
_TENANT = "A tenant's slug or id."


@strawberry.type(description="A pair of tokens for one user in one tenant.")
class Session:
    record: strawberry.Private[sessions.Session]

    access_token: str = stored("Send it as `Authorization: Bearer …`.")
    expires_at: datetime = stored("When the access token stops working.")
    refresh_token: str = stored("Good once, for `refreshSession`. Using it twice ends the session.")
    tenant_id: strawberry.ID = stored("The tenant that it is for.")
    user_id: str = stored("The user.")


@strawberry.type(description="The outcome of signing in.")
class SessionPayload(Payload):
    session: Session | None = given("Null if it was refused.")


@strawberry.type(description="Somebody else who can sign people in.")
class SignInProvider:
    name: str = given("Such as `google` or `github`.")
    label: str = given("For a button.")
    url: str = given("Send the browser here, with `return_to` and `code_challenge` in the query.")


@strawberry.type(description="How people can get in.")
class SignInOptions:
    sign_up: bool = given("Whether anybody may found a tenant.")
    passwords: bool = given("Whether passwords are taken.")
    providers: list[SignInProvider] = given("In order of name.")
    demo_token: str | None = given(
        "A credential for the demo. Only `spine serve --demo` gives one, to its own machine."
    )


@strawberry.input(description="An email address and a password.")
class SignInInput:
    email: str = given("In any case.")
    password: str = given("As it was set.")
    tenant: str | None = option(f"{_TENANT} Otherwise the one that they joined last.")


async def session_payload(
    info: Info, action: Callable[[], Awaitable[sessions.Session]]
) -> SessionPayload:
    found, errors = await refusable(info, action)
    if found:
        info.context.secrets |= {found.access_token, found.refresh_token}
    return SessionPayload(session=Session(record=found) if found else None, user_errors=errors)


async def start_session(
    context: Context, user: User, tenant: UUID | str | None
) -> sessions.Session:
    services, named = context.services, None if tenant is None else str(tenant)
    return await sessions.start_session(services.database, services.tokens, user.id, named)


def require_passwords(context: Context) -> None:
    if not context.services.takes_passwords:
        raise Forbidden("this installation takes no passwords: sign in through a provider")


async def check_password(context: Context, user_id: str, password: str) -> User:
    database, throttle = context.services.database, context.services.throttle
    return await passwords.check_password(database, throttle, context.address, user_id, password)


async def signed_in_user(context: Context) -> User:
    found = await find_user(context.services.database, context.member.user_id)
    if found is None or context.member.session_id is None:
        raise Forbidden("this needs a session: sign in first")
    return found[0]


@strawberry.type
class SessionQueries:
    @public("How people can get in.")
    def sign_in_options(self, info: Info) -> SignInOptions:
        services, flow = info.context.services, info.context.services.provider_flow
        return SignInOptions(
            sign_up=services.sign_ups is not None,
            passwords=services.takes_passwords,
            demo_token=info.context.demo_token,
            providers=[
                SignInProvider(
                    name=name, label=one.label, url=f"{flow.public_url}/auth/{name}/start"
                )
                for name, one in flow.providers.items()
            ],
        )


@strawberry.type
class SessionMutations:
    @public("Start a session. Too many wrong passwords end in a `RATE_LIMITED` error.")
    async def sign_in(
        self, info: Info, input: Annotated[SignInInput, about("Who.")]
    ) -> SessionPayload:
        async def act() -> sessions.Session:
            require_passwords(info.context)
            user = await check_password(info.context, password_user(input.email).id, input.password)
            return await start_session(info.context, user, input.tenant)

        return await session_payload(info, act)

    @public("Trade a refresh token for a new pair. An ended session is an `UNAUTHENTICATED` error.")
    async def refresh_session(
        self,
        info: Info,
        refresh_token: Annotated[str, about("The latest one.")],
        tenant: Annotated[str | None, about(f"{_TENANT} It switches to that one.")] = None,
    ) -> SessionPayload:
        database, tokens = info.context.services.database, info.context.services.tokens
        if not info.context.services.takes_passwords:
            found = await find_user(database, tokens.read(refresh_token, Audience.REFRESH).user_id)
            if found and found[0].issuer == PASSWORD:
                raise Unauthenticated("passwords are no longer taken: sign in through a provider")
        return await session_payload(
            info, lambda: sessions.refresh_session(database, tokens, refresh_token, tenant)
        )

    @public("End a session, with its access tokens and its open subscriptions.")
    async def sign_out(
        self,
        info: Info,
        refresh_token: Annotated[str, about("Any of the session's.")],
        everywhere: Annotated[bool, about("Also end the user's other sessions.")] = False,
    ) -> DonePayload:
        services = info.context.services
        _, user_id, session_id, _ = services.tokens.read(refresh_token, Audience.REFRESH)
        await sessions.sign_out(services.database, user_id, str(session_id), everywhere)
        return DonePayload(user_errors=[])

    @guarded("Change the caller's password, and end their other sessions.", Ability.SELF_SERVE)
    async def change_password(
        self,
        info: Info,
        current_password: Annotated[str, about("As it is now.")],
        new_password: Annotated[str, about(PASSWORD_RULE)],
    ) -> DonePayload:
        async def act() -> None:
            context, user = info.context, await signed_in_user(info.context)
            require_passwords(context)
            if user.issuer != PASSWORD:
                raise Invalid("you sign in through a provider, and have no password here")
            new_hash = await hash_password(new_password, "newPassword")
            await check_password(context, user.id, current_password)
            database, keep = context.services.database, context.member.session_id
            await passwords.set_password(database, user.id, new_hash, keep)

        return DonePayload(user_errors=(await refusable(info, act))[1])
