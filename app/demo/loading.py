"""Loads the demo as a user would: export files, through the public import route."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from app.cli.client import Client
from app.cli.importing import follow_sync
from app.cli.terminal import CommandError
from app.demo.cluster import cluster_export
from app.demo.context import goals_export, keep_memories_and_documents, notes_export
from app.demo.crm import billing_export, crm_export, health_update
from app.demo.customer_data import TAG, data_map, support_graph
from app.demo.payroll import payroll_graph

COMPANY = "Larkspur Software (a fictional company)"


def load_demo(client: Client, say: Callable[[str], None]) -> None:
    now = datetime.now(UTC)
    imports = [
        ("demo-crm", crm_export(now.date())),
        ("demo-crm", health_update()),
        ("demo-billing", billing_export(now.date())),
        ("demo-cluster", cluster_export()),
        ("demo-automations", payroll_graph(now)),
        ("demo-support", support_graph(now)),
        ("demo-cluster", cluster_export(is_broken=True)),
        ("demo-crm", goals_export(now.date())),
    ]
    steps: list[Callable[[Client], None]] = [
        *(partial(_import, source=source, files=files) for source, files in imports),
        partial(_import, source="demo-crm", files=notes_export(now.date()), type="note"),
        _tag,
        _link,
    ]
    # A start that was cut short goes on from where it stopped.
    remaining = steps[client.run("completed_syncs")["totalCount"] :]
    if remaining:
        say("Importing the demo's files.")
    for step in remaining:
        step(client)
    if remaining:
        keep_memories_and_documents(client)


def _tag(client: Client) -> None:
    follow_sync(client, client.mutate("add_tag_rule", tag=TAG)["sync"]["id"])


def _link(client: Client) -> None:
    report = client.send_links(Path("data-map.csv"), data_map().encode(), {})
    follow_sync(client, report["sync"]["id"])


def _import(client: Client, source: str, files: Mapping[str, str], **choices: str) -> None:
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        receipt = client.upload(
            [Path(folder, name) for name in files], {"source": source, **choices}
        )
    problems = [refusal["message"] for refusal in receipt["refused"]]
    problems += (follow_sync(client, sync["id"])["lastError"] for sync in receipt["syncs"])
    if any(problems):
        raise CommandError(f"The demo did not load: {'; '.join(filter(None, problems))}")
