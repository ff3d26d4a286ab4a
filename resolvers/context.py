"""What a resolver has to hand: the caller, transactions in their tenant, and batched loads."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import strawberry
from strawberry.dataloader import DataLoader

from domain.connectors.gateway import Gateway
from domain.errors import Forbidden, Unauthenticated
from domain.feeds.cursors import FeedCursors
from domain.feeds.hub import FeedHub
from domain.feeds.wakeups import Wakeups
from domain.identity.authentication import authenticate
from domain.identity.federation.flow import ProviderFlow
from domain.identity.federation.issuer import OutsideIssuer
from domain.identity.tokens import Tokens
from domain.language.model import LanguageModel
from domain.search.embedder import Embedder
from domain.tenancy.members import Member
from domain.tenancy.visibility import Visibility
from domain.throttle import Rate, Throttle
from models.database import Database, Transaction
from resolvers.limits.bounds import OperationLimits

T = TypeVar("T")

# Takes a transaction, a visibility, the keys, and any further arguments.
Fetch = Callable[..., Awaitable[Mapping[Any, T]]]


@dataclass(frozen=True)
class Services:
    database: Database
    wakeups: Wakeups
    hub: FeedHub
    feed_cursors: FeedCursors
    tokens: Tokens
    throttle: Throttle
    sign_ups: Rate | None  # for each address; None if nobody may found a tenant
    address_rate: Rate
    credential_rate: Rate
    operation_limits: OperationLimits
    takes_passwords: bool
    provider_flow: ProviderFlow
    outside_issuer: OutsideIssuer | None
    sign_up_plan: str | None
    gateway: Gateway
    embedder: Embedder
    language_model: LanguageModel | None
    model_rate: Rate  # for each tenant
    tool_operations: Mapping[str, str]  # by the name of the tool


class Context:
    """One a request, or one a WebSocket. It caches no data, so a socket never sees stale rows."""

    def __init__(self, services: Services, headers: Mapping[str, str], address: str) -> None:
        self.services = services
        self.address = address
        self.secrets: set[str] = set()  # in this reply, and so to be left out of any stored copy
        self._member: Member | None = None
        self.headers = dict(headers)
        self.connection_params: dict[str, Any] | None = None  # Strawberry sets it on a WebSocket
        self.can_stream = True
        self.demo_token: str | None = None  # if this caller may be given it
        self._batches: dict[Hashable, DataLoader[Hashable, Any]] = {}
        self._shared: Transaction | None = None
        self._turn = asyncio.Lock()

    async def sign_in(self) -> None:
        """Check the credential. Streams do so again and again, and end when it no longer holds."""
        scheme, _, token = self.headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("send a token, as `Authorization: Bearer TOKEN`")
        services = self.services
        member = await authenticate(
            services.database, services.tokens, services.outside_issuer, token.strip()
        )
        for header, truth in (
            ("x-tenant-id", (str(member.tenant_id), member.tenant.slug)),
            ("x-user-id", (member.user_id,)),
        ):
            if self.headers.get(header, truth[0]) not in truth:
                raise Forbidden(f"the {header} header disagrees with the token")
        self._member = member

    @property
    def member(self) -> Member:
        if self._member is None:
            raise Unauthenticated("send a token, as `Authorization: Bearer TOKEN`")
        return self._member

    @property
    def is_signed_in(self) -> bool:
        return self._member is not None

    @property
    def visibility(self) -> Visibility:
        return self.member.visibility

    @property
    def is_in_one_transaction(self) -> bool:
        return self._shared is not None

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        """Sibling resolvers run at once, so each takes its own, or its turn at the shared one."""
        if self._shared is None:
            async with self.services.database.transaction(self.member.tenant_id) as tx:
                yield tx
        else:
            async with self._turn, self._shared.savepoint() as tx:
                yield tx

    @asynccontextmanager
    async def one_transaction(self) -> AsyncIterator[Transaction]:
        """Within it, all that resolvers do commits together or not at all."""
        async with self.transaction() as self._shared:
            try:
                yield self._shared
            finally:
                self._shared = None

    async def load(self, fetch: Fetch[T], key: Hashable | None, *arguments: Hashable) -> T | None:
        """One value, fetched together with all that sibling resolvers ask of the same function."""
        if key is None:
            return None
        batch = (fetch, *arguments)

        async def load_batch(keys: Sequence[Hashable]) -> list[T | None]:
            self._batches.pop(batch, None)
            async with self.transaction() as tx:
                found = await fetch(tx, self.visibility, set(keys), *arguments)
            return list(map(found.get, keys))

        if batch not in self._batches:
            self._batches[batch] = DataLoader(load_batch, cache=False)
        value: T | None = await self._batches[batch].load(key)
        return value

    async def require(self, fetch: Fetch[T], key: str, *arguments: Hashable) -> T:
        """A value that the schema promises."""
        value = await self.load(fetch, key, *arguments)
        if value is None:
            raise LookupError(f"{key} is missing")
        return value


Info = strawberry.Info[Context, None]
