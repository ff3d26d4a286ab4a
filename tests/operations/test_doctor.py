"""Each thing is broken in turn, on a database of the test's own."""

import shutil
from types import SimpleNamespace
from uuid import uuid4

import pytest

from app.deployment import Deployment
from app.doctor import servers
from domain.connectors.vault import Vault
from domain.evidence.sealing import Signer
from domain.tenancy.tenants import ensure_tenant
from migrations.runner import newest_revision
from models.database import Database, create_engine
from models.roles import Role
from tests.harness.operator import command, json_lines
from tests.harness.plain_owner import deploy_with_plain_owner, new_database

SECRETS = {f"{name}_secret": name * 12 for name in ("jwt", "signing", "encryption")}
NO_SERVERS = {"database_url": "", "redis_url": ""}
JOB = "INSERT INTO outbox (tenant_id, kind, lock, {}) SELECT id, 'x', 'x', {} FROM tenants"
HOUR_AGO = "now() - interval '1 hour'"
BEAT = "UPDATE worker_heartbeats SET beat_at = now() + interval '1 hour'"

# What is done, what undoes it, and the check, status and words that it must cause.
DAMAGE = (
    (
        "UPDATE alembic_version SET version_num = '9999'",
        "UPDATE alembic_version SET version_num = '{revision}'",
        ("migrations", "fault", "newer Spine"),
    ),
    (
        "GRANT spine_pipeline TO {api}",
        "REVOKE spine_pipeline FROM {api}",
        ("roles", "fault", "no other Spine role"),
    ),
    ("ALTER ROLE {api} NOLOGIN", "ALTER ROLE {api} LOGIN", ("roles", "fault", "not permitted")),
    (
        "GRANT CONNECT ON DATABASE {database} TO PUBLIC",
        "REVOKE CONNECT ON DATABASE {database} FROM PUBLIC",
        ("roles", "fault", "Any login"),
    ),
    (
        "INSERT INTO sql_logins (tenant_id, login, label) SELECT id, 'gone', '' FROM tenants",
        "DELETE FROM sql_logins",
        ("roles", "warning", "gone"),
    ),
    (
        "ALTER TABLE findings NO FORCE ROW LEVEL SECURITY",
        "ALTER TABLE findings FORCE ROW LEVEL SECURITY",
        ("row-security", "fault", "not forced on findings"),
    ),
    (
        "CREATE POLICY lax ON signing_keys TO spine_api USING (true)",
        "DROP POLICY lax ON signing_keys",
        ("row-security", "fault", "spine_api can read rows of signing_keys"),
    ),
    (
        "ALTER DATABASE {database} SET synchronous_commit = off",
        "ALTER DATABASE {database} RESET ALL",
        ("postgres", "warning", "can lose commits"),
    ),
    (
        'ALTER COLLATION "und-x-icu" RENAME TO aside',
        'ALTER COLLATION aside RENAME TO "und-x-icu"',
        ("postgres", "fault", "no ICU"),
    ),
    (f"UPDATE worker_heartbeats SET beat_at = {HOUR_AGO}", BEAT, ("workers", "fault", "No worker")),
    (JOB.format("state", "'dead'"), "DELETE FROM outbox", ("jobs", "fault", "try: 1, of acme")),
    (JOB.format("run_at", HOUR_AGO), "DELETE FROM outbox", ("jobs", "warning", "were due")),
    (
        JOB.format("state, progressed_at", f"'running', {HOUR_AGO}"),
        "DELETE FROM outbox",
        ("jobs", "fault", "without progress"),
    ),
)
MISSETTINGS = (
    ({"max_depth": "deep"}, ("settings", "fault", "SPINE_MAX_DEPTH")),
    ({"model_name": "alone"}, ("settings", "fault", "SPINE_MODEL_URL")),
    ({"worker_thread": "4"}, ("settings", "warning", "Did you mean SPINE_WORKER_THREADS?")),
    ({"jwt_secret": "short"}, ("secrets", "fault", "SPINE_JWT_SECRET is too short")),
    ({"jwt_secret": ""}, ("secrets", "warning", "SPINE_JWT_SECRET is not set")),
    ({"encryption_secret": "e" * 32}, ("keys", "fault", "connectors of acme")),
    ({"signing_secret": "s" * 32}, ("keys", "warning", "packs of acme")),
    ({"embedding_model": "any"}, ("extensions", "warning", "pgvector")),
    ({"database_url": "nonsense"}, ("postgres", "fault", "must look like")),
    (NO_SERVERS, ("postgres", "fault", "No server is running")),
)


async def problems(deployment, **settings):
    """Of a run whose exit code says whether it found a fault."""
    result = await command(deployment, "doctor", "--json", may_fail=True, **SECRETS | settings)
    found = [one for one in json_lines(result) if one["status"] in ("warning", "fault")]
    assert result.exit_code == any(one["status"] == "fault" for one in found)
    assert all(one["advice"] for one in found)
    return found


async def assert_finds(deployment, expected, **settings):
    [found] = await problems(deployment, **settings)
    check, status, words = expected
    assert (found["check"], found["status"]) == (check, status), found
    assert words in f"{found['message']} {found['advice']}"


@pytest.fixture(scope="module")
async def healthy(stack, tmp_path_factory):
    settings = (await deploy_with_plain_owner(stack)).settings
    home = tmp_path_factory.mktemp("doctor") / "home"
    deployment = Deployment(settings.model_copy(update={"home": home}))
    database = deployment.owner_url.database
    superuser = Database(create_engine(stack.deployment.owner_url.set(database=database)))
    names = {"database": database, "api": deployment.url_for(Role.API).username}

    async def execute(statement):
        async with superuser.engine.begin() as connection:
            await connection.exec_driver_sql(statement.format(revision=newest_revision(), **names))

    tenant = await ensure_tenant(superuser, "acme")
    sealed = Vault(SECRETS["encryption_secret"]).seal(tenant, "a token")
    key = Signer(SECRETS["signing_secret"]).key_id
    for statement in (
        f"INSERT INTO signing_keys (tenant_id, id, public_key) VALUES ('{tenant}', '{key}', '')",
        "INSERT INTO connectors (tenant_id, id, vendor, status, settings, types, credentials,"
        f" interval_minutes, connected_by) VALUES ('{tenant}', 'crm', 'hubspot', 'ACTIVE', 'null',"
        f" ARRAY['account'], '{sealed}', 60, 'pat')",
        "INSERT INTO worker_heartbeats VALUES ('relay', now()), ('actors', now())",
        BEAT,
    ):
        await execute(statement)
    yield SimpleNamespace(deployment=deployment, execute=execute, home=home)
    await superuser.engine.dispose()


@pytest.mark.slow
async def test_it_names_each_kind_of_damage_and_nothing_else(healthy):
    assert await problems(healthy.deployment) == []
    for damage, repair, expected in DAMAGE:
        await healthy.execute(damage)
        await assert_finds(healthy.deployment, expected)
        await healthy.execute(repair)
    for settings, expected in MISSETTINGS:
        await assert_finds(healthy.deployment, expected, **settings)
    assert not healthy.home.exists()


@pytest.mark.slow
async def test_it_names_servers_that_are_absent_old_or_behind(
    stack, healthy, tmp_path, monkeypatch
):
    deployment, absent = healthy.deployment, tmp_path / uuid4().hex
    nowhere = f"postgresql://user:password@/spine?host={absent}"
    await assert_finds(deployment, ("postgres", "fault", "Start it"), database_url=nowhere)
    await assert_finds(deployment, ("redis", "fault", "Start it"), redis_url=f"unix://{absent}")
    empty = (await new_database(stack)).owner_url
    await assert_finds(deployment, ("migrations", "fault", "no tables"), database_url=empty)
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", deployment.owner_url.password)
        bare = deployment.owner_url._replace(password=None)
        await assert_finds(deployment, ("roles", "fault", "not known here"), database_url=bare)
    assert not healthy.home.exists()
    for name, value, expected in (
        ("OLDEST_POSTGRES_MAJOR", 99, ("postgres", "fault", "too old")),
        ("OLDEST_REDIS_MAJOR", 99, ("redis", "fault", "too old")),
        ("newest_revision", lambda: "9999", ("migrations", "fault", "run `spine migrate`")),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(servers, name, value)
            await assert_finds(deployment, expected)


async def test_it_sees_a_homes_disk_and_the_mode_of_its_secrets(stack, tmp_path, monkeypatch):
    (tmp_path / "servers").mkdir()
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets").chmod(0o755)
    for gigabytes, expected in ((50, None), (3, "warning"), (0.5, "fault")):
        usage = SimpleNamespace(free=gigabytes * 1024**3)
        monkeypatch.setattr(shutil, "disk_usage", lambda _, usage=usage: usage)
        found = await problems(stack.deployment, home=tmp_path, **NO_SERVERS)
        statuses = {one["check"]: one["status"] for one in found}
        assert (statuses.get("disk"), statuses["secrets"]) == (expected, "fault")
