"""Connecting, and managing what is connected."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.connectors import authorizing, connecting, connectors, managing
from domain.connectors.connecting import USUAL_INTERVAL_MINUTES, Connected, Request
from domain.tenancy.roles import Ability
from domain.vendors.oauth import Grant
from resolvers.connectors.connector import Connector, ConnectorId
from resolvers.context import Context, Info
from resolvers.fields import about, given, option
from resolvers.mutations import DonePayload, Payload, UserError, attempt, refusable
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload
from resolvers.syncs.sync import Sync

_TYPES = "Which of the vendor's types to fetch."
_INTERVAL = "Between scheduled loads."


@strawberry.input(description="A connector to make, or to connect again with what it had.")
class ConnectorInput:
    vendor: str = given("One of `connectorVendors`.")
    id: str | None = option("By default the vendor's name, which its exported files also have.")
    types: list[str] | None = option(f"{_TYPES} By default all.")
    settings: JSON | None = option("As the vendor's `settingsSchema` says.")
    interval_minutes: int | None = option(f"{_INTERVAL} By default {USUAL_INTERVAL_MINUTES}.")


@strawberry.input(description="Changes to a connector. What is left out stays.")
class ConfigureConnectorInput:
    id: strawberry.ID = given("The connector.")
    types: list[str] | None = option(_TYPES)
    interval_minutes: int | None = option(_INTERVAL)
    webhook_secret: str | None = option(
        "With which the vendor signs what it sends to `webhookUrl`."
    )


@strawberry.type(description="The outcome of a change to a connector.")
class ConnectorPayload(Payload):
    connector: Connector | None = given("The connector.")


@strawberry.type(description="The outcome of connecting.")
class ConnectPayload(ConnectorPayload):
    sync: Sync | None = given("The load that has begun: follow it with `syncProgress`.")
    webhook_secret: str | None = given("For a vendor that takes no token. It is shown once.")


@strawberry.type(description="The start of a trip to a vendor's consent page.")
class AuthorizeConnectorPayload(Payload):
    url: str | None = given("Send the browser here. It comes back with `#state=…&code=…`.")


Wanted = Annotated[ConnectorInput, about("What to connect.")]


async def _connect(context: Context, request: Request, grant: Grant | None) -> Connected:
    """The vendor is called outside any transaction."""
    gateway = context.services.gateway
    access = (grant, await connecting.identify(gateway, request, grant)) if grant else None
    async with context.transaction() as tx:
        return await connecting.connect(tx, context.member, gateway, request, access)


def _connected(info: Info, made: Connected | None, errors: list[UserError]) -> ConnectPayload:
    connector, sync, secret = made or (None, None, None)
    if secret:
        info.context.secrets.add(secret)
    return ConnectPayload(
        connector=Connector(record=connector) if connector else None,
        sync=Sync(record=sync) if sync else None,
        webhook_secret=secret,
        user_errors=errors,
    )


def _changed(record: connectors.Connector | None, errors: list[UserError]) -> ConnectorPayload:
    return ConnectorPayload(
        connector=Connector(record=record) if record else None, user_errors=errors
    )


@strawberry.type
class ConnectorMutations:
    @guarded("Connect with a pasted token, which is tried first and never shown.", Ability.OPERATE)
    async def connect(
        self,
        info: Info,
        input: Wanted,
        token: Annotated[str | None, about("As the vendor's `tokenHelp` says.")] = None,
    ) -> ConnectPayload:
        async def act() -> Connected:
            async with info.context.transaction() as tx:
                request = await connecting.settle(tx, info.context.member, Request(**vars(input)))
            return await _connect(info.context, request, connecting.read_token(request, token))

        return _connected(info, *await refusable(info, act))

    @guarded("Begin to connect by OAuth.", Ability.OPERATE)
    async def authorize_connector(
        self,
        info: Info,
        input: Wanted,
        return_to: Annotated[str, about("A page that the operator has listed.")],
    ) -> AuthorizeConnectorPayload:
        gateway, request = info.context.services.gateway, Request(**vars(input))
        url, errors = await attempt(info, authorizing.begin, gateway, request, return_to)
        if url:
            info.context.secrets.add(url)
        return AuthorizeConnectorPayload(url=url, user_errors=errors)

    @guarded("Finish connecting by OAuth, as the member who began it.", Ability.OPERATE)
    async def complete_connector(
        self,
        info: Info,
        state: Annotated[str, about("From the fragment. It is good once, for ten minutes.")],
        code: Annotated[str, about("From the fragment.")],
    ) -> ConnectPayload:
        async def act() -> Connected:
            context, services = info.context, info.context.services
            request, grant = await authorizing.redeem(
                services.database, context.member, services.gateway, state, code
            )
            return await _connect(context, request, grant)

        return _connected(info, *await refusable(info, act))

    @guarded("Change what a connector fetches, how often, or its webhook secret.", Ability.OPERATE)
    async def configure_connector(
        self, info: Info, input: Annotated[ConfigureConnectorInput, about("The changes.")]
    ) -> ConnectorPayload:
        gateway = info.context.services.gateway
        return _changed(*await attempt(info, managing.configure, gateway, **vars(input)))

    @guarded("Load now. If a load is under way, that is the one returned.", Ability.IMPORT)
    async def sync_connector(
        self,
        info: Info,
        id: ConnectorId,
        full: Annotated[bool, about("Compare everything, and not just what has changed.")] = False,
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, managing.sync_now, id, full))

    @guarded("Stop its schedule and its actions. A load under way goes on.", Ability.OPERATE)
    async def pause_connector(self, info: Info, id: ConnectorId) -> ConnectorPayload:
        return _changed(*await attempt(info, managing.set_paused, id, True))

    @guarded("Start them again.", Ability.OPERATE)
    async def resume_connector(self, info: Info, id: ConnectorId) -> ConnectorPayload:
        return _changed(*await attempt(info, managing.set_paused, id, False))

    @guarded("Forget a connector and its secrets. Its records stay.", Ability.OPERATE)
    async def disconnect(self, info: Info, id: ConnectorId) -> DonePayload:
        return DonePayload(user_errors=(await attempt(info, managing.disconnect, id))[1])
