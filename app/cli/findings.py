"""`spine findings`: the ranked groups for a person, and every finding for a tool."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from rich.console import Console
from rich.table import Table

from app.cli.client import Client, Json
from app.cli.terminal import CommandError, out, plain, say, write_result
from domain.severity import Severity
from domain.spreadsheet import csv_text

_STYLES = {"CRITICAL": "bold red", "HIGH": "red", "MEDIUM": "yellow"}
_SARIF_LEVELS = {"CRITICAL": "error", "HIGH": "error", "MEDIUM": "warning"}
_SARIF_SCORES = {"CRITICAL": "9.5", "HIGH": "8.0", "MEDIUM": "5.5", "LOW": "2.0", "INFO": "0.0"}
_COLUMNS = (
    *("id", "type", "severity", "triage", "opened_at", "source_system"),
    *("entity", "resource", "group", "explanation", "advice"),
)


def report_findings(
    client: Client,
    form: str,
    output: Path | None,
    group_id: str | None,
    *,
    everything: bool,
    paths: bool,
) -> Severity | None:
    """Returns the worst severity among what it reported."""
    if form == "table" and group_id is None:
        rows = list(client.pages("finding_groups", everything=everything))
        _show(_groups_table(rows), output)
        if (levels := [Severity[row["severity"]] for row in rows]) != sorted(levels, reverse=True):
            say("Reach across a whole cluster or account ranks a level above its severity.")
        _note_what_is_unknown(client)
    else:
        rows = _findings(client, group_id, everything, paths)
        if form == "table":
            _show(_findings_table(rows), output)
        else:
            write_result(
                _csv(rows) if form == "csv" else _sarif(rows, client.run("finding_rules")), output
            )
    return max((Severity[row["severity"]] for row in rows), default=None)


def _findings(client: Client, group_id: str | None, everything: bool, paths: bool) -> list[Json]:
    if group_id and client.run("kind_of", id=group_id) != {"__typename": "FindingGroup"}:
        raise CommandError(f"There is no group {group_id}. `spine findings` lists them.")
    wanted: Json = {"status": "ACTIVE", "groupId": group_id, "triage": ["OPEN", "ACKNOWLEDGED"]}
    wanted["withoutRepeats"] = not paths
    if not (everything or group_id):
        wanted["platformManaged"] = False
    return list(client.pages("findings", filter=wanted))


def _groups_table(groups: Sequence[Json]) -> Table:
    table = _table("Severity", "Root cause", "Entities", "Group")
    for one in groups:
        cells = (one["severity"], plain(one["title"]), f"{one['entityCount']:,}", one["id"])
        table.add_row(*cells, style=_STYLES.get(one["severity"]))
    return table


def _findings_table(findings: Sequence[Json]) -> Table:
    table = _table("Severity", "What was found, and what to do", "Finding")
    for one in findings:
        table.add_row(
            one["severity"], plain("\n".join((one["explanation"], *one["advice"], ""))), one["id"]
        )
    return table


def _table(*headers: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for position, header in enumerate(headers):
        table.add_column(header, no_wrap=position != 1, overflow="fold")
    return table


def _show(table: Table, output: Path | None) -> None:
    if output:
        text = io.StringIO()
        Console(file=text, width=160, markup=False, emoji=False).print(table)
        write_result(text.getvalue(), output)
    elif table.row_count:
        out.print(table, soft_wrap=False)
    else:
        say("No active findings.")


def _note_what_is_unknown(client: Client) -> None:
    for rule in client.run("finding_rules"):
        if count := rule["notEvaluableCount"]:
            say(
                f"{rule['type']} is not evaluable for {count:,} entities: no usage logs cover them."
            )
    say("`spine findings --group ID` opens a group, and `spine evidence show ID` a finding's pack.")


def _cells(finding: Json) -> tuple[str, ...]:
    entity, path = finding["entity"], finding["path"]
    return (
        *(finding[name] for name in ("id", "type", "severity", "triage", "openedAt")),
        entity["sourceSystem"],
        entity["sourceId"],
        path["resource"]["name"] if path else "",
        finding["group"]["title"],
        finding["explanation"],
        " ".join(finding["advice"]),
    )


def _csv(findings: Sequence[Json]) -> str:
    return csv_text([_COLUMNS, *map(_cells, findings)])


def _sarif(findings: Sequence[Json], rules: Sequence[Json]) -> str:
    described = [
        {"id": rule["type"], "shortDescription": {"text": rule["description"]}} for rule in rules
    ]
    run = {
        "tool": {"driver": {"name": "Spine", "rules": described}},
        "results": list(_results(findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(findings: Sequence[Json]) -> Iterator[Json]:
    for one in findings:
        name = f"{one['entity']['sourceSystem']}/{one['entity']['sourceId']}"
        text = " ".join((one["explanation"], *one["advice"]))
        for special in "\\[]":  # or a name could become a link
            text = text.replace(special, f"\\{special}")
        yield {
            "ruleId": one["type"],
            "level": _SARIF_LEVELS.get(one["severity"], "note"),
            "message": {"text": text.replace("{", "{{").replace("}", "}}")},
            "locations": [
                {
                    "physicalLocation": {"artifactLocation": {"uri": quote(name.lstrip("/"))}},
                    "logicalLocations": [{"fullyQualifiedName": name}],
                }
            ],
            "partialFingerprints": {"spineFindingId/v1": one["id"]},
            "properties": {
                "severity": one["severity"],
                "security-severity": _SARIF_SCORES[one["severity"]],
            },
        }
