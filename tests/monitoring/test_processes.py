"""Metrics, traces, logs and readiness of real processes, on servers that nothing else uses."""

import json
import re
from collections import Counter
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
import yaml
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from sqlalchemy import func, select, text

from app.deployment import Deployment
from app.settings import Settings
from domain.telemetry.counting import fold_counts
from models.database import create_engine
from models.monitoring import metric_counts
from models.roles import Role
from tests.faults.installation import installed
from tests.faults.workload import STEPS
from tests.harness.graphs import automation, graph
from tests.harness.stack import serving, until
from tests.harness.workspace import Workspace
from tests.monitoring.scraping import TOKEN, get, samples, scrape

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
STAGES = ("import", "resolve", "reconcile", "project", "evaluate", "publish")
LOGGED = {"timestamp", "level", "tenant_id", "connector_id", "sync_id", "stage", "attempt"}


@pytest.fixture(scope="module")
def receiver():
    """An OTLP endpoint's address, and each span that it is sent with the name of its service."""
    spans = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            for sender in ExportTraceServiceRequest.FromString(body).resource_spans:
                service = attributes(sender.resource)["service.name"]
                spans.extend((service, one) for scope in sender.scope_spans for one in scope.spans)
            self.send_response_only(200)
            self.end_headers()

    # On a thread, since stopping a process blocks the event loop while it sends its last spans.
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


@pytest.fixture(scope="module")
async def worked(tmp_path_factory, receiver):
    """A tenant that has done every kind of work, and how things stood before there was a worker."""
    otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": receiver[0], "OTEL_BSP_SCHEDULE_DELAY": 50}
    async with installed(tmp_path_factory.mktemp("home"), metrics_token=TOKEN, **otel) as spine:
        acme = await Workspace.create(spine, "larkspur")
        first = graph(automation("ledger", sensitivity="restricted"), "first")
        headers = {"traceparent": f"00-{TRACE}-{CALLER}-01"}
        (await acme.http.post("/api/v1/ingest", json=first, headers=headers)).raise_for_status()
        await get(spine.url, "/sse/signals?ticket=hush")
        before = await get(spine.url, "/ready"), await scrape(spine.url)
        with spine.workers:
            spine.start_worker()
            for step in STEPS:
                await step(acme)
                await acme.settled()
            yield acme, before


def attributes(carrier):
    return {one.key: one.value.string_value or one.value.int_value for one in carrier.attributes}


async def test_it_is_not_ready_until_there_is_a_worker_or_after_a_migration_is_missed(worked):
    acme, (unready, idle) = worked

    async def finds(**checks):
        response = await get(acme.stack.url, "/ready")
        return response if checks.items() <= response.json()["checks"].items() else None

    ready = await until(lambda: finds(worker=True))
    await acme.sql(text("UPDATE alembic_version SET version_num = 'x' || version_num"))
    behind = await until(lambda: finds(migrations=False))
    await acme.sql(text("UPDATE alembic_version SET version_num = substr(version_num, 2)"))

    assert [one.status_code for one in (unready, ready, behind)] == [503, 200, 503]
    assert [name for name, holds in unready.json()["checks"].items() if not holds] == ["worker"]
    assert (idle["queue_depth spine"], idle["heartbeat_age_seconds actors"]) == (1, float("inf"))


async def test_counters_agree_with_the_data_in_any_process_and_after_folding(worked):
    acme, _ = worked
    syncs, ours = await acme.all("syncs", "id"), await scrape(acme.stack.url)
    deployment = acme.stack.deployment
    dispatcher = create_engine(deployment.url_for(Role.DISPATCHER))
    async with dispatcher.begin() as connection:
        await fold_counts(connection)
    await dispatcher.dispose()
    token = Settings(metrics_token=TOKEN).metrics_token
    newcomer = Deployment(deployment.settings.model_copy(update={"metrics_token": token}))
    async with serving(newcomer) as url:
        theirs = await scrape(url)

    def counted(values):
        return {name: one for name, one in values.items() if re.search("_(total|count|sum)", name)}

    assert counted(theirs) == pytest.approx(counted(ours))
    assert await until(
        lambda: acme.sql(select(True).select_from(metric_counts).having(func.count() == 1))
    )
    assert ours["sync_started_total"] == ours["sync_completed_total"] == len(syncs) == 7
    assert ours["sync_duration_seconds_bucket 900.0"] == len(syncs)
    assert ours["stage_duration_seconds_count import"] == 6  # a rollback imports nothing
    assert ours["job_duration_seconds_count apply_decision"] == 1
    assert (ours["circuit_breaker_trips_total"], ours["records_quarantined_total"]) == (1, 1)
    paths = ours["authority_paths_created_total"] - ours["authority_paths_removed_total"]
    findings = ours["findings_opened_total"] - ours["findings_resolved_total"]
    assert paths == await acme.count("authorityPaths") < ours["authority_paths_created_total"]
    assert (
        findings == await acme.count("findings", "{status: ACTIVE}") < ours["findings_opened_total"]
    )
    assert ours["graphql_duration_seconds_count mutation"] == 2
    assert "larkspur" not in str(ours)


async def test_all_that_alerts_dashboards_and_the_docs_use_is_in_a_scrape(worked):
    scraped = await samples(worked[0].stack.url)
    labels = {one.name: set(one.labels) for one in scraped}
    groups = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    rules = [rule for group in groups for rule in group["rules"]]
    labels |= {rule["record"]: {"of"} for rule in rules if "record" in rule}
    uses = [(rule["expr"], str(rule.get("annotations"))) for rule in rules]
    for file in (ROOT / "deploy/grafana/dashboards").iterdir():
        targets = (
            one for panel in json.loads(file.read_text())["panels"] for one in panel["targets"]
        )
        uses += ((one["expr"], one.get("legendFormat", "")) for one in targets)

    for expression, wording in uses:
        names = re.findall(r"\bspine[_:][\w:]+", expression)
        wanted = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", expression))))
        wanted.update(re.findall(r"{{ ?(?:\$labels\.)?(\w+)", wording))
        assert names, expression
        assert all(name in labels and wanted <= labels[name] for name in names), expression
        for name, label, pattern in re.findall(r'(\w+){(\w+)=~?"(.*?)"}', expression):
            values = (one.labels[label] for one in scraped if one.name == name)
            assert any(re.fullmatch(pattern, value) for value in values), expression
    page = (ROOT / "docs/monitoring.md").read_text()
    families = {re.sub("^spine_|_(bucket|count|sum)$", "", one.name) for one in scraped}
    assert [name for name in families if not re.search(f"`{name}[`{{]", page)] == []
    for rule in (one for one in rules if "alert" in one):
        path, anchor = rule["annotations"]["runbook"].split("#")
        assert f"## {anchor.replace('-', ' ')}\n" in (ROOT / path).read_text().lower()
        assert f"[`{rule['alert']}`]({path.removeprefix('docs/')}#{anchor})" in page


async def test_one_trace_runs_from_the_request_to_the_pack(worked, receiver):
    acme, spans = worked[0], receiver[1]

    def trace(trace_id):
        return {span.name: (by, span) for by, span in spans if span.trace_id.hex() == trace_id}

    def decisions():
        return [span for _, span in spans if span.name == "job.apply_decision"]

    await until(lambda: {"job.build_evidence_pack", "POST /api/v1/ingest"} <= trace(TRACE).keys())
    found, [decision] = trace(TRACE), await until(decisions)
    await until(
        lambda: (
            {"POST /graphql", "job.build_evidence_pack"} <= trace(decision.trace_id.hex()).keys()
        )
    )
    [sync] = await acme.all(
        "syncs",
        "id traceId finishedAt metrics { evidencePacksSealed }",
        'filter: {connectorId: "first"}',
    )

    names = {span.span_id.hex(): name for name, (_, span) in found.items()} | {CALLER: "caller"}
    request, run = "POST /api/v1/ingest", found["sync.run"][1]
    jobs = ("job.sync_ingestion", "job.evaluate_findings", "job.build_evidence_pack")
    assert {name: names[span.parent_span_id.hex()] for name, (_, span) in found.items()} == {
        request: "caller",
        **dict.fromkeys(("sync.run", *jobs), request),
        **{f"sync.{stage}": "sync.run" for stage in STAGES},
    }
    assert Counter(by for by, _ in found.values()) == {"spine-api": 1, "spine-worker": 10}
    assert (sync["traceId"], sync["id"]) == (TRACE, attributes(run)["spine.sync_id"])
    assert sync["metrics"]["evidencePacksSealed"] > 0
    ended_at = datetime.fromisoformat(sync["finishedAt"]).timestamp()
    assert run.end_time_unix_nano / 1e9 == pytest.approx(ended_at, abs=0.001)
    assert "GET /sse/signals" in {span.name for _, span in spans}
    assert not re.search("hush|ledger|Alder", str(spans))


async def test_a_pipeline_line_says_whose_work_it_is_and_quotes_nothing(worked):
    log = (worked[0].stack.deployment.settings.home / "worker.log").read_text()
    lines = [one for one in map(json.loads, log.splitlines()) if one["event"] == "sync finished"]

    assert len(lines) == 7
    assert all(line[name] for line in lines for name in (*LOGGED, "worker_id", "trace_id"))
    assert [line["connector_id"] for line in lines if line["trace_id"] == TRACE] == ["first"]
    assert not re.search("ledger|job0|Alder|postgresql:", log)
