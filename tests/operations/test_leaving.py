"""Export and erasure. These walk PostgreSQL's own catalogue, so later tables are covered too."""

import asyncio
import io
import json
import re
import zlib
from base64 import b64decode
from hashlib import sha256
from zipfile import ZipFile

import pytest
from redis.asyncio import Redis
from sqlalchemy import func, insert, select, text
from sqlalchemy.exc import DBAPIError

from app.cli.terminal import CommandError
from domain.errors import Conflict, Invalid
from domain.identity.users import find_user
from domain.operations import archive, erasure
from domain.operations.catalogue import tenant_tables, user_tables
from domain.operations.erasure import erase_tenant
from domain.operations.tenants import find_tenant, resume
from domain.pipeline import ingestion
from domain.sql_views.logins import create_login
from models import metadata
from models.database import Database, create_engine
from models.outbox import outbox
from models.tenancy import sessions
from tests.harness.everything import fill
from tests.harness.graphs import automation, graph
from tests.harness.jobs import before_step
from tests.harness.operator import audited, command, command_json, limit
from tests.harness.plain_owner import deploy_with_plain_owner
from tests.harness.stack import until
from tests.harness.workspace import Workspace
from tests.identity.people import holder, invite, is_signed_in, recruit, refresh, sign_up

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_day")]

NOBODYS = {"alembic_version", "plans", "erased_tenants", "metric_counts", "worker_heartbeats"}
LOOKS_SECRET = re.compile("secret|password|token(?!_expires)|hash|verifier|credential|private_key")
PUBLIC_HASHES = {
    "hash",
    "previous_hash",
    "content_hash",
    "composition_hash",
    "integrity_hash",
    "signature_hash",
}
COLUMNS = text(
    "SELECT relname, array_agg(attname::text) FROM pg_class JOIN pg_attribute ON attrelid = oid"
    " WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace GROUP BY 1"
)


async def rows_of(superuser, tenant_id):
    """By table, as JSON."""
    async with superuser.engine.connect() as connection:
        tables = (await connection.execute(COLUMNS)).all()
        keys = {"tenants": "id"} | {name: "tenant_id" for name, has in tables if "tenant_id" in has}
        reads = (
            f"SELECT '{name}', coalesce(jsonb_agg(t ORDER BY t::text), '[]')"
            f" FROM {name} t WHERE {key} = '{tenant_id}'"
            for name, key in keys.items()
        )
        return dict((await connection.execute(text(" UNION ALL ".join(reads)))).all())


async def left_of(superuser, tenant_id):
    return [name for name, rows in (await rows_of(superuser, tenant_id)).items() if rows]


@pytest.fixture(scope="module")
async def redis(stack):
    async with Redis.from_url(stack.deployment.redis_url) as client:
        yield client


@pytest.fixture(scope="module")
async def full(stack):
    workspace = await Workspace.create(stack)
    await limit(workspace, max_connectors=9)
    await fill(workspace)
    await workspace.execute(
        'mutation { inviteMember(email: "b@larkspur.example") { token } }',
        headers={"x-idempotency-key": "once"},
    )
    await workspace.settled()
    return workspace


async def test_every_table_is_a_tenants_a_users_or_known_to_be_nobodys(acme):
    owned = {table.name for table, _ in (*tenant_tables(), *user_tables())}

    assert {name for name, _ in await acme.sql(COLUMNS)} == owned | NOBODYS


def test_a_column_that_looks_like_a_secret_is_marked_as_one():
    unmarked = [
        str(column)
        for table, _ in tenant_tables()
        for column in table.c
        if LOOKS_SECRET.search(column.name) and column.name not in PUBLIC_HASHES
        if not column.info.get("secret")
    ]

    assert unmarked == []


async def test_an_archive_has_every_row_of_its_tenant_and_no_secret(stack, full, globex, tmp_path):
    export = ("tenants", "export", full.slug, "-o", tmp_path / "tenant.zip")

    [manifest] = await command_json(stack.deployment, *export)

    stored = await rows_of(stack.owner, full.tenant_id)
    files = ZipFile(tmp_path / "tenant.zip")
    assert json.loads(files.read("manifest.json")) == manifest
    assert manifest["tables"].keys() == stored.keys()
    written, secrets = {}, set()
    for name, table in manifest["tables"].items():
        content = files.read(table["file"])
        written[name] = rows = list(map(json.loads, content.splitlines()))
        assert (table["rows"], table["sha256"]) == (len(rows), sha256(content).hexdigest())
        secrets |= {row.pop(column) for row in stored[name] for column in table["omittedColumns"]}
        if name not in ("sync_parts", "document_files"):
            assert [row for row in stored[name] if row not in rows] == [], name
        assert len(rows) == len(stored[name]), name
    assert len(secrets - {None}) == 5
    assert [one for one in (*secrets - {None}, str(globex.tenant_id)) if one in str(written)] == []
    payloads = [
        zlib.decompress(b64decode(row["content"], validate=True)) for row in written["sync_parts"]
    ]
    assert any(b"Alder" in payload for payload in payloads)
    assert b"Net 30 days." in [b64decode(row["content"]) for row in written["document_files"]]
    assert (await audited(full))[-1] == ("spine:operator", "tenant.export")

    assert (tmp_path / "tenant.zip").stat().st_mode & 0o777 == 0o600
    with pytest.raises(CommandError, match="exists"):
        await command(stack.deployment, *export)


async def test_an_archive_is_of_one_moment_and_can_go_to_a_pipe(stack, acme, monkeypatch):
    write_table = archive._write_table

    async def write_while_the_tenant_works(tx, files, table, column):
        if table.name == "audit_log":
            await acme.mutate("openSupportRequest", subject='"Meanwhile"', message='"Hello"')
        return await write_table(tx, files, table, column)

    class Pipe(io.RawIOBase):
        content = b""

        def write(self, more):
            self.content += bytes(more)
            return len(more)

    monkeypatch.setattr(archive, "_write_table", write_while_the_tenant_works)
    await archive.export_tenant(stack.owner, acme.slug, pipe := Pipe())

    assert await acme.count("supportRequests", None) == 1
    assert ZipFile(io.BytesIO(pipe.content)).read("tables/support_requests.jsonl") == b""


async def test_an_owner_who_is_no_superuser_exports_and_erases_one_tenant_whole(stack, full, acme):
    deployment = await deploy_with_plain_owner(stack)
    owner = Database(create_engine(deployment.owner_url))
    superuser = Database(
        create_engine(stack.deployment.owner_url.set(database=deployment.owner_url.database))
    )
    rows = await rows_of(stack.owner, full.tenant_id)
    await command(deployment, "plans", "define", rows["plan_changes"][0]["plan"])
    user = {"issuer": "password", "subject": "s", "name": "n"}
    rows["users"] = [{"id": "operator", "created_at": "2026-01-01", **user}]
    async with superuser.engine.begin() as connection:
        for tenant in (full, acme):  # the same rows twice
            for table in metadata.sorted_tables:
                copy = json.dumps(rows.get(table.name, []))
                copy = copy.replace(str(full.tenant_id), str(tenant.tenant_id))
                given = ", ".join(f'"{one.name}"' for one in table.c if one.computed is None)
                filling = (
                    f"INSERT INTO {table} ({given}) SELECT {given} FROM json_populate_recordset("
                    f"NULL::{table}, CAST(CAST(:rows AS text) AS json)) ON CONFLICT DO NOTHING"
                )
                await connection.execute(
                    text(filling), {"rows": copy.replace(full.slug, tenant.slug)}
                )
    login, _ = await create_login(owner, full.slug, "")
    await command(deployment, "tenants", "suspend", full.slug)
    theirs = await rows_of(superuser, acme.tenant_id)

    listed = await command_json(deployment, "tenants", "list")
    piped = await command(deployment, "tenants", "export", full.slug, "-o", "-")
    ours = await rows_of(superuser, full.tenant_id)
    assert len(await command_json(deployment, "support", "list")) == 2
    [erased] = await command_json(deployment, "tenants", "erase", full.slug, typed=full.slug)

    manifest = json.loads(ZipFile(io.BytesIO(piped.stdout_bytes)).read("manifest.json"))
    counts = {name: len(rows) for name, rows in ours.items()}
    assert {name: table["rows"] for name, table in manifest["tables"].items()} == counts
    assert all(counts[name] for name in ("evidence_packs", "audit_log", "sql_logins"))
    assert [(one["memberCount"], one["syncsThisMonth"]) for one in listed] == [(2, 6)] * 2
    assert await left_of(superuser, full.tenant_id) == []
    assert await rows_of(superuser, acme.tenant_id) == theirs
    assert (erased["users"], erased["sqlLogins"]) == (0, 1)
    assert await acme.sql(select(func.to_regrole(login))) == [(None,)]
    [erased] = await command_json(deployment, "tenants", "erase", acme.slug, "--confirm", acme.slug)
    assert (erased["users"], await find_user(superuser, "operator")) == (1, None)
    for database in (owner, superuser):
        await database.engine.dispose()


async def test_erasure_takes_the_users_and_keys_that_are_only_that_tenants(
    stack, acme, globex, redis
):
    only_here, former, also_elsewhere = (
        await recruit(acme),
        await recruit(acme),
        await sign_up(acme),
    )
    token = json.dumps((await invite(acme))["token"])
    await also_elsewhere.mutate("joinTenant", token=token)
    visiting = holder(acme, (await refresh(also_elsewhere, acme.slug))["data"]["refreshSession"])
    await visiting.mutate("sendHeartbeat")
    await former.mutate("leaveTenant")
    keys = [f"spine:anything:{one.tenant_id}:key" for one in (acme, globex)]
    await redis.mset(dict.fromkeys(keys, 1))

    with pytest.raises(Invalid, match="Nothing was erased"):
        await erase_tenant(stack.owner, redis, acme.slug, globex.slug)
    assert await is_signed_in(only_here)
    await erase_tenant(stack.owner, redis, str(acme.tenant_id), acme.slug)

    people = (only_here, former, also_elsewhere)
    assert [bool(await find_user(stack.api, one.user_id)) for one in people] == [False, False, True]
    signed_in = [
        await is_signed_in(one) for one in (acme, only_here, visiting, also_elsewhere, globex)
    ]
    assert signed_in == [False, False, False, True, True]
    assert await redis.mget(keys) == [None, b"1"]
    assert await redis.keys(f"*{acme.tenant_id}*") == []
    theirs = sessions.c.user_id.in_([one.user_id for one in people])
    assert await globex.sql(select(sessions.c.user_id).where(theirs)) == [(visiting.user_id,)]
    assert (await Workspace.create(stack, acme.slug)).tenant_id != acme.tenant_id


async def test_work_under_way_during_an_erasure_leaves_nothing(stack, acme, redis, monkeypatch):
    reached, proceed = [], []

    async def pause():
        reached.append(True)
        await until(lambda: proceed)

    before_step(monkeypatch, acme, ingestion, "project", pause)
    for source in ("running", "queued"):
        await acme.send(graph(automation(), source))
    await until(lambda: reached)
    waiting = text("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
    erasing = asyncio.create_task(erase_tenant(stack.owner, redis, acme.slug, acme.slug))
    await until(lambda: acme.sql(waiting))
    proceed.append(True)
    erased = await erasing

    with pytest.raises(DBAPIError):  # as a request that signed in before, and writes only now
        async with stack.api.transaction(acme.tenant_id) as tx:
            await tx.execute(insert(outbox).values(kind="daily_review", lock="spine"))
    assert erased.rows > 20  # what the job committed, too
    assert await left_of(stack.owner, acme.tenant_id) == []


async def test_an_erasure_that_is_cut_short_can_only_be_finished(stack, acme, redis, monkeypatch):
    async def fail(*_):
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(erasure, "_erase_users", fail)
        with pytest.raises(ConnectionError):
            await erase_tenant(stack.owner, redis, acme.slug, acme.slug)

    assert (await find_tenant(stack.owner, acme.slug)).is_being_erased
    assert not await is_signed_in(acme)
    with pytest.raises(Conflict, match="erase it again"):
        await resume(stack.owner, acme.slug)
    with pytest.raises(Conflict, match="erase it again"):
        await command(stack.deployment, "token", "--tenant", acme.slug, "--user", "late")
    await erase_tenant(stack.owner, redis, acme.slug, acme.slug)
    assert await left_of(stack.owner, acme.tenant_id) == []
