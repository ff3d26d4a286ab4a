"""Fictional data for every table, and what its clients would keep."""

import json
from unittest.mock import patch

from redis.asyncio import Redis

from app.cli.processes import worker_settings
from domain.operations.erasure import erase_tenant
from domain.outbox import dispatch
from jobs.worker import running_worker
from tests.connectors.test_signed_webhook import signed
from tests.harness import everything
from tests.harness.graphs import ago, automation, graph, logs, owned, use
from tests.harness.live import CONNECT, approve, connect, consent, deliver, propose
from tests.harness.operator import command, limit
from tests.harness.stack import until
from tests.harness.workspace import Workspace
from tests.identity.people import PASSWORD, invite, recruit, sign_up
from tests.memories.remembering import remember
from tests.vendors import fake_hubspot
from tests.vendors.fake import WEBHOOK_SECRET
from tests.vendors.fake_slack import CHANNEL

EMAIL = "kit@larkspur.example"
DAILY = 1440  # in minutes, so that no poll falls due during a test
FILES = {
    "accounts.csv": [
        "id,name,domain,arr,city,tier",
        "f,Fir Ltd,fir.example,70000,,Gold",
        "g,Fir Limited,fir.example,,Leeds,",
        "h,Hazel Ltd,hazel.example,1200.50,Århus,",
        "i,Hazel Limited,hazel.example,,Århus,",
    ],
    "opportunities.csv": [
        "id,name,stage,amount,close date,account name",
        *(f"o{n},Extension {n},Demo,500,2020-01-01,Fir Ltd" for n in range(11)),
    ],
    "tickets.csv": ["id,subject,status,account name", "t,Outage,open,Hazel Ltd"],
}


async def fill(stack, vendors):
    """The tenant's owner, a member who sees less, and what a client would have kept."""
    owner = await sign_up(await _erased_tenant(stack), EMAIL)
    owner.slug = (await owner.query("{ viewer { tenant { slug } } }"))["tenant"]["slug"]
    limited = await recruit(owner, '{role: MEMBER, hidden: ["account.arr", "ticket"]}')
    kept = {"feedCursor": await feed_cursor(owner)}
    await _configure(owner)
    await everything.fill(owner)
    kept |= await _import(owner) | await _connect(owner, vendors)
    kept |= await _decide(owner)
    await remember(limited, "Prefers mornings", kind="PREFERENCE")
    kept |= await _make_credentials(owner)
    await owner.run_daily_review()
    return owner, limited, kept


async def feed_cursor(member):
    return (await member.query("{ signals { feedCursor } }"))["feedCursor"]


async def connect_hubspot(member, vendors):
    portal = vendors["hubspot"].new_account()
    portal.put("companies", name="Birch")
    await connect(member, portal, types=["account"], intervalMinutes=DAILY)
    return portal


def as_kept(account):
    return {"vendor": account.fake.name, "id": account.id, "token": account.token}


async def leave_packs(member):
    """With no worker running: findings whose packs are still to be sealed."""
    take = dispatch.take_due_jobs

    async def all_but_packs(connection):
        return [job for job in await take(connection) if job.kind != "build_evidence_pack"]

    with patch.object(dispatch, "take_due_jobs", all_but_packs):
        async with running_worker(worker_settings(member.stack.deployment)):
            await member.send(graph(automation("unsealed", sensitivity="restricted"), "earlier"))
            await until(member.findings)


async def leave_work(member, portal):
    """With no worker running: a sync, a vendor's news and an evaluation, all still to do."""
    cursor = await feed_cursor(member)
    sent = await member.send(graph(automation("queued", sensitivity="restricted")))
    signing = f'{{id: "hubspot", webhookSecret: "{WEBHOOK_SECRET}"}}'
    await _do(member, "configureConnector", input=signing)
    hook = (await member.query('{ connector(id: "hubspot") { webhookUrl } }'))["webhookUrl"]
    change = {"subscriptionType": "company.propertyChange", "portalId": int(portal.id)}
    events = [change | {"objectId": int(key)} for key in portal.rows["companies"]]
    news = await deliver(member, hook, *fake_hubspot.signed(events, WEBHOOK_SECRET, hook))
    assert news.is_success, news.text
    [birch] = await member.all("accounts", "id")
    notes = f'{{title: "Visit", text: "They want pallets.", entityIds: "{birch["id"]}"}}'
    await _do(member, "createDocument", input=notes)
    return {"token": member.token, "syncId": sent.json()["id"], "feedCursor": cursor}


async def _do(member, mutation, selection="__typename", **arguments):
    payload = await member.mutate(mutation, selection, **arguments)
    assert payload["userErrors"] == [], (mutation, payload)
    return payload


async def _erased_tenant(stack):
    gone = await Workspace.create(stack, "gone")
    async with Redis.from_url(stack.deployment.redis_url) as redis:
        await erase_tenant(stack.owner, redis, gone.slug, gone.slug)
    return gone


async def _configure(owner):
    await limit(owner, max_connectors=20)
    await command(owner.stack.deployment, "sql-logins", "create", "--tenant", owner.slug)
    await _do(owner, "answerUseCase", useCase="COMPANY")
    await _do(owner, "configureAgent", input='{name: "collections", enabled: false}')
    await _do(owner, "setActionPolicy", action='"add_note"', input="{approvals: 2}")
    await _do(owner, "defineType", input='{name: "vehicle"}')
    await _do(owner, "defineField", input='{type: "account", name: "tier"}')
    await owner.settled()


async def _import(owner):
    items = automation("billing", ("read", "write"), "restricted") + owned("billing", "robin")
    scan = graph(items, "platform", **logs(use(3, name="billing")))
    files = {name: "\n".join(lines) for name, lines in FILES.items()}
    await owner.ingest(scan)
    await owner.import_files(files, source="erp")
    mistake = await owner.import_csv("account", "id,name", "x,Mistake", source="sheet")
    await owner.start("rollbackSync", mistake["id"])
    van = await owner.edit("create", type="vehicle", fields={"name": "Van"})
    await owner.edit("update", id=van["id"], fields={"name": "Blue van"})
    await owner.settled()
    return {"graph": scan, "files": files}


async def _connect(owner, vendors):
    team = vendors["slack"].new_account()
    await connect(owner, team, settings={"channel": CHANNEL})
    await _do(owner, "linkSlackUser", id='"slack"')
    portal = await connect_hubspot(owner, vendors)
    await consent(owner, vendors["salesforce"].new_account())
    made = await owner.query(CONNECT, input={"vendor": "webhook", "id": "shop"})
    hook = {
        "url": f"{made['connector']['webhookUrl']}?type=account",
        "secret": made["webhookSecret"],
    }
    body = '[{"id": "w", "name": "Willow"}]'
    assert (await deliver(owner, hook["url"], body, signed(hook["secret"], body, "1"))).is_success
    await owner.settled()
    return {"accounts": [as_kept(team), as_kept(portal)], "webhook": hook}


async def _decide(owner):
    merged, kept_apart, *_ = await owner.candidates("entities { id }")
    for candidate, decision in ((merged, "APPROVE"), (kept_apart, "DENY")):
        assert (await owner.decide(candidate, decision))["userErrors"] == []
    first, second, *_ = (json.dumps(one["id"]) for one in await owner.findings())
    await _do(owner, "triageFindings", ids=first, to="ACKNOWLEDGED", comment='"Seen"')
    await _do(owner, "proposeRiskAcceptance", ids=second, until=f'"{ago(-30)}"', reason='"Known"')
    signal, *_ = await owner.open_signals("id")
    await _do(owner, "snoozeSignals", ids=json.dumps(signal["id"]), until=f'"{ago(-7)}"')
    note = await propose(owner, "add_note", (await owner.entity("t"))["id"], body="Called them")
    await approve(await owner.colleague("reviewer", role="manager"), note)
    await owner.settled()
    return {"mergedIds": [one["id"] for one in merged["entities"]]}


async def _make_credentials(owner):
    creating = 'mutation { createApiKey(input: {name: "Reports", scopes: READ}) { secret } }'
    key = await owner.query(creating)
    once = {
        "operation": 'mutation { saveDraft(input: {title: "Once", text: "Hi"}) { draft { id } } }',
        "headers": {"x-idempotency-key": "once"},
    }
    return {
        "signIn": {"email": EMAIL, "password": PASSWORD},
        "refreshToken": owner.refresh_token,
        "apiKey": key["secret"],
        "invitation": (await invite(owner))["token"],
        "idempotent": {"request": once, "reply": await owner.execute(**once)},
    }
