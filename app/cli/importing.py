"""`spine import`: uploads files, and follows their syncs."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from app.cli.client import Client, Json
from app.cli.summary import print_dry_run, print_summary
from app.cli.terminal import CommandError, complain, err, out, plain, write_result

_STAGES = 6
_MOST_SUGGESTED = 3
_FLAGS = {"type": "--type", "dateOrders": "--date-order", "decimalMarks": "--decimal-mark"}
_GOOD_ENDINGS = ("COMPLETED", "SUPERSEDED")


def import_paths(
    client: Client,
    paths: Sequence[Path],
    choices: Mapping[str, str | None],
    *,
    as_json: bool,
    dry_run: bool,
) -> bool:
    """Whether every file was taken and every sync ended well."""
    problems: list[str] = []
    files = list(dict.fromkeys(file for path in paths for file in files_in(path, problems)))
    if problems:  # what is absent may be in a file that could not be sent
        choices = {**choices, "mode": "incremental"}
    receipt: Json = {"syncs": [], "refused": []}
    if files:
        with err.status("Uploading and checking"):
            receipt = client.upload(files, choices, dry_run=dry_run)
    problems += (line for refusal in receipt["refused"] for line in _explained(refusal))
    for problem in problems:
        complain(problem)

    for run in receipt.get("dryRuns", ()):
        if as_json:
            out.out(json.dumps(run))
        else:
            print_dry_run(run)
    endings = [report_sync(client, accepted["id"], as_json) for accepted in receipt["syncs"]]
    return all(endings) and not problems


def _explained(refusal: Json) -> list[str]:
    """Each question comes with the flag that answers it."""
    asked = (f"{one['message']}. Say which with {_flags(one)}" for one in refusal["questions"])
    lines = list(dict.fromkeys(asked)) or [refusal["message"]]
    if refusal["isDocument"]:
        lines.append(f"{refusal['file']}: if it is a document, use `spine documents add`")
    return lines


def _flags(question: Json) -> str:
    if question["setting"] == "mapping":
        return '--map "HEADER=FIELD"'
    flag = _FLAGS[question["setting"]]
    return " or ".join(f"{flag} {choice}" for choice in question["choices"][:_MOST_SUGGESTED])


def column_choices(
    mapping: Sequence[str], date_orders: Sequence[str], decimal_marks: Sequence[str]
) -> dict[str, str]:
    """The form's fields, from flags that each read `HEADER=VALUE`, or `VALUE` for any column."""
    form: dict[str, str] = {}
    for name, flags in (("dateOrder", date_orders), ("decimalMark", decimal_marks)):
        by_header = {header: value.lower() for header, value in map(_split, flags)}
        form |= {name: by_header.pop("", ""), f"{name}s": json.dumps(by_header)}
    fields = {header: field or None for header, field in map(_split, mapping)}
    if "" in fields:
        raise CommandError("--map takes HEADER=FIELD, or HEADER= to ignore a column.")
    return form | {"mapping": json.dumps(fields)}


def _split(flag: str) -> tuple[str, str]:
    header, _, value = flag.rpartition("=")
    return header.strip(), value.strip()


def save_rejected(client: Client, sync_id: str, file: str | None, output: Path | None) -> None:
    path = f"api/v1/syncs/{quote(sync_id, safe='')}/rejected.csv"
    write_result(client.download(path, **({"file": file} if file else {})), output)


def report_sync(client: Client, sync_id: str, as_json: bool) -> bool:
    """Follow a sync to its end and print it. Returns whether it ended well."""
    sync = follow_sync(client, sync_id)
    if as_json:
        out.out(json.dumps(sync))
    else:
        print_summary(client, sync)
    return sync["status"] in _GOOD_ENDINGS


def follow_sync(client: Client, sync_id: str) -> Json:
    """Show a sync's progress, and return it once it has ended."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task("", total=_STAGES)
        for sync in client.stream("sync_progress", id=sync_id):
            begun = sync["checkpoints"]
            stage = sync["lastError"] or (begun[-1]["stage"].lower() if begun else "waiting")
            done = sum(checkpoint["finishedAt"] is not None for checkpoint in begun)
            description = plain(f"{sync['connectorId']}: {stage}")
            progress.update(task, completed=done, description=description)
    return sync


def files_in(path: Path, problems: list[str]) -> Iterator[Path]:
    if os.access(path, os.R_OK) and path.is_dir():
        inside = sorted(one for one in path.iterdir() if not one.name.startswith("."))
        if not inside:
            problems.append(f"{path}: the folder is empty")
        for one in inside:
            if not (one.is_symlink() and one.is_dir()):  # which could lead round in a circle
                yield from files_in(one, problems)
    elif os.access(path, os.R_OK):
        yield path
    else:
        problems.append(
            f"{path}: {'it cannot be read' if os.path.lexists(path) else 'no such file'}"
        )
