import asyncio
import json
from contextlib import asynccontextmanager
from datetime import UTC, date, datetime
from decimal import Decimal

import asyncpg
import pytest
from sqlalchemy import insert, make_url, text, update

from app.cli.operator import upgrade
from domain.errors import NotFound
from domain.registry.catalogue import TYPES
from domain.sql_views.definitions import SCHEMAS, typed_views
from domain.sql_views.installing import install_views
from domain.sql_views.logins import READERS, create_login, list_logins, revoke_login
from domain.tenancy.tenants import ensure_tenant
from models import metadata
from models.database import Database, create_engine
from models.spine import entities, links
from tests.harness.commands import spine
from tests.harness.graphs import automation, graph
from tests.harness.plain_owner import deploy_with_plain_owner
from tests.harness.workspace import Workspace

ACCOUNTS = "SELECT name FROM account_success.account ORDER BY name"
OUR_ACCOUNTS = [("Alder",), ("Birch",)]
FILES = {
    "accounts.csv": """id,name,arr,currency,health score,renewal date,employees,created at,tier
        a,Alder,1200.10,EUR,71.5,2027-03-01,40,2026-01-02T03:04:05Z,gold
        b,Birch,,,,,,,
        b2,Birch,,,,,,,""",
    "deals.csv": """id,name,amount,account id,is won
        d1,First,10,a,true
        d2,Second,20,b2,
        d3,Lost,5,x,""",
}


@asynccontextmanager
async def signed_in(url):
    connection = await asyncpg.connect(str(url))
    try:
        yield connection
    finally:
        await connection.close()


async def new_url(owner, tenant):
    login, password = await create_login(owner, tenant, "")
    url = owner.engine.url.set("postgresql", login, password)
    return url.render_as_string(hide_password=False)


async def rows(connection, query):
    return list(map(tuple, await connection.fetch(query)))


@pytest.fixture(scope="module")
async def ours(stack):
    await upgrade(stack.deployment)
    workspace = await Workspace.create(stack)
    await workspace.mutate("defineType", input='{name: "vessel", domain: BIZOPS}')
    for field in (
        'type: "account", name: "tier"',
        'type: "vessel", name: "tonnage", kind: INTEGER',
        'type: "vessel", name: "charterer", refersTo: "account"',
    ):
        await workspace.mutate("defineField", input=f"{{{field}}}")
    await workspace.import_files(FILES, source="crm")
    for type_, fields in (
        ("vessel", {"name": "Albatross", "tonnage": 900, "charterer": "Alder"}),
        ("vessel", {"name": "Private"}),
        ("note", {"name": "Private"}),
    ):
        await workspace.edit("create", type=type_, fields=fields)
    await workspace.ingest(graph(automation(actions=("read", "write"))))
    both = [(await workspace.entity(source_id))["id"] for source_id in ("b", "b2")]
    merging = f'{{entityIds: {json.dumps(both)}, survivorId: "{both[0]}"}}'
    await workspace.start("mergeEntities", input=merging)
    # Only personal types have private records, but the views must not rely on that.
    private = (entities.c.tenant_id == workspace.tenant_id) & (entities.c.name == "Private")
    await workspace.sql(update(entities).where(private).values(private_to="operator"))
    return workspace


@pytest.fixture(scope="module")
async def theirs(stack):
    workspace = await Workspace.create(stack)
    kept = [f"k{number},Kept" for number in range(9)]
    await workspace.import_csv("account", "id,name", "g,Old name", "r,Removed", *kept, mode="full")
    await workspace.import_csv("account", "id,name", "g,Globex", *kept, mode="full")
    return workspace


@pytest.fixture(scope="module")
async def url(stack, ours):
    return await new_url(stack.owner, ours.slug)


@pytest.fixture
async def reader(url):
    async with signed_in(url) as connection:
        yield connection


async def test_columns_have_their_fields_types(reader):
    account = await reader.fetchrow("SELECT * FROM account_success.account WHERE source_id = 'a'")
    expected = {
        "name": "Alder",
        "arr": Decimal("1200.10"),
        "arr_currency": "EUR",
        "health_score": 71.5,
        "renewal_date": date(2027, 3, 1),
        "employees": 40,
        "created_at": datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC),
        "annual_revenue": None,
        "placeholder": False,
    }

    assert {name: account[name] for name in expected} == expected
    assert await rows(reader, "SELECT actions FROM it_admin.permission") == [(["read", "write"],)]


async def test_references_join_to_survivors(reader):
    joined = """SELECT deal.name, deal.is_won, deal.account_source_id, account.source_id
        FROM sales_operations.opportunity AS deal
        LEFT JOIN account_success.account ON account.id = deal.account_id ORDER BY deal.amount"""

    assert await rows(reader, joined) == [
        ("Lost", None, "x", None),
        ("First", True, "a", "a"),
        ("Second", None, "b2", "b"),
    ]
    assert await rows(reader, ACCOUNTS) == OUR_ACCOUNTS


async def test_old_versions_and_removed_records_are_left_out(stack, ours, theirs):
    async with signed_in(await new_url(stack.owner, theirs.slug)) as reader:
        assert await rows(reader, ACCOUNTS) == [("Globex",), *[("Kept",)] * 9]


async def test_a_tenants_own_types_and_fields_are_there_unless_personal(reader):
    query = """SELECT own.type, (own.custom_fields ->> 'tonnage')::int,
            account.custom_fields ->> 'tier'
        FROM bizops.custom_record AS own
        LEFT JOIN account_success.account ON account.id = own.custom_references ->> 'charterer'"""

    assert await rows(reader, query) == [("vessel", 900, "gold")]


async def test_a_login_may_read_a_view_of_each_shared_type_and_nothing_else(reader):
    granted = await rows(
        reader,
        """SELECT nspname, relname, has_table_privilege(pg_class.oid, 'INSERT, UPDATE, DELETE')
        FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE nspname NOT IN ('pg_catalog', 'information_schema')
            AND has_any_column_privilege(pg_class.oid, 'SELECT, INSERT, UPDATE')""",
    )

    shared = [one for one in TYPES.values() if not one.is_personal]
    expected = {(SCHEMAS[one.domain], one.name, False) for one in shared}
    assert set(granted) == expected | {("bizops", "custom_record", False)}
    for view in typed_views():
        await reader.fetch(f"SELECT * FROM {view.name}")


async def test_a_login_cannot_write_or_read_tables_or_change_who_it_is(reader):
    await reader.execute("SET default_transaction_read_only = off")

    for statement in (
        *(f"SELECT FROM {table}" for table in (*metadata.tables, "sql_records")),
        "DELETE FROM account_success.account",
        "CREATE TABLE account_success.mine ()",
        "CREATE TABLE public.mine ()",
        "CREATE TEMPORARY TABLE mine ()",
        "SET ROLE spine_api",
        "SET SESSION AUTHORIZATION postgres",
    ):
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await reader.execute(statement)


async def test_no_setting_shows_a_login_another_tenant(reader, theirs):
    for change in (f"SET spine.tenant_id = '{theirs.tenant_id}'", f"SET ROLE {READERS}"):
        await reader.execute(change)
        assert await rows(reader, ACCOUNTS) == OUR_ACCOUNTS


async def test_a_filter_is_never_tried_on_rows_that_the_login_may_not_see(reader, theirs):
    """The error of a failed cast would quote the value."""
    await reader.execute("SET enable_indexscan = off; SET enable_bitmapscan = off")
    casts = "SELECT FROM {} WHERE (CASE WHEN name IN ('Globex', 'Private') THEN name END)::int = 1"

    for view in ("account_success.account", "bizops.custom_record"):
        assert await rows(reader, casts.format(view)) == []


async def test_the_owner_sees_the_tenant_that_it_has_chosen(stack, ours, theirs):
    assert await ours.sql(text(ACCOUNTS)) == OUR_ACCOUNTS
    async with stack.owner.engine.connect() as without_tenant:
        assert (await without_tenant.execute(text(ACCOUNTS))).all() == []


async def test_migrating_puts_right_a_view_that_differs(stack, ours, url):
    await ours.sql(text("DROP VIEW account_success.account"))
    await ours.sql(text("CREATE VIEW account_success.account AS SELECT 1 AS outdated"))

    await install_views(stack.owner)

    async with signed_in(url) as reader:
        assert await rows(reader, ACCOUNTS) == OUR_ACCOUNTS


async def test_only_a_tenant_that_exists_gets_a_login_and_only_a_sql_login_is_revoked(stack):
    with pytest.raises(NotFound, match="no tenant"):
        await create_login(stack.owner, "nobody", "")
    with pytest.raises(NotFound, match="no SQL login"):
        await revoke_login(stack.owner, stack.api.engine.url.username)


async def test_an_owner_who_is_no_superuser_can_give_and_revoke_a_login(stack):
    owner = Database(create_engine((await deploy_with_plain_owner(stack)).owner_url))
    for slug in ("first", "second"):
        await add_account(owner, tenant_id := await ensure_tenant(owner, slug), slug)

    async with signed_in(url := await new_url(owner, "first")) as reader:
        await reader.execute(f"SET spine.tenant_id = '{tenant_id}'")
        seen = await rows(reader, "SELECT name, parent_id FROM account_success.account")
        await revoke_login(owner, make_url(url).username)
        with pytest.raises((asyncpg.InterfaceError, asyncpg.PostgresError)):
            await reader.fetch(ACCOUNTS)

    assert (seen, await list_logins(owner, None)) == ([("first", "its parent")], [])
    with pytest.raises(asyncpg.InvalidAuthorizationSpecificationError):
        await asyncpg.connect(url)
    await owner.engine.dispose()


async def add_account(owner, tenant_id, name):
    """No worker serves that database."""
    version = {"valid_at": datetime.now(UTC), "sync_id": "sync:1"}
    texts = dict.fromkeys(("id", "name", "sort_name", "source_system", "source_id"), name)
    state = {"version": 1, "change": "created", "placeholder": False, "fields": {}}
    async with owner.transaction(tenant_id) as tx:
        await tx.execute(
            insert(entities).values(
                type="account", created_at=version["valid_at"], **version, **texts, **state
            )
        )
        link = {"entity_id": name, "field": "parent_id", "target_id": "its parent"}
        await tx.execute(insert(links).values(**version, **link))


@pytest.mark.slow
async def test_the_commands_create_list_and_revoke_a_login(stack, ours):
    def sql_login(*arguments):
        home = stack.deployment.settings.home
        return asyncio.to_thread(spine, "sql-logins", *arguments, home=home)

    url = (await sql_login("create", "--tenant", ours.slug, "--label", "Board pack")).stdout.strip()
    login = make_url(url).username
    async with signed_in(url) as reader:
        assert await rows(reader, ACCOUNTS) == OUR_ACCOUNTS
    [line] = [one for one in (await sql_login("list")).stdout.splitlines() if login in one]
    assert (ours.slug in line, line.endswith("Board pack")) == (True, True)

    assert [(await sql_login("revoke", login)).returncode for _ in range(2)] == [0, 1]
    with pytest.raises(asyncpg.InvalidAuthorizationSpecificationError):
        await asyncpg.connect(url)
