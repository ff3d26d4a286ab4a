"""API keys."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.identity import keys
from domain.tenancy.roles import Ability, Scope
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import Id, about, expose, given, option, stored
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded

expose(
    Scope,
    "What an API key may do, if its member may. None manages members or keys.",
    name="ApiKeyScope",
    READ="Read.",
    IMPORT="Import, and follow a sync's status and counts. It reads no record.",
    PROPOSE="Read, and propose actions. It cannot run one, even once it is approved.",
    WRITE="Read, edit records, propose and run actions, and triage.",
    REVIEW="Read, decide items in the queue, and merge.",
    OPERATE="Read, roll back and replay syncs, and change settings.",
)


@strawberry.type(description="A credential for a program. It acts for the member who made it.")
class ApiKey:
    record: strawberry.Private[keys.ApiKey]

    id: strawberry.ID = stored("Not a secret.")
    name: str = stored("What it is for.")
    user_id: str = stored("Its member.")
    scopes: list[Scope] = stored("What it may do.")
    created_at: datetime = stored("When it was made.")
    expires_at: datetime | None = stored("When it stops working, if it does.")
    revoked_at: datetime | None = stored("When it was revoked, if it was.")
    last_used_at: datetime | None = stored("To the minute.")


@strawberry.input(description="A new API key.")
class CreateApiKeyInput:
    name: str = given("What it is for.")
    scopes: list[Scope] = given("What it may do.")
    expires_at: datetime | None = option("When it should stop working.")


@strawberry.type(description="The outcome of making or revoking a key.")
class ApiKeyPayload(Payload):
    api_key: ApiKey | None = given("The key.")
    secret: str | None = given("Shown once. Send it as `Authorization: Bearer …`.")


def _made(
    info: Info, made: tuple[keys.ApiKey, str] | None, errors: list[UserError]
) -> ApiKeyPayload:
    if made is None:
        return ApiKeyPayload(api_key=None, secret=None, user_errors=errors)
    info.context.secrets.add(made[1])
    return ApiKeyPayload(api_key=ApiKey(record=made[0]), secret=made[1], user_errors=[])


@strawberry.type
class KeyQueries:
    @guarded("The caller's keys, the newest first. An admin sees everybody's.", Ability.SELF_SERVE)
    async def api_keys(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[ApiKey]:
        listing = keys.list_keys(info.context.member)
        return await Connection.of(info, listing, lambda one: ApiKey(record=one), first, after)


@strawberry.type
class KeyMutations:
    @guarded("Make a key. It ends when the caller's membership does.", Ability.SELF_SERVE)
    async def create_api_key(
        self, info: Info, input: Annotated[CreateApiKeyInput, about("The key.")]
    ) -> ApiKeyPayload:
        return _made(info, *await attempt(info, keys.create_key, **vars(input)))

    @guarded("Replace one of the caller's keys with another like it.", Ability.SELF_SERVE)
    async def rotate_api_key(
        self,
        info: Info,
        id: Id,
        grace_hours: Annotated[
            int, about(f"How long the old one works on, up to {keys.MOST_GRACE_HOURS}.")
        ] = 0,
    ) -> ApiKeyPayload:
        return _made(info, *await attempt(info, keys.rotate_key, id, grace_hours))

    @guarded("End a key, and its open streams. An admin may end anybody's.", Ability.SELF_SERVE)
    async def revoke_api_key(self, info: Info, id: Id) -> ApiKeyPayload:
        key, errors = await attempt(info, keys.revoke_key, id)
        return ApiKeyPayload(
            api_key=ApiKey(record=key) if key else None, secret=None, user_errors=errors
        )
