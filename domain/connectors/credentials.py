"""A connector's token, renewed by one caller however many find it expired."""

from contextlib import AbstractAsyncContextManager
from uuid import UUID

from sqlalchemy import select

from domain.connectors.connectors import Connector, change_connector
from domain.connectors.gateway import Gateway
from domain.errors import NotFound
from domain.vendors.api import Api
from domain.vendors.oauth import Grant
from models.connectors import connectors
from models.database import Database, Transaction


def api_of(
    gateway: Gateway, database: Database, tenant_id: UUID, connector: Connector
) -> AbstractAsyncContextManager[Api]:
    return gateway.api(connector.adapter, _Keeper(gateway, database, tenant_id, connector).token)


async def signing_secret(tx: Transaction, gateway: Gateway, connector: Connector) -> str:
    ours = {"id": connector.id, "vendor": connector.vendor}
    sealed = await tx.scalar(select(connectors.c.webhook_secret).filter_by(**ours))
    if sealed is None:
        raise NotFound(f"{connector.id} has been disconnected")
    return gateway.vault.open(tx.tenant_id, sealed)


class _Keeper:
    def __init__(
        self, gateway: Gateway, database: Database, tenant_id: UUID, connector: Connector
    ) -> None:
        self._gateway = gateway
        self._database = database
        self._tenant_id = tenant_id
        self._connector = connector
        self._grant: Grant | None = None

    async def token(self, rejected: str | None) -> str:
        if self._grant is None or _is_spent(self._grant, rejected):
            # A transaction of its own: a new pair must be kept even if the job then fails.
            async with self._database.transaction(self._tenant_id) as tx:
                self._grant = await self._current(tx, rejected)
        return self._grant.access_token

    async def _current(self, tx: Transaction, rejected: str | None) -> Grant:
        """Read under the lock, since a refresh token may work only once."""
        connector = self._connector
        await tx.lock(f"grant:{connector.id}")
        grant = await self._stored(tx)
        if grant.refresh_token and _is_spent(grant, rejected):
            spent = grant
            grant = await self._gateway.client(connector.adapter).refresh(grant.refresh_token)
            if await self._stored(tx, lock=True) == spent:  # unless it was connected anew meanwhile
                renewed = self._gateway.vault.seal(tx.tenant_id, grant.model_dump_json())
                await change_connector(tx, connector.id, credentials=renewed)
        return grant

    async def _stored(self, tx: Transaction, *, lock: bool = False) -> Grant:
        connector = self._connector
        ours = {"id": connector.id, "vendor": connector.vendor, "account_id": connector.account_id}
        stored = select(connectors.c.credentials).filter_by(**ours)
        sealed = await tx.scalar(stored.with_for_update(key_share=True) if lock else stored)
        if sealed is None:
            raise NotFound(f"{connector.id} has been disconnected")
        return Grant.model_validate_json(self._gateway.vault.open(tx.tenant_id, sealed))


def _is_spent(grant: Grant, rejected: str | None) -> bool:
    return grant.is_expiring or grant.access_token == rejected
