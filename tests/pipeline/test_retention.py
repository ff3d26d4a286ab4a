from datetime import timedelta

from sqlalchemy import func, insert, select, update

from models.feeds import feed_events
from models.outbox import outbox
from models.syncs import sync_parts, syncs
from tests.harness.graphs import ago, automation, automations, graph, node


async def age(workspace, column, days):
    ours = column.table.c.tenant_id == workspace.tenant_id
    await workspace.sql(update(column.table).where(ours).values({column: column - timedelta(days)}))


async def with_payloads(workspace):
    stored = select(sync_parts.c.sync_id).filter_by(tenant_id=workspace.tenant_id)
    return {sync_id for (sync_id,) in await workspace.sql(stored)}


async def count_events(workspace):
    events = select(func.count()).where(feed_events.c.tenant_id == workspace.tenant_id)
    return (await workspace.sql(events))[0][0]


async def test_what_is_old_expires_unless_it_is_still_needed(acme, globex):
    plain = await acme.ingest(graph([*automation(), node("unfit", "permission")], "first"))
    whole = await acme.ingest(graph(automations(4)))
    held = await acme.ingest(graph(automations(1)))
    failed, dead, waiting = [await acme.ingest(graph([], name)) for name in ("a", "b", "c")]
    others = await globex.ingest(graph([]))
    unapplied = {"status": "FAILED", "applied_at": None, "evaluated_at": None}
    await acme.sql(update(syncs).filter_by(id=failed["id"]).values(unapplied))
    job = {"kind": "sync_ingestion", "lock": "spine"}
    later = func.now() + timedelta(days=1)
    await acme.sql(insert(outbox).values(**job, subject=dead["id"], state="dead"))
    await acme.sql(insert(outbox).values(**job, subject=waiting["id"], state="dead", run_at=later))
    await acme.sql(update(syncs).filter_by(id=waiting["id"]).values(finished_at=None))
    await acme.settled()
    everything, state = await with_payloads(acme), await acme.state()
    await age(globex, syncs.c.finished_at, 91)

    await age(acme, syncs.c.finished_at, 89)
    await age(acme, feed_events.c.occurred_at, 29)
    events = await count_events(acme)
    await acme.run_daily_review()
    assert await with_payloads(acme) == everything
    assert await count_events(acme) >= events > 0

    await age(acme, syncs.c.finished_at, 2)
    await age(acme, feed_events.c.occurred_at, 31)
    await acme.run_daily_review()
    assert await with_payloads(acme) == {held["id"], dead["id"], waiting["id"]}
    assert await with_payloads(globex) == {others["id"]}
    assert await count_events(acme) == 0
    assert await acme.state() == state
    checkpoints = f'{{ sync(id: "{plain["id"]}") {{ checkpoints {{ stage }} }} }}'
    assert await acme.query(checkpoints) == {"checkpoints": []}

    for sync, start in ((whole, {"start": "PAYLOAD"}), (failed, {})):
        [error] = (await acme.mutate("replaySync", id=f'"{sync["id"]}"', **start))["userErrors"]
        assert error["code"] == "CONFLICT"
        assert "its payload expired on" in error["message"]
    late = graph([node("payroll", "workload")], "first", "incremental", scannedAt=ago(5))
    assert "older than a scan whose payload" in (await acme.ingest(late, "FAILED"))["lastError"]
    await acme.ingest(graph([], "first", scannedAt=ago(5)), "SUPERSEDED")

    [record] = await acme.all("quarantine", "id")
    await acme.start("replayQuarantinedRecord", record["id"], values='{actions: ["read"]}')
    await acme.start("rollbackSync", plain["id"])
    assert (await acme.entity("payroll-data", "removedAt"))["removedAt"]
