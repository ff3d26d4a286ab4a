"""What a sync did, or would do, in a few lines."""

import json
from collections.abc import Iterable, Iterator
from textwrap import shorten

from rich.table import Table

from app.cli.client import Client, Json
from app.cli.terminal import out, plain

_MOST_NAMED = 6
_LONGEST_EXAMPLE = 60
_OUTCOMES = ("resolved", "empty", "unknown")
_SIGNS = {"CREATED": "+", "RESTORED": "+", "WRITTEN": "+", "UPDATED": "~", "REMOVED": "-"}
_LINES = {
    "Records": {
        "entitiesCreated": "created",
        "entitiesUpdated": "updated",
        "entitiesUnchanged": "unchanged",
        "recordsQuarantined": "quarantined",
        "entitiesRemoved": "removed",
        "rowsSkipped": "skipped because they have changed since",
    },
    "Model": {
        "modelChecksMade": "checked",
        "modelChecksSkipped": "skipped",
        "modelChecksFailed": "unchecked because it failed",
    },
    "Usage": {"executionsReceived": "log entries"},
    "Paths": {
        "authorityPathsCreated": "created",
        "authorityPathsRestored": "restored",
        "authorityPathsUpdated": "updated",
        "authorityPathsRemoved": "removed",
    },
    "Findings": {
        "findingsOpened": "opened",
        "findingsUpdated": "updated",
        "findingsResolved": "resolved",
        "evidencePacksSealed": "evidence packs sealed",
    },
    "Signals": {"signalsOpened": "opened"},
}

Line = tuple[str, str]


def print_summary(client: Client, sync: Json) -> None:
    status = in_words(sync["status"])
    kind = "rollback" if sync["importer"] == "rollback" else f"{sync['mode'].lower()} scan"
    is_plain = status == "completed" and not sync["metrics"]["circuitBreakerTriggered"]
    heading = f"{sync['connectorId']}: {status} ({kind}, {sync['id']})"
    out.print(plain(heading), style="bold green" if is_plain else "bold yellow")
    lines = list(_report(sync))
    if sync["metrics"]["recordsQuarantined"]:
        held = client.run("quarantine_of_sync", id=sync["id"])
        lines += _quarantined(held["nodes"])
        if (more := held["totalCount"] - len(held["nodes"])) > 0:
            lines.append(("", f"and {more:,} more: query `quarantine` for them all"))
        if any(one["file"] for one in held["nodes"]):
            lines.append(("", f"`spine rejected {sync['id']}` lists the rows as CSV"))
    lines += (("Skipped", f"{one['type']} {one['name']}") for one in sync["skippedEntities"])
    if sync["supersededById"]:
        lines.append(("Not applied", f"{sync['supersededById']} is a newer scan of the same scope"))
    if sync["lastError"]:
        stage = f"in {sync['failedStage'].lower()}: " if sync["failedStage"] else ""
        lines.append(("Error", stage + sync["lastError"]))
    print_lines(lines)


def print_dry_run(run: Json) -> None:
    heading = f"{run['connectorId']}: dry run ({run['mode'].lower()} scan). Nothing was written."
    out.print(plain(heading), style="bold")
    if run["supersededById"]:
        print_lines([("Not applied", f"{run['supersededById']} is a newer scan of the same scope")])
        return
    for line in _diff(run["changes"]):
        out.print(plain(line))
    for line in _diff(run["held"]) if run["held"] else ():
        out.print(plain(f"{line} (held)"))
    for table in run["tables"]:
        out.print(plain(f"{table['file']}, as {table['type']}:"), style="bold")
        print_lines(map(_column, table["columns"]))
    print_lines([*_report(run), *_quarantined(run["quarantined"])])


def print_lines(lines: Iterable[Line]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in lines:
        grid.add_row(f"  {label}", plain(text))
    out.print(grid, soft_wrap=False)


def in_words(enum_value: str) -> str:
    return enum_value.lower().replace("_", " ")


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def describe_breaker(breaker: Json) -> str:
    removals, total = breaker["removals"], breaker["total"]
    share = f"{removals / total:.0%}, over {breaker['threshold']:.0%}"
    return f"{breaker['name']}: {removals:,} of {total:,} ({share})"


def _report(sync: Json) -> Iterator[Line]:
    if sync["readings"]:
        read = (
            f"{one['type']} ({one['received']:,}" + (f" in {one['file']})" if one["file"] else ")")
            for one in sync["readings"]
        )
        yield "Read", ", ".join(read)
    metrics = sync["metrics"]
    for label, words in _LINES.items():
        if counts := [f"{metrics[name]:,} {word}" for name, word in words.items() if metrics[name]]:
            yield label, ", ".join(counts)
    if metrics["circuitBreakerTriggered"]:
        yield "Held", "It lost too much to be believed, so nothing is removed. See `spine review`."
        yield from (("", describe_breaker(one)) for one in metrics["breakers"] if one["tripped"])
    for reading in sync["readings"]:
        name = reading["file"] or reading["type"]
        if ignored := reading["ignored"]:
            more = f" and {len(ignored) - _MOST_NAMED} more" if len(ignored) > _MOST_NAMED else ""
            yield "Not kept", f"{name}: {', '.join(ignored[:_MOST_NAMED])}{more}"
        for field, count in reading["unreadable"].items():
            yield "Unreadable", f"{name}: {field} in {count:,} records, flagged and not used"
        for one in reading["references"]:
            if one["resolved"] or one["unknown"]:
                yield "References", f"{name}: {_describe_reference(one)}"
    yield from (("Warning", warning) for warning in sync["warnings"])
    yield from (("Incomplete", error) for error in sync["scanErrors"])


def _describe_reference(reference: Json) -> str:
    counts = (f"{reference[word]:,} {word}" for word in _OUTCOMES if reference[word])
    text = f"{reference['relation']} {', '.join(counts)}"
    if reference["unknown"] and not reference["hasTargets"]:
        return f"{text}, until {reference['target']} records are imported"
    names = (f"{one['name']} ({one['count']:,})" for one in reference["commonestUnknown"])
    return f"{text}: {listed}" if (listed := ", ".join(names)) else text


def _column(column: Json) -> Line:
    text = column["field"] or "not kept"
    for example in column["examples"][:1]:
        cell, value = (shorten(quoted(example[at]), _LONGEST_EXAMPLE) for at in ("cell", "value"))
        if example["error"]:
            text += f"  {cell} is unreadable: {example['error']}"
        else:
            is_changed = example["value"] not in (None, example["cell"])
            text += f"  {cell} -> {value}" if is_changed else f"  {cell}"
    return plain(column["name"][:_LONGEST_EXAMPLE]), text


def _quarantined(records: Iterable[Json]) -> Iterator[Line]:
    for one in records:
        place = f"{one['file']}, line {one['line']}" if one["file"] else one["sourceId"]
        yield "Quarantined", f"{place}: {one['message']}"


def _diff(changes: Json) -> Iterator[str]:
    for one in changes["entities"]:
        yield f"{_SIGNS[one['change']]} {one['type']} {one['name']} ({one['sourceId']})"
        for field in one["fields"] if one["change"] != "CREATED" else ():
            yield f"    {field['field']}: {quoted(field['before'])} -> {quoted(field['after'])}"
    for one in changes["edges"]:
        yield f"{_SIGNS[one['change']]} edge {one['source']} {one['type']} {one['target']}"
    for one in changes["paths"]:
        actions = ", ".join(one["actions"])
        yield f"{_SIGNS[one['change']]} path {one['workload']} to {one['resource']}: {actions}"
