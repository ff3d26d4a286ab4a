"""The job that does an approved action, once.

In the workspace it is one commit. At a vendor the intent is committed first, so that a later
attempt knows to look for what an earlier one may have done.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, cast

from domain.actions.action import Occasion, RecordAction
from domain.actions.catalogue import read_action
from domain.audit import log as audit
from domain.connectors import breaker
from domain.connectors.connectors import Connector, ConnectorStatus, find_connector
from domain.connectors.credentials import api_of, signing_secret
from domain.connectors.gateway import Gateway
from domain.connectors.polling import hasten
from domain.errors import Conflict, NotFound, SpineError
from domain.hitl.actions import (
    ActionState,
    Destination,
    Effect,
    Preview,
    Run,
    change_run,
    load_runs,
)
from domain.hitl.items import HitlChange, Item, load_items
from domain.hitl.lifecycle import change_item, mark_applied
from domain.ids import digest
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.records.identifying import id_of
from domain.pipeline.work import Work
from domain.registry.catalogue import TYPES
from domain.store.entities import load_survivors
from domain.tenancy.members import find_member
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import EVERYTHING
from domain.vendors.api import expecting_replies_of
from domain.vendors.endpoint import Endpoint
from domain.vendors.faults import VendorDown, VendorFault
from domain.vendors.writes import Target, Write, Written
from models.database import Transaction

# Times the worker's backoff, so usually a minute: for a lost call to land and show in searches.
SETTLING = 30
_GIVES_UP_AFTER = timedelta(hours=12)  # while vendors still know an idempotency key


async def run_action(gateway: Gateway, work: Work) -> None:
    async with work.claim.database.transaction(work.claim.job.tenant_id) as tx:
        item = (await load_items(tx, EVERYTHING, [work.subject]))[work.subject]
        run = (await load_runs(tx, EVERYTHING, [item.id]))[item.id]
    try:
        if destination := cast(Preview, item.preview)["destination"]:
            await _at_vendor(gateway, work, item, run, destination)
        else:
            async with work.claim.transaction() as tx:
                await _in_workspace(tx, item)
    except SpineError as refusal:
        async with work.claim.transaction() as tx:
            is_unsure = (await load_runs(tx, EVERYTHING, [item.id]))[item.id].attempted_at
            error = f"{refusal}. It may have been done all the same" if is_unsure else str(refusal)
            await change_run(tx, item.id, state=ActionState.FAILED, error=error)
            await change_item(tx, item.id, HitlChange.FAILED)
            audit.record(tx, audit.SYSTEM, "action.fail", item.id, {"error": error})
            await _tell_finding(tx, item)


async def _in_workspace(tx: Transaction, item: Item) -> None:
    preview, now = cast(Preview, item.preview), datetime.now(UTC)
    if not (proposer := await find_member(tx, str(item.proposed_by))):
        raise NotFound("its proposer is no longer a member")
    proposer.require(Ability.PROPOSE)
    found = await load_survivors(tx, proposer.visibility, filter(None, [preview["entity_id"]]))
    action = cast(RecordAction, read_action(preview["action"], preview["parameters"]))
    effect = await action.apply(Occasion(tx, proposer, next(iter(found.values()), None)))
    await _finish(tx, item.id, now, effect=effect)


async def _at_vendor(
    gateway: Gateway, work: Work, item: Item, run: Run, destination: Destination
) -> None:
    now, claim = datetime.now(UTC), work.claim
    async with claim.transaction(ends_job=False) as tx:
        (await load_tenant(tx)).require_active()
        connector = await _connector(tx, destination)
        settled_at = run.attempted_at + SETTLING * work.backoff if run.attempted_at else now
        wait = max(breaker.wait_for(connector), settled_at - now)
        write = await _write_of(tx, item, run, destination, now)
        if now - write.started_at > _GIVES_UP_AFTER:
            raise Conflict(f"{connector.adapter.label} did not take it in time")
        if not wait:
            await change_run(tx, item.id, started_at=write.started_at, attempted_at=now)
    if not wait:
        try:
            written = await _send(gateway, work, connector, write)
        except VendorFault as fault:
            wait = await _setback(work, run, connector, fault)
        else:
            async with claim.transaction() as tx:
                await _keep(tx, item.id, connector.id, write, written)
                await _tell_finding(tx, item)
            return
    async with claim.transaction() as tx:
        await enqueue(tx, JobKind.ACT, item.id, lane=None, after=wait)


async def _send(gateway: Gateway, work: Work, connector: Connector, write: Write) -> Written:
    adapter, database, tenant_id = connector.adapter, work.claim.database, work.claim.job.tenant_id
    if isinstance(adapter, Endpoint):
        async with database.transaction(tenant_id) as tx:
            secret = await signing_secret(tx, gateway, connector)
        return await adapter.deliver(gateway.outbound, secret, write)
    async with api_of(gateway, database, tenant_id, connector) as api:
        with expecting_replies_of(api.label):
            return await adapter.write(api, write)


async def _connector(tx: Transaction, destination: Destination) -> Connector:
    """The very one that the approvers were shown."""
    connector = await find_connector(tx, destination["connector_id"])
    expected = destination["vendor"], destination["account_id"]
    if not connector or (connector.vendor, connector.account_id) != expected:
        raise NotFound(f"{destination['connector_id']} has been disconnected")
    if digest(connector.settings) != destination["settings"]:
        raise Conflict(f"{connector.id} has other settings than when this was proposed")
    if connector.status != ConnectorStatus.ACTIVE:
        raise Conflict(f"{connector.id} is paused, or needs to be connected again")
    return connector


async def _write_of(
    tx: Transaction, item: Item, run: Run, destination: Destination, now: datetime
) -> Write:
    preview, target = cast(Preview, item.preview), None
    if (entity_id := preview["entity_id"]) and (source_id := destination["source_id"]):
        entity = (await load_survivors(tx, EVERYTHING, [entity_id]))[entity_id]
        target = Target((await load_tenant(tx)).schema.types[entity.type], source_id)
    action = read_action(preview["action"], preview["parameters"])
    marker = f"spine-{item.id.partition(':')[2]}"
    write = Write(action.kind, marker, run.started_at or now, run.attempted_at is not None, target)
    cites = {
        "proposalId": item.id,
        "entityId": preview["entity_id"],
        "signalId": preview["signal_id"],
        "findingId": preview["finding_id"],
    }
    return replace(write, cites=cites, **await action.particulars(tx))


async def _setback(work: Work, run: Run, connector: Connector, fault: VendorFault) -> timedelta:
    setbacks = run.setbacks + 1
    async with work.claim.transaction(ends_job=False) as tx:
        wait = await breaker.note_fault(tx, connector.id, fault, setbacks, work.backoff)
        # A definite answer means that this attempt, at least, did nothing.
        answered = {} if isinstance(fault, VendorDown) else {"attempted_at": run.attempted_at}
        await change_run(tx, run.id, setbacks=setbacks, error=f"retrying, as {fault}", **answered)
    if wait is None:
        raise fault
    return wait


async def _keep(
    tx: Transaction, action_id: str, connector_id: str, write: Write, written: Written
) -> None:
    effect, connector = None, await find_connector(tx, connector_id, lock=True)
    if written.type and connector:
        value = write.value if written.value is None else written.value
        effect = Effect(
            connector_id=connector_id,
            entity_id=id_of(str(tx.tenant_id), TYPES[written.type], connector_id, written.id),
            fields={write.field: value} if write.field else {},
        )
        await hasten(tx, connector, [(written.type, written.key or written.id)])
    await breaker.note_success(tx, connector_id)
    await _finish(tx, action_id, datetime.now(UTC), effect=effect, url=written.url)


async def _tell_finding(tx: Transaction, item: Item) -> None:
    """Where no sync of the action's own follows, its finding's next pack needs an evaluation."""
    if item.preview["finding_id"]:
        await enqueue(tx, JobKind.EVALUATE, None, lane=None)


async def _finish(tx: Transaction, action_id: str, at: datetime, **outcome: Any) -> None:
    await change_run(tx, action_id, state=ActionState.EXECUTED, done_at=at, error=None, **outcome)
    await mark_applied(tx, action_id)
    audit.record(tx, audit.SYSTEM, "action.done", action_id, {"url": outcome.get("url")})
