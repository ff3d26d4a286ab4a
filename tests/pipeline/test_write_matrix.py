"""The table in docs/architecture.md is checked against what the jobs really write."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
import structlog
from sqlalchemy import Engine, event

from tests.harness.everything import fill
from tests.harness.graphs import automation, graph
from tests.harness.live import act, connect
from tests.vendors.fake_slack import CHANNEL

DOC = Path(__file__).parents[2] / "docs" / "architecture.md"
EVERY_JOB = {"outbox", "syncs", "sync_stages", "metric_counts"}
WRITE = re.compile(r"^(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)")


def documented():
    section = DOC.read_text(encoding="utf-8").split("## Which job writes")[1].split("##")[0]
    rows = (re.findall(r"`(\w+)`", line) for line in section.splitlines() if line[:3] == "| `")
    return {job: set(tables) for job, *tables in rows}


@pytest.mark.slow
async def test_each_job_writes_only_its_own_tables(acme, vendors):
    written = defaultdict(set)

    def record(connection, cursor, statement, *_):
        job = structlog.contextvars.get_contextvars().get("job")
        if job and (match := WRITE.match(statement)):
            written[job].add(match[1])

    event.listen(Engine, "before_cursor_execute", record)
    await fill(acme)
    [hold] = await acme.holds()
    await acme.decide(hold)
    await acme.start("rollbackSync", hold["sync"]["id"])
    await acme.ingest(graph(automation(sensitivity="restricted"), "other"))
    resource_id = (await acme.entity("payroll-data"))["id"]
    await acme.mutate("assignSensitivity", resourceId=f'"{resource_id}"', sensitivity='"public"')
    await acme.decide((await acme.candidates())[0])
    await acme.start("setSourcePriority", sourceSystems='"crm"')
    await acme.start("assembleChains")
    await acme.start("rebuildRollups")
    org = vendors["salesforce"].new_account()
    key = org.put("Account", Name="Birch")
    await connect(acme, org, types=["account"])
    await connect(acme, vendors["slack"].new_account(), settings={"channel": CHANNEL})
    for entity_id in (None, (await acme.entity(key))["id"]):
        await act(acme, "create_task", entity_id, title="Call")
    await acme.run_daily_review()
    event.remove(Engine, "before_cursor_execute", record)

    allowed = documented()
    assert written.keys() == allowed.keys()
    assert {job: tables - allowed[job] - EVERY_JOB for job, tables in written.items()} == {
        job: set() for job in allowed
    }
    assert "entities" in written["sync_ingestion"] - allowed["evaluate_findings"]
