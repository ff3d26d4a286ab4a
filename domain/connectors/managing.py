"""What people do with a connector that they have."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import ValidationError
from sqlalchemy import delete

from domain.audit import log as audit
from domain.connectors.connectors import (
    Connector,
    ConnectorStatus,
    change_connector,
    lock_connector,
)
from domain.connectors.gateway import Gateway
from domain.connectors.loads import LoadKind, start_load, sync_under_way, types_to_fetch
from domain.connectors.polling import earliest_load
from domain.errors import Conflict, Invalid, QuotaExceeded
from domain.outbox.posting import enqueue_posting
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.signalling.settings import check_interval, set_expectation
from domain.pipeline.syncs import Sync
from domain.plans.changes import load_plan
from domain.sources.scan import ScanMode
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.vendors.catalogue import VENDORS
from domain.vendors.vendor import Vendor, VendorSettings
from models.connectors import connectors
from models.database import Transaction

_SECRET_LENGTHS = range(16, 1_000)


async def sync_now(tx: Transaction, member: Member, id: str, full: bool) -> Sync:
    """Start a load, or return the one that is already under way."""
    member.require(Ability.IMPORT)
    connector = await lock_connector(tx, id)
    if not connector.types:
        raise Invalid("Spine fetches nothing from it", field="id")
    _require_credentials(connector)
    if sync := await sync_under_way(tx, id):
        if full and sync.mode != ScanMode.FULL:
            raise Conflict("a load is under way: ask again when it has ended", field="full")
        return sync
    if (earliest := await earliest_load(tx, id, timedelta(0))) > datetime.now(UTC):
        raise QuotaExceeded(f"the plan allows the next load at {earliest:%Y-%m-%d %H:%M} UTC")
    kind = LoadKind.FULL if full else LoadKind.DELTA
    return await start_load(tx, member.tenant, connector, kind, member.user_id)


async def set_paused(tx: Transaction, member: Member, id: str, paused: bool) -> Connector:
    member.require(Ability.OPERATE)
    _require_credentials(await lock_connector(tx, id))
    status = ConnectorStatus.PAUSED if paused else ConnectorStatus.ACTIVE
    audit.record(tx, member.user_id, f"connector.{'pause' if paused else 'resume'}", id, {})
    return await _change(tx, id, status=status)


async def configure(
    tx: Transaction,
    member: Member,
    gateway: Gateway,
    id: str,
    types: Sequence[str] | None,
    interval_minutes: int | None,
    webhook_secret: str | None,
) -> Connector:
    """Its settings say where its token is sent, so they change only with a new token."""
    member.require(Ability.OPERATE)
    connector = await lock_connector(tx, id)
    vendor = VENDORS[connector.vendor]
    values: dict[str, Any] = {"types": connector.types}
    if types is not None:
        values["types"] = read_types(member, vendor, id, types)
    if interval_minutes is not None:
        check_interval(await load_plan(tx), interval_minutes)
        shift = timedelta(minutes=interval_minutes - connector.interval_minutes)
        values["interval_minutes"] = interval_minutes
        values["due_at"] = connector.due_at and connector.due_at + shift
    details = {"types": types, "intervalMinutes": interval_minutes, "secret": bool(webhook_secret)}
    if webhook_secret is not None:
        if not (vendor.signs_webhooks() and vendor.token_help):
            raise Invalid(f"{vendor.label} gives no signing secret", field="webhookSecret")
        if len(secret := webhook_secret.strip()) not in _SECRET_LENGTHS or not secret.isprintable():
            raise Invalid("a secret has 16 to 999 printable characters", field="webhookSecret")
        values["webhook_secret"] = gateway.vault.seal(tx.tenant_id, secret)
    audit.record(tx, member.user_id, "connector.configure", id, details)
    return await _change(tx, id, **values)


async def disconnect(tx: Transaction, member: Member, id: str) -> None:
    """Its secrets go, and its records stay."""
    member.require(Ability.OPERATE)
    connector = await lock_connector(tx, id)
    await keep_schedule(tx, connector._replace(status=ConnectorStatus.PAUSED))
    await tx.execute(delete(connectors).filter_by(id=id))
    audit.record(tx, member.user_id, "connector.disconnect", id, {"vendor": connector.vendor})


async def keep_schedule(tx: Transaction, connector: Connector) -> None:
    if connector.types:
        is_active = connector.status == ConnectorStatus.ACTIVE
        await set_expectation(tx, connector.id, connector.interval_minutes if is_active else None)
        await enqueue(tx, JobKind.POLL, None, lane=None)
    else:
        await enqueue_posting(tx)


def read_settings(vendor: type[Vendor], given: object) -> VendorSettings:
    try:
        return vendor.Settings.model_validate({} if given is None else given)
    except ValidationError as error:
        raise Invalid.of(error, field="settings") from None


def read_types(member: Member, vendor: type[Vendor], id: str, given: Sequence[str]) -> list[str]:
    named = {member.schema.require(name, "types").name for name in given}
    if unknown := sorted(named.difference(vendor.types)):
        offered = ", ".join(vendor.types) or "none"
        raise Invalid(f"{vendor.label} has no {unknown[0]}; it has {offered}", field="types")
    types = [name for name in vendor.types if name in named]
    if vendor.types:
        types_to_fetch(member.tenant, id, types)
    return types


async def _change(tx: Transaction, id: str, **values: Any) -> Connector:
    await change_connector(tx, id, **values)
    connector = await lock_connector(tx, id)
    await keep_schedule(tx, connector)
    return connector


def _require_credentials(connector: Connector) -> None:
    if connector.status == ConnectorStatus.NEEDS_RECONNECTION:
        raise Conflict(f"{connector.last_error}: connect it again", field="id")
