"""Webhooks: verified on their raw bytes, taken once, and handed to their connector."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from domain.connectors.connecting import installation_of
from domain.connectors.connectors import Connector, ConnectorStatus, lock_connector
from domain.connectors.gateway import Gateway
from domain.connectors.polling import hasten
from domain.errors import Conflict, Invalid, Unauthenticated
from domain.ids import digest
from domain.pipeline.intake import take_in
from domain.pipeline.mappings import recall
from domain.pipeline.payloads import submit
from domain.pipeline.quotas import admit_submissions
from domain.pipeline.syncs import Sync
from domain.sources.importer import Choices
from domain.sources.names import LONGEST_SOURCE_ID
from domain.sources.upload import Limits, Upload
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import EVERYTHING
from domain.vendors.catalogue import VENDORS
from domain.vendors.vendor import Vendor
from domain.vendors.webhooks import Delivery, Notice
from models.connectors import connectors, webhook_deliveries
from models.database import NO_TENANT, Database, Transaction

# The same for a connector that does not exist, so that nobody learns which do.
_NOT_SIGNED = "the signature is missing or wrong"


class Address(NamedTuple):
    tenant_id: UUID
    connector_id: str

    def url(self, gateway: Gateway, vendor_name: str) -> str:
        return f"{gateway.public_url}/webhooks/{vendor_name}/{self.tenant_id}/{self.connector_id}"


class Verified(NamedTuple):
    vendor: type[Vendor]
    delivery: Delivery
    signature: str
    address: Address | None  # None if it came to the installation's own, for any of its tenants
    signer_hash: str  # of the secret


async def verify(
    database: Database,
    gateway: Gateway,
    vendor_name: str,
    address: Address | None,
    delivery: Delivery,
) -> Verified:
    vendor, secret = VENDORS.get(vendor_name), None
    if vendor and vendor.signs_webhooks() and address and address.connector_id.isprintable():
        stored = select(connectors.c.webhook_secret)
        async with database.transaction(address.tenant_id) as tx:
            sealed = await tx.scalar(stored.filter_by(id=address.connector_id, vendor=vendor_name))
        secret = sealed and gateway.vault.open(address.tenant_id, sealed)
    elif address is None and (shared := gateway.registration(vendor_name).webhook_secret):
        secret = shared.get_secret_value()
    if not (vendor and secret):
        raise Unauthenticated(_NOT_SIGNED)
    try:
        return Verified(vendor, delivery, vendor.verify(delivery, secret), address, digest(secret))
    except (LookupError, ValueError):  # a header is missing or malformed
        raise Unauthenticated(_NOT_SIGNED) from None


async def addresses_of(
    database: Database, verified: Verified, account: str | None
) -> list[Address]:
    if verified.address or account is None:
        return [verified.address] if verified.address else []
    installation = installation_of(verified.vendor.name, account)
    installed = select(*connectors.c["tenant_id", "id"]).filter_by(installation=installation)
    async with database.transaction(NO_TENANT, installation) as tx:
        return [Address(UUID(int=row[0].int), row[1]) for row in await tx.all(installed)]


async def take_once(tx: Transaction, verified: Verified, connector_id: str) -> Connector:
    """Note the delivery, or refuse it as a repeat. Returns the connector, locked."""
    connector = await lock_connector(tx, connector_id)
    seen = {"connector_id": connector_id, "signature_hash": digest(verified.signature)}
    noting = insert(webhook_deliveries).values(seen).on_conflict_do_nothing()
    if not (await tx.execute(noting)).rowcount:
        raise Conflict("this delivery has been taken before")
    return connector


async def take_notices(database: Database, verified: Verified) -> None:
    try:
        notices = verified.vendor.notices_in(verified.delivery)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Invalid(f"it is no event of {verified.vendor.label}'s") from None
    accounts = {notice.account_id for notice in notices}
    addresses = {one for key in accounts for one in await addresses_of(database, verified, key)}
    repeats = []
    for address in sorted(addresses):
        try:
            async with database.transaction(address.tenant_id) as tx:
                await _take(tx, await take_once(tx, verified, address.connector_id), notices)
        except Conflict as repeat:  # an earlier try may have reached only some
            repeats.append(repeat)
    if repeats and len(repeats) == len(addresses):
        raise repeats[0]


async def take_records(
    database: Database, verified: Verified, address: Address, type_: str | None, limits: Limits
) -> Sync:
    """The body is read as a file would be. A message id that comes again is the same sync."""
    async with database.transaction(address.tenant_id) as tx:
        tenant, remembered = await load_tenant(tx), await recall(tx, EVERYTHING)
    tenant.require_active()
    choices = Choices(address.connector_id, type_, schema=tenant.schema, remembered=remembered)
    upload = Upload("webhook", verified.delivery.body, limits)
    submissions, refusals = await asyncio.to_thread(take_in, [upload], choices)
    if refusals:
        raise refusals[0].error
    submission = replace(
        submissions[0], external_id=digest(verified.delivery.headers["webhook-id"])
    )
    async with database.transaction(address.tenant_id) as tx:
        await admit_submissions(tx, [submission])
        connector = await take_once(tx, verified, address.connector_id)
        if connector.status != ConnectorStatus.ACTIVE:
            raise Conflict("the connector is paused")
        return (await submit(tx, submission, connector.connected_by))[0]


async def _take(tx: Transaction, connector: Connector, notices: Sequence[Notice]) -> None:
    ours = [one for one in notices if one.account_id in (None, connector.account_id)]
    hints = [
        (one.type, one.key)
        for one in ours
        if one.type in connector.types and one.type and one.key
        if one.key.isprintable() and len(one.key) <= LONGEST_SOURCE_ID
    ]
    if any(one.type in (None, *connector.types) for one in ours):
        await hasten(tx, connector, hints)
