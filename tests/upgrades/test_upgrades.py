"""What each release stored is migrated by today's code, and used as its clients would use it."""

import asyncio
import shutil
from uuid import uuid4

import pytest
from pydantic import SecretStr
from redis.asyncio import Redis

from app.backups import restoring
from app.backups.manifest import open_backup
from app.cli.operator import upgrade
from app.deployment import Deployment
from tests.connectors.test_signed_webhook import signed
from tests.evidence.test_bundles import export_by_api, packs_of, verifies
from tests.harness.graphs import ago
from tests.harness.live import deliver, names, sync
from tests.harness.plain_owner import new_database
from tests.harness.stack import running_stack
from tests.harness.survey import ROOMY
from tests.harness.workspace import Workspace
from tests.identity.people import PASSWORD, call, holder, is_signed_in, refresh
from tests.upgrades.answers import changes
from tests.upgrades.clocks import running_from
from tests.upgrades.snapshots import stored_snapshots

pytestmark = pytest.mark.slow


@pytest.fixture(params=stored_snapshots(), ids=lambda snapshot: snapshot.folder.name)
def snapshot(request):
    return request.param


@pytest.fixture
def accounts(snapshot, vendors):
    """The mock vendors know the snapshot's tokens again."""
    revived = []
    for kept in snapshot.read("client.json")["accounts"]:
        account = vendors[kept["vendor"]].new_account()
        account.id, account.fake.tokens[kept["token"]] = kept["id"], account
        revived.append(account)
    return revived


@pytest.fixture
async def upgraded(stack, outside, snapshot, accounts, tmp_path, monkeypatch):
    """Its owner is no superuser, so a migration that forgets row-level security misses rows."""
    monkeypatch.setattr(restoring, "Feed", ())  # a restore expires cursors; an upgrade may not
    backup, home = tmp_path / "backup", tmp_path / "home"
    shutil.unpack_archive(snapshot.backup, backup)
    manifest, settings = open_backup(backup), (await new_database(stack)).settings
    redis_url = f"{stack.deployment.redis_url}?db=2"  # or the stack's worker would take its jobs
    async with Redis.from_url(redis_url) as redis:
        await redis.flushdb()
    servers = {"database_url": settings.database_url, "redis_url": SecretStr(redis_url)}
    deployment = Deployment(settings.model_copy(update={"home": home, **servers}))
    superuser = stack.deployment.owner_url.set(database=deployment.owner_url.database)
    async with running_from(manifest.taken_at, superuser):
        await asyncio.to_thread(restoring.restore_backup, deployment, backup, manifest)
        await upgrade(deployment)
        async with running_stack(home, **outside[1], **servers, **ROOMY) as running:
            yield running


async def test_what_a_release_stored_works_after_an_upgrade(upgraded, snapshot, accounts):
    kept = snapshot.read("client.json")
    owner = Workspace(upgraded, None, kept["token"])
    await owner.settled()

    await check_answers(upgraded, snapshot.read("answers.json.xz"))
    await check_feed(owner, **kept["feed"])
    await check_unfinished_work(upgraded, kept["feed"]["operation"], kept["busy"])
    await check_evidence(owner, snapshot.folder, kept["findingIds"])
    await check_repeated_imports(owner, kept["graph"], kept["files"])
    await check_connectors(owner, accounts, kept["webhook"])
    await check_credentials(owner, kept)
    assert await owner.query("{ auditVerification { brokenAt } }") == {"brokenAt": None}


async def check_answers(stack, exchanges):
    members = {token: Workspace(stack, None, token) for token in {e["token"] for e in exchanges}}
    changed = []
    for old in exchanges:
        reply = await members[old["token"]].execute(old["operation"], **old["variables"])
        changed += changes(old["reply"], reply)
    assert not changed, "\n".join(changed)


async def check_feed(owner, operation, after, events):
    async with owner.subscribe(operation, after=after) as results:
        assert [await anext(results) for _ in events] == events


async def check_unfinished_work(stack, feed, kept):
    busy = Workspace(stack, None, kept["token"])
    assert (await busy.finished(kept["syncId"]))["status"] == "COMPLETED"
    assert await names(busy, "workload") == ["queued", "unsealed"]
    async with busy.subscribe(feed, after=kept["feedCursor"]) as results:
        assert "errors" not in await asyncio.wait_for(anext(results), 60)
    await busy.settled()
    assert await busy.all("documents", "status") == [{"status": "READY"}]
    packs = [one["evidencePack"] for one in await busy.findings(selection="evidencePack { id }")]
    assert packs
    assert all(packs)
    assert await busy.all("deadLetters", "id") == []


async def check_evidence(owner, folder, finding_ids):
    bundle, pem = ((folder / name).read_bytes() for name in ("bundle.json", "keys.pem"))
    again = await export_by_api(owner, finding_ids)
    assert verifies(bundle, pem)
    assert verifies(again.bundle, pem)
    assert [pack for pack in packs_of(bundle) if pack not in packs_of(again.bundle)] == []


async def check_repeated_imports(owner, graph, files):
    async def versions():
        await owner.settled()
        entities = await owner.all("entities", "id version")
        return entities, await owner.findings("", "id revision"), await owner.state()

    before, earlier = await versions(), await owner.all("syncs", "id")
    scan = await owner.ingest(graph | {"syncId": uuid4().hex, "scannedAt": ago(0)})
    # Without the empty line, they would be known as the same files, and not be read.
    load = await owner.import_files(
        {name: f"{text}\n" for name, text in files.items()}, source="erp"
    )
    assert {scan["id"], load["id"]}.isdisjoint(one["id"] for one in earlier)
    assert await versions() == before


async def check_connectors(owner, accounts, webhook):
    portal = next(one for one in accounts if one.fake.name == "hubspot")
    portal.put("companies", name="Birch")
    portal.put("companies", name="Rowan")
    await sync(owner, "hubspot", full=True)
    body = '[{"id": "y", "name": "Yew"}]'
    sent = await deliver(owner, webhook["url"], body, signed(webhook["secret"], body, "2"))
    assert sent.is_success, sent.text
    await owner.settled()
    assert {"Rowan", "Yew"} <= set(await names(owner, "account"))


async def check_credentials(owner, kept):
    assert await owner.execute(**kept["idempotent"]["request"]) == kept["idempotent"]["reply"]
    owner.refresh_token = kept["refreshToken"]
    sessions = (
        (await refresh(owner))["data"]["refreshSession"],
        await call(owner, "signIn", **kept["signIn"]),
        await call(owner, "acceptInvitation", token=kept["invitation"], password=PASSWORD),
    )
    by_key = Workspace(owner.stack, None, kept["apiKey"], owner.tenant_id)
    for member in (by_key, *(holder(owner, session) for session in sessions)):
        assert await is_signed_in(member)
