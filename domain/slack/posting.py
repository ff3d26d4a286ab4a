"""The job that tells a channel one piece of news, and then asks to run again.

The intent is committed first, so that a later attempt knows to look for the message.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.dialects.postgresql import insert

from domain.actions.running import SETTLING
from domain.connectors import breaker
from domain.connectors.connectors import (
    Connector,
    ConnectorStatus,
    change_connector,
    find_connector,
)
from domain.connectors.credentials import api_of
from domain.connectors.gateway import Gateway
from domain.connectors.ingress import Address
from domain.ids import digest
from domain.outbox.queue import JobKind, JobState, enqueue
from domain.pipeline.work import Work
from domain.slack.buttons import Shown
from domain.slack.news import SIGNAL_REVISION, News, forget_closed, next_news
from domain.tenancy.tenants import load_tenant
from domain.vendors.api import expecting_replies_of
from domain.vendors.faults import Refused, Unauthorised, VendorDown, VendorFault
from domain.vendors.slack import Slack
from domain.vendors.slack_messages import post_once, rewrite
from models.database import Transaction
from models.outbox import outbox
from models.slack import slack_posts


async def post_news(gateway: Gateway, work: Work) -> None:
    async with work.claim.transaction(ends_job=False) as tx:
        # Whatever those jobs were asked for has been committed, so this one will see it.
        alike = {"kind": JobKind.POST, "subject": work.subject, "state": JobState.PENDING}
        await tx.execute(delete(outbox).filter_by(**alike))
        connector, news = await _due(tx, work.subject)
        wait = _wait_for(work, connector, news) if connector and news else None
        if news and not (wait or news.ts):
            await _note_intent(tx, work.subject, news)
    if connector and news and not wait:
        try:
            ts = await _send(gateway, work, connector, news)
        except VendorFault as fault:
            async with work.claim.transaction() as tx:
                await _again(tx, work, await _setback(tx, work, news, fault))
        else:
            async with work.claim.transaction() as tx:
                await breaker.note_success(tx, connector.id)
                await _finish(tx, connector.id, news, ts)
                await _again(tx, work, _pace(work))
    else:
        async with work.claim.transaction() as tx:
            await _again(tx, work, wait)


async def _due(tx: Transaction, connector_id: str) -> tuple[Connector | None, News | None]:
    connector, tenant = await find_connector(tx, connector_id, lock=True), await load_tenant(tx)
    tenant.require_active()
    is_slack = connector and connector.vendor == Slack.name
    if not (connector and is_slack and connector.status == ConnectorStatus.ACTIVE):
        return None, None
    if news := await next_news(tx, tenant, connector):
        return connector, news
    await forget_closed(tx, connector_id)
    return connector, None


def _wait_for(work: Work, connector: Connector, news: News) -> timedelta:
    wait = breaker.wait_for(connector)
    if news.attempted_at:
        return max(wait, news.attempted_at + SETTLING * work.backoff - datetime.now(UTC))
    return wait


def _pace(work: Work) -> timedelta:
    """Usually a second, which is what Slack allows for one channel."""
    return work.backoff / 2


async def _again(tx: Transaction, work: Work, wait: timedelta | None) -> None:
    if wait is not None:
        await enqueue(tx, JobKind.POST, work.subject, lane=None, after=wait)


async def _note_intent(tx: Transaction, connector_id: str, news: News) -> None:
    now = datetime.now(UTC)
    intent = {
        "channel": news.channel,
        "unsure_since": news.unsure_since or now,
        "attempted_at": now,
    }
    noting = insert(slack_posts).values(_key(connector_id, news) | intent)
    await tx.execute(noting.on_conflict_do_update(slack_posts.primary_key, set_=intent))


async def _send(gateway: Gateway, work: Work, connector: Connector, news: News) -> str:
    address = Address(work.claim.job.tenant_id, connector.id)
    marker = f"spine-{digest(str(address.tenant_id), _key(connector.id, news))}"
    shown = Shown(address, news.subject_id, news.revision)
    buttons = [] if news.revision == SIGNAL_REVISION else [shown.buttons]
    async with api_of(gateway, work.claim.database, address.tenant_id, connector) as api:
        with expecting_replies_of(api.label):
            if news.ts:
                await rewrite(api, news.channel, news.ts, marker, news.text)
                return news.ts
            return await post_once(api, news.channel, marker, news.text, news.unsure_since, buttons)


async def _finish(tx: Transaction, connector_id: str, news: News, ts: str) -> None:
    finishing = delete(slack_posts) if news.ts else update(slack_posts).values(ts=ts, setbacks=0)
    await tx.execute(finishing.filter_by(**_key(connector_id, news)))


async def _setback(tx: Transaction, work: Work, news: News, fault: VendorFault) -> timedelta | None:
    """How long to wait, or None to leave it until there is other news."""
    connector_id, setbacks = work.subject, news.setbacks + 1
    wait = await breaker.note_fault(tx, connector_id, fault, setbacks, work.backoff)
    if isinstance(fault, Refused) and news.ts:  # it was deleted, say. Old buttons decide nothing
        await _finish(tx, connector_id, news, news.ts)
        return _pace(work)
    # A definite answer means that this attempt, at least, posted nothing.
    as_before = {"unsure_since": news.unsure_since, "attempted_at": news.attempted_at}
    answered = {} if isinstance(fault, VendorDown) else as_before
    ours = update(slack_posts).filter_by(**_key(connector_id, news))
    await tx.execute(ours.values(setbacks=setbacks, **answered))
    if isinstance(fault, Refused):
        await change_connector(tx, connector_id, last_error=str(fault))
        return None if news.setbacks else _pace(work)  # there may be some that are yet untried
    return breaker.OPEN_FOR if wait is None and not isinstance(fault, Unauthorised) else wait


def _key(connector_id: str, news: News) -> dict[str, Any]:
    return {"connector_id": connector_id, "subject_id": news.subject_id, "revision": news.revision}
