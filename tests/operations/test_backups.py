import asyncio
import json
import shutil
import stat
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from app.backups.manifest import sha256_of
from app.deployment import Deployment
from domain.errors import SpineError
from domain.evidence.verification import read_keys, verify_bundle
from domain.outbox import dispatch
from models.database import create_engine
from tests.evidence.test_bundles import export_by_api, revise
from tests.harness.commands import spine_process
from tests.harness.graphs import automation, graph
from tests.harness.live import connect, names, sync
from tests.harness.operator import command, command_json
from tests.harness.plain_owner import new_database
from tests.harness.stack import running_stack, serving
from tests.harness.workspace import Workspace

FEED = "subscription($after: String) { signalFeed(after: $after) { cursor } }"
RIGHTS = text(
    """SELECT relname::text, relforcerowsecurity::text FROM pg_class WHERE relrowsecurity
    UNION ALL SELECT tablename || policyname, array_replace(roles, current_user, 'owner')::text
        FROM pg_policies
    UNION ALL SELECT name, has_database_privilege(name, current_database(), 'TEMP')::text
        FROM unnest(ARRAY['public', 'spine_pipeline']) AS name
    ORDER BY 1, 2"""
)


async def run(*arguments, home):
    result = await asyncio.to_thread(spine_process, *arguments, home=home)
    assert result.returncode == 0, result.stderr
    return result.stderr


async def rights_in(url):
    engine = create_engine(url)
    async with engine.connect() as connection:
        rows = (await connection.execute(RIGHTS)).all()
    await engine.dispose()
    return rows


@pytest.fixture(scope="module")
async def original(tmp_path_factory, outside):
    """A local home that was backed up as it ran, with a job under way, and then went on."""
    folder = tmp_path_factory.mktemp("original")
    async with running_stack(folder / "home", **outside[1]) as stack:
        acme, portal = await Workspace.create(stack, "acme"), outside[0]["hubspot"].new_account()
        portal.put("companies", name="Alder")
        await connect(acme, portal, types=["account"])
        findings = await revise(acme, "restricted")
        await command(stack.deployment, "sql-logins", "create", "--tenant", "acme")
        bundle = await export_by_api(acme, findings)
        async with acme.worker_held_up():
            await acme.send(graph(automation("queued", sensitivity="restricted"), "other"))
            await run("backup", folder / "backup", home=folder / "home")
        state, rights = await acme.state(), await rights_in(stack.deployment.owner_url)
        await acme.ingest(graph(automation("later", sensitivity="restricted"), "later"))
        cursor = (await acme.query("{ signals { feedCursor } }"))["feedCursor"]
    backup, token = folder / "backup", acme.token
    return SimpleNamespace(
        backup=backup,
        token=token,
        portal=portal,
        findings=findings,
        bundle=bundle,
        state=state,
        rights=rights,
        cursor=cursor,
    )


def without_times(state):
    return [[one | {"effectiveFrom": None} for one in part] for part in state]


@pytest.mark.slow
async def test_a_restored_home_serves_the_same_data_and_goes_on(original, outside, tmp_path):
    home = tmp_path / "home"
    assert "Make the SQL logins (1) again" in await run("restore", original.backup, home=home)
    for path in (original.backup, *original.backup.rglob("*"), *(home / "secrets").iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path

    async with running_stack(home, **outside[1]) as stack:
        acme = Workspace(stack, "acme", original.token)
        await acme.settled()
        assert without_times(await acme.state()) == without_times(original.state)
        assert await rights_in(stack.deployment.owner_url) == original.rights
        assert await acme.query("{ auditVerification { brokenAt } }") == {"brokenAt": None}

        await revise(acme, "confidential")
        longer = await export_by_api(acme, original.findings)
        verify_bundle(longer.bundle, read_keys(original.bundle.pem))
        before, after = (json.loads(one.bundle)["packs"] for one in (original.bundle, longer))
        assert [pack for pack in after if pack["sequence"] == 1] == before
        continued = {pack["previousHash"] for pack in after if pack["sequence"] == 2}
        assert continued == {pack["integrityHash"] for pack in before}

        original.portal.put("companies", name="Birch")
        await sync(acme, "hubspot", full=True)
        assert await names(acme, "account") == ["Alder", "Birch"]
        async with acme.subscribe(FEED, after=original.cursor) as results:
            assert (await anext(results))["errors"][0]["extensions"]["code"] == "CURSOR_EXPIRED"
        checks = await command_json(stack.deployment, "doctor")
        assert [one for one in checks if one["status"] in ("warning", "fault")] == []
        with pytest.raises(SpineError, match="overwrites nothing"):
            await command(stack.deployment, "restore", original.backup)


@pytest.mark.slow
async def test_ones_own_server_takes_a_whole_backup_or_nothing(stack, original, tmp_path):
    settings = (await new_database(stack)).settings
    target = Deployment(settings.model_copy(update={"home": tmp_path / "home"}))
    empty = await rights_in(target.owner_url)
    backup = shutil.copytree(original.backup, tmp_path / "backup")
    manifest, dump = json.loads((backup / "manifest.json").read_text()), backup / "database.dump"

    async def refused(reason, **changes):
        (backup / "manifest.json").write_text(json.dumps(manifest | changes))
        with pytest.raises(SpineError, match=reason):
            await command(target, "restore", backup)
        assert await rights_in(target.owner_url) == empty
        assert list(tmp_path.glob("home/secrets/*")) == []

    await refused("newer Spine", release="99.0")
    await refused("newer Spine", databaseRevision="9999")
    await refused("newer Spine", formatVersion=2, takenAt=None)
    await refused("needs PostgreSQL 99", postgresMajor=99)
    await refused("not the manifest", secrets={"../elsewhere": ""})
    dump.write_bytes(dump.read_bytes()[:-2_000])
    await refused("is damaged")
    # pg_restore's own words depend on where in a block the cut falls.
    await refused("nothing was restored. pg_restore: error: ", dumpSha256=sha256_of(dump))
    with pytest.raises(SpineError, match="has another jwt_secret"):
        await command(Deployment(settings), "restore", original.backup)

    await command(target, "restore", original.backup)

    assert await rights_in(target.owner_url) == original.rights
    async with serving(target) as url:
        acme = Workspace(replace(stack, url=url), "acme", original.token)
        assert (await acme.query('{ search(text: "Alder") { nodes { __typename } } }'))["nodes"]

    # Its owner is under row-level security, so a backup takes the login that it is told to make.
    with pytest.raises(SpineError, match="hides rows") as refusal:
        await command(target, "backup", tmp_path / "second")
    assert not list(tmp_path.glob("*second*"))
    async with stack.owner.engine.begin() as superuser:
        for statement in str(refusal.value).splitlines()[1:]:
            await superuser.exec_driver_sql(statement)
    reader = target.owner_url.set(username="spine_backup", password="...")
    await command(target, "backup", tmp_path / "second", database_url=reader)
    with pytest.raises(SpineError, match="already exists"):
        await command(target, "backup", tmp_path / "second", database_url=reader)


async def test_a_message_from_before_a_restore_runs_the_job_that_now_has_its_id(acme, monkeypatch):
    take = dispatch.take_due_jobs

    async def mislabel(connection):
        return [(tenant, job, "rollback_sync") for tenant, job, _ in await take(connection)]

    monkeypatch.setattr(dispatch, "take_due_jobs", mislabel)
    await acme.ingest(graph(automation()))
    assert await acme.count("entities") == 5
