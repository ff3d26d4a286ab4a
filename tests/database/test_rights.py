import pytest
from sqlalchemy import Table, func, insert, select, text
from sqlalchemy.exc import DBAPIError

from models import findings, metadata, rollups, signals, spine
from models.database import create_engine
from models.outbox import outbox
from models.roles import Role, is_confined
from tests.harness.graphs import automation, graph

PEOPLES_WORDS = ("finding_decisions", "signal_decisions", "evidence_bundles")  # API adds only
PIPELINES_OWN = [
    table
    for module in (spine, findings, signals, rollups)
    for table in vars(module).values()
    if isinstance(table, Table) and table.name not in PEOPLES_WORDS
]


def writes(table):
    return (
        f"INSERT INTO {table} (tenant_id) SELECT tenant_id FROM {table}",
        f"UPDATE {table} SET tenant_id = tenant_id",
        f"DELETE FROM {table}",
        f"TRUNCATE {table}",
    )


async def refused(database, tenant_id, statement, reason="permission denied"):
    with pytest.raises(DBAPIError, match=reason):
        async with database.transaction(tenant_id) as tx:
            await tx.execute(text(statement) if isinstance(statement, str) else statement)


@pytest.mark.parametrize("table", PIPELINES_OWN, ids=str)
async def test_the_apis_role_cannot_write_the_spine(stack, acme, table):
    for statement in writes(table):
        await refused(stack.api, acme.tenant_id, statement)


async def test_the_apis_role_cannot_become_the_pipelines(stack, acme):
    await refused(stack.api, acme.tenant_id, "SET ROLE spine_pipeline")


@pytest.mark.parametrize(
    "table", ["evidence_packs", "audit_log", "finding_decisions", "signal_decisions"]
)
async def test_no_role_can_change_what_is_on_the_record(stack, acme, table):
    for statement in writes(table)[1:]:
        await refused(stack.pipeline, acme.tenant_id, statement)
        await refused(stack.api, acme.tenant_id, statement)


async def test_a_row_cannot_be_written_into_another_tenant(stack, acme, globex):
    job = insert(outbox).values(tenant_id=globex.tenant_id, kind="daily_review", lock="spine")
    await refused(stack.api, acme.tenant_id, job, "row-level security")


async def test_a_connection_with_no_tenant_sees_nothing(stack, acme):
    await acme.ingest(graph(automation()))
    count = select(func.count()).select_from(spine.entities)
    async with stack.api.transaction(acme.tenant_id) as tx:
        assert await tx.scalar(count) == 5

    async with stack.api.engine.connect() as reused:
        assert await reused.scalar(count) == 0


async def test_every_table_forces_row_level_security_and_leads_its_keys_with_the_tenant(acme):
    tables = await acme.sql(
        text(
            "SELECT relname, relrowsecurity AND relforcerowsecurity FROM pg_class"
            " WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
        )
    )
    leaders = await acme.sql(
        text(
            "SELECT DISTINCT relname, attname FROM pg_index JOIN pg_class ON oid = indrelid"
            " JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]"
            " WHERE indisunique AND relnamespace = 'public'::regnamespace"
        )
    )

    assert {name for name, forced in tables if not forced} == {"alembic_version"}
    assert {name for name, _ in tables} == {*metadata.tables, "alembic_version"}
    assert {name for name, first in leaders if first != "tenant_id"} == {
        "tenants",
        "erased_tenants",
        "plans",
        "users",
        "sessions",
        "metric_counts",
        "worker_heartbeats",
        "alembic_version",
    }


async def test_the_dispatcher_sees_only_jobs_schedules_and_what_names_no_tenant(acme):
    readable = await acme.sql(
        text(
            "SELECT DISTINCT table_name FROM information_schema.table_privileges"
            " WHERE grantee = 'spine_dispatcher'"
        )
    )
    assert {name for (name,) in readable} == {
        "outbox",
        "schedules",
        "metric_counts",
        "worker_heartbeats",
    }


@pytest.mark.parametrize("role", Role)
async def test_a_process_accepts_only_its_own_roles_login(stack, role):
    urls = {other: stack.deployment.url_for(other) for other in Role}
    accepted = []
    for name, url in (urls | {"owner": stack.deployment.owner_url}).items():
        engine = create_engine(url)
        async with engine.connect() as connection:
            if await is_confined(connection, role):
                accepted.append(name)
        await engine.dispose()

    assert accepted == [role]


async def test_a_bulk_import_leaves_the_planner_with_statistics(acme):
    known = text(
        "SELECT relpages, pg_relation_size(oid) / 8192 FROM pg_class WHERE relname = 'links'"
    )
    await acme.sql(text("ALTER TABLE links SET (autovacuum_enabled = off)"))  # or it could be first
    [(before, _)] = await acme.sql(known)
    await acme.sql(
        text(
            "INSERT INTO links (entity_id, field, valid_at, sync_id)"
            " SELECT n::text, repeat('x', 1500), now(), '' FROM generate_series(1, :rows) AS n"
        ).bindparams(rows=(before + 60) * 10)
    )

    await acme.import_csv("account", "id,name", "a,Alder")

    [(counted, pages)] = await acme.sql(known)
    await acme.sql(text("ALTER TABLE links RESET (autovacuum_enabled)"))
    assert counted == pages > before
