"""What is reported of trouble. Other tenants share the stack, so metrics are lower bounds."""

import asyncio
import json
import subprocess
import sys
from contextlib import nullcontext
from datetime import timedelta

import pytest
from pydantic import SecretStr
from sqlalchemy import func, insert, select, text, update
from structlog.testing import capture_logs

from app.traces import exporting_traces
from domain.errors import Invalid
from domain.pipeline import ingestion, writing
from domain.telemetry.buffer import Buffer
from domain.telemetry.counting import read_metrics
from domain.telemetry.metrics import GRAPHQL_DURATION
from domain.telemetry.tracing import is_exporting
from domain.tenancy.tenants import ensure_tenant
from jobs import dispatcher
from models.agents import sync_expectations
from models.database import NO_TENANT, Database, create_engine
from models.monitoring import connector_freshness
from models.outbox import outbox
from models.roles import Role
from models.syncs import syncs
from tests.harness.commands import environment
from tests.harness.graphs import ago, automation, graph
from tests.harness.jobs import failing
from tests.harness.operator import command_json
from tests.harness.plain_owner import deploy_with_plain_owner
from tests.monitoring.scraping import TOKEN, get, scrape
from tests.pipeline.test_failures import nothing

HEALTH = """{ syncHealth {
  completed completedWithErrors failed unfinished
  objectives { kind good total isMet }
  connectors { nodes { connectorId lastGoodAt isLate } }
} }"""
LOGGING = """
import sys, structlog
from app.cli import processes
with processes.exporting_traces("spine"):
    try:
        try:
            int(sys.argv[1])
        except ValueError as cause:
            raise KeyError(sys.argv[1]) from cause
    except KeyError as fault:
        for level in ("info", "debug"):
            processes.configure_logging("json", level)
            structlog.get_logger("jobs").exception("job failed", error=fault)
print([name for name in sys.modules if name.startswith(("opentelemetry.exporter", "prometheus"))])
"""


@pytest.fixture(scope="module")
async def watched(stack):
    async with stack.variant(metrics_token=SecretStr(TOKEN)) as variant:
        yield variant


async def test_metrics_are_for_the_operator(stack, watched, acme):
    async def status(api, **headers):
        return (await get(api.url, "/metrics", **headers)).status_code

    assert await status(stack) == await status(watched, authorization=f"Bearer {TOKEN}") == 200
    assert await status(stack, **{"x-forwarded-for": "192.0.2.1"}) == 401
    assert await status(watched) == 401
    assert await status(watched, authorization=f"Bearer {acme.token}") == 401
    async with stack.variant(metrics_on_loopback=False) as production:
        assert await status(production) == 401


async def test_a_scrape_waits_for_timings_that_are_being_stored(stack):
    buffer = Buffer(stack.api)
    buffer.add(GRAPHQL_DURATION.of(0.01, "query"))
    periodic = asyncio.create_task(buffer.flush())
    await asyncio.sleep(0)

    await buffer.flush()

    assert periodic.done()


async def test_the_tenant_the_operator_and_prometheus_see_the_same_trouble(
    stack, watched, acme, globex, monkeypatch
):
    before, scanned_at = await scrape(watched.url), ago(1)
    await acme.ingest(graph([], "late", scannedAt=scanned_at))
    slow = await acme.ingest(graph([], "fresh", scannedAt=ago(0.04)))
    old = await acme.ingest(graph([], "old"))
    for sync, age in ((slow, timedelta(minutes=16)), (old, timedelta(hours=25))):
        await acme.sql(update(syncs).filter_by(id=sync["id"]).values(submitted_at=func.now() - age))
    failing(monkeypatch, acme, ingestion, "resolve", times=6)
    await acme.ingest(graph([], "late"), status="FAILED")
    monkeypatch.setattr(writing, "write_paths", nothing)
    await acme.ingest(graph(automation(), "broken"), status="COMPLETED_WITH_ERRORS")
    for name in ("late", "fresh", "broken"):
        await acme.mutate("setSyncExpectation", connectorId=f'"{name}"', intervalMinutes=30)
    await acme.settled()

    health, after = await acme.query(HEALTH), await scrape(watched.url)
    listed = await command_json(stack.deployment, "tenants", "health")

    assert [tuple(one.values()) for one in health.pop("objectives")] == [
        ("SYNC_SUCCESS", 3, 4, False),
        ("SYNC_DURATION", 2, 3, False),
        ("EVIDENCE_DELAY", 3, 3, True),
        ("FRESHNESS", 2, 3, False),
    ]
    broken, fresh, late = (tuple(one.values()) for one in health.pop("connectors")["nodes"])
    assert (broken, late) == (("broken", None, False), ("late", scanned_at, True))
    assert not fresh[-1]
    assert health == {"completed": 3, "completedWithErrors": 1, "failed": 1, "unfinished": 0}
    assert {one["isMet"] for one in (await globex.query(HEALTH))["objectives"]} == {None}
    [row] = (one for one in listed if one["slug"] == acme.slug)
    troubles = ("failed", "completedWithErrors", "deadLetters", "lateConnectors")
    assert [row[name] for name in ("syncs", *troubles)] == [4, 1, 1, 1, 1]
    least = {
        "sync_failed_total": 1,
        "stage_retry_total resolve": 5,
        "invariant_failures_total": 2,
        "dead_letters spine": 1,
    }
    assert [name for name in least if after[name] - before[name] < least[name]] == []
    assert (after["connectors_late"] >= 1, after["sync_age_seconds"] >= 86_400) == (True, True)


async def test_gauges_cover_every_tenant_though_the_api_sees_none_and_the_owner_is_plain(stack):
    deployment = await deploy_with_plain_owner(stack)
    owner = Database(create_engine(deployment.owner_url))
    api = Database(create_engine(deployment.url_for(Role.API)))
    quiet = {"state": "running", "progressed_at": func.now() - timedelta(minutes=11)}
    for slug in ("one", "two"):
        async with owner.transaction(await ensure_tenant(owner, slug)) as tx:
            for job in ({}, quiet, {"run_at": func.now() + timedelta(hours=1)}):
                await tx.execute(insert(outbox).values(kind="daily_review", lock="spine", **job))
            await tx.execute(insert(sync_expectations).values(connector_id="a", interval_minutes=5))
    async with owner.engine.begin() as connection:
        await connection.execute(text("UPDATE tenants SET suspended_at = now() WHERE slug = 'two'"))

    async with api.transaction(NO_TENANT) as tx:
        values = await read_metrics(tx)
        seen = [await tx.all(select(table)) for table in (outbox, connector_freshness)]
    for database in (owner, api):
        await database.engine.dispose()

    assert (values["queue_depth|spine|"], values["connectors_scheduled||"]) == (2, 1)
    assert values["checkpoint_age_seconds|spine|"] >= 660
    assert seen == [[], []]


@pytest.mark.slow
def test_a_fault_is_logged_without_its_text_by_a_worker_that_loads_no_exporter():
    command = [sys.executable, "-c", LOGGING, "Pat Quill"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)

    line, debugging = map(json.loads, result.stderr.splitlines())
    assert "Pat Quill" not in str(line)
    assert debugging["error"] == "KeyError: 'Pat Quill'"
    assert line["exception"].index("ValueError") < line["exception"].index("KeyError")
    assert result.stdout == "[]\n"


async def test_a_dispatchers_outage_is_logged_once_as_an_error_whose_text_can_be_left_out():
    fault, pauses = OSError("redis://:password@host"), iter([asyncio.sleep(0)])

    async def fail():
        raise fault

    with capture_logs() as logged, pytest.raises(RuntimeError):  # when the pauses run out
        await dispatcher._repeat("trial", fail, lambda: next(pauses))

    assert [one["error"] for one in logged if one["event"] == "trial interrupted"] == [fault]


@pytest.mark.parametrize(
    ("name", "value"),
    [("SDK_DISABLED", "TRUE"), ("TRACES_EXPORTER", "none"), ("EXPORTER_OTLP_PROTOCOL", "grpc")],
)
def test_tracing_can_be_turned_off_and_refuses_what_it_cannot_do(stack, monkeypatch, name, value):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", stack.url)
    monkeypatch.setenv(f"OTEL_{name}", value)
    refused = pytest.raises(Invalid, match="http/protobuf") if value == "grpc" else nullcontext()

    with refused, exporting_traces("spine"):
        assert not is_exporting()
