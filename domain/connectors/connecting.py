"""Making a connector, or giving one new credentials."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ValidationError
from sqlalchemy.dialects.postgresql import insert

from domain.audit import log as audit
from domain.connectors.connectors import (
    Connector,
    ConnectorStatus,
    all_connectors,
    find_connector,
    lock_connector,
)
from domain.connectors.gateway import Gateway
from domain.connectors.loads import LoadKind, start_load, sync_under_way
from domain.connectors.managing import keep_schedule, read_settings, read_types
from domain.errors import Conflict, Invalid
from domain.ids import digest
from domain.pipeline.quotas import connectors_in_use
from domain.pipeline.signalling.settings import check_interval
from domain.pipeline.syncs import Sync
from domain.plans.changes import load_plan, lock_plan
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.vendors.api import expecting_replies_of
from domain.vendors.catalogue import VENDORS
from domain.vendors.endpoint import Endpoint
from domain.vendors.oauth import Grant
from domain.vendors.signed_webhook import new_signing_secret
from domain.vendors.slack import SlackSettings
from domain.vendors.vendor import Account, Vendor
from models.connectors import connectors
from models.database import Transaction

USUAL_INTERVAL_MINUTES = 60
MOST_CONNECTORS = 100
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


class Request(BaseModel, frozen=True):
    """What is left out is as it was, for a connector that is being connected again."""

    vendor: str
    id: str | None = None
    types: Sequence[str] | None = None
    settings: Any = None
    interval_minutes: int | None = None

    @property
    def connector_id(self) -> str:
        return self.vendor if self.id is None else self.id

    @property
    def adapter(self) -> Vendor:
        vendor = VENDORS[self.vendor]
        return vendor(read_settings(vendor, self.settings))

    def with_settings(self, more: dict[str, Any]) -> Self:
        return self.model_copy(update={"settings": (self.settings or {}) | more})


class Connected(NamedTuple):
    connector: Connector
    sync: Sync | None
    webhook_secret: str | None


async def settle(tx: Transaction, member: Member, asked: Request) -> Request:
    """The request, checked and with its defaults filled in, before any call to the vendor."""
    member.require(Ability.OPERATE)
    vendor, name = VENDORS.get(asked.vendor), asked.connector_id
    if vendor is None:
        raise Invalid(f"use one of {', '.join(VENDORS)}", field="vendor")
    if not _ID.fullmatch(name):
        raise Invalid("use up to 63 small letters, digits, hyphens and underscores", field="id")
    before, plan = await find_connector(tx, name), await load_plan(tx)
    if before and before.vendor != vendor.name:
        raise Conflict(f"{name} is connected to {before.vendor}: choose another id", field="id")
    others = {one.id for one in await all_connectors(tx)}
    if len(others | {name}) > MOST_CONNECTORS:
        raise Invalid(f"a tenant has at most {MOST_CONNECTORS} connectors")
    if vendor.types:
        plan.check_connectors(await connectors_in_use(tx), {name})

    minutes = asked.interval_minutes
    if minutes is not None:
        check_interval(plan, minutes)
    usual = max(USUAL_INTERVAL_MINUTES, plan.min_sync_interval_minutes or 0)
    types = (before.types if before else vendor.types) if asked.types is None else asked.types
    given = before.settings if before and asked.settings is None else asked.settings
    settings = read_settings(vendor, given)
    if isinstance(settings, SlackSettings) and settings.includes_restricted:
        member.require_whole_view("have what is restricted posted to Slack")
    return Request(
        vendor=vendor.name,
        id=name,
        types=read_types(member, vendor, name, types),
        settings=settings.model_dump(mode="json"),
        interval_minutes=minutes or (before.interval_minutes if before else usual),
    )


def read_token(request: Request, token: str | None) -> Grant | None:
    vendor = VENDORS[request.vendor]
    if (token is None) != (vendor.token_help is None):
        raise Invalid(vendor.token_help or f"{vendor.label} takes no token", field="token")
    try:
        return None if token is None else Grant(access_token=token.strip())
    except ValidationError:
        raise Invalid("a token is one word of ASCII characters", field="token") from None


async def identify(gateway: Gateway, request: Request, grant: Grant) -> Account:
    async def token(rejected: str | None) -> str:
        return grant.access_token

    vendor = request.adapter
    async with gateway.api(vendor, token) as api:
        with expecting_replies_of(vendor.label):
            return await vendor.identify(api)


async def connect(
    tx: Transaction,
    member: Member,
    gateway: Gateway,
    asked: Request,
    access: tuple[Grant, Account] | None,
) -> Connected:
    """Without `access` it sends or receives signed webhooks, and gets a new secret."""
    await lock_plan(tx)  # also keeps two people from making the same connector
    request = await settle(tx, member, asked)
    if isinstance(adapter := request.adapter, Endpoint):
        gateway.outbound.check_host(adapter.url)
    name, seal = request.connector_id, gateway.vault.seal
    before = await find_connector(tx, name, lock=True)
    values = request.model_dump() | {"status": ConnectorStatus.ACTIVE, "failures": 0}
    values |= dict.fromkeys(("retry_at", "last_error")) | {"connected_by": member.user_id}
    secret = None
    if access is None:
        values["webhook_secret"] = seal(tx.tenant_id, secret := new_signing_secret())
    else:
        grant, account = access
        if before and before.account_id != account.id:
            # Its next comparison would find all the old account's records gone.
            message = f"{name} is connected to {before.account_name}, not {account.name}"
            raise Conflict(f"{message}: choose another id", field="id")
        values |= {"account_id": account.id, "account_name": account.name}
        values["installation"] = installation_of(request.vendor, account.id)
        values["credentials"] = seal(tx.tenant_id, grant.model_dump_json())
    saving = insert(connectors).values(connected_at=datetime.now(UTC), **values)
    await tx.execute(saving.on_conflict_do_update(connectors.primary_key, set_=values))
    connector, sync = await lock_connector(tx, name), None
    if connector.types:
        kind = LoadKind.FULL if before else LoadKind.FIRST
        sync = await sync_under_way(tx, name) or await start_load(
            tx, member.tenant, connector, kind, member.user_id
        )
    await keep_schedule(tx, connector)
    details = request.model_dump() | {"account": connector.account_name}
    audit.record(tx, member.user_id, "connector.connect", name, details)
    return Connected(await lock_connector(tx, name), sync, secret)


def installation_of(vendor_name: str, account_id: str) -> str:
    return f"installation:{digest(vendor_name, account_id)}"
