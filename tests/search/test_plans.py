from uuid import uuid4

from sqlalchemy import event, text

from domain.search.hits import search
from domain.tenancy.visibility import Visibility
from models.database import Database, create_engine
from models.roles import Role
from tests.harness.plain_owner import deploy_with_plain_owner


async def test_the_apis_role_searches_by_index_under_row_level_security(stack):
    """With sequential scans off, one is chosen only if a policy keeps the index from being used."""
    engine = create_engine((await deploy_with_plain_owner(stack)).url_for(Role.API))
    statements, plans = [], []

    async with Database(engine).transaction(uuid4()) as tx:
        await tx.execute(text("SET LOCAL enable_seqscan = off"))
        event.listen(
            tx.begun.sync_connection,
            "before_cursor_execute",
            lambda connection, cursor, *sent: statements.append(sent[:2]),
        )
        listing = await search(tx, Visibility(frozenset({"account.city"}), "sam"), "harbuor fr")
        await listing.page(tx, 20)
        for statement, parameters in statements[:4]:
            lines = await tx.begun.exec_driver_sql(f"EXPLAIN {statement}", parameters)
            plans.append(lines.scalars().all())
    await engine.dispose()

    spellings, entries, titles, excerpts = plans
    lookups = [line for line in spellings if "Index Cond" in line]
    assert lookups
    assert [line for line in lookups if "ending" not in line] == []
    assert any("Bitmap Index Scan on search_entries_by_term" in line for line in entries)
    assert any("Bitmap Index Scan on search_excerpts_by_term" in line for line in excerpts)
    assert [line for line in spellings + entries + titles + excerpts if "Seq Scan" in line] == []
