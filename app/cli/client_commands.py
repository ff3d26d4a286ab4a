"""The commands that use a running Spine, through its public API."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, LocalTenant, Output, connected
from app.cli.terminal import CommandError
from domain.severity import Severity

commands = typer.Typer()


class Mode(StrEnum):
    FULL = "full"
    INCREMENTAL = "incremental"


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    SARIF = "sarif"


class Level(StrEnum):
    INFO = "info"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


@commands.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.", readable=False)],
    source: Annotated[
        str | None, typer.Option(help="The system that they came from, if not the one recognised.")
    ] = None,
    type: Annotated[str | None, typer.Option(help="The entity type of a table's rows.")] = None,
    mode: Annotated[
        Mode | None,
        typer.Option(case_sensitive=False, help="`full` means that what is absent is gone."),
    ] = None,
    scanned_at: Annotated[
        str | None, typer.Option(help="When they were exported, in ISO 8601, if not now.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The one sheet of a workbook to read.")] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", help="`HEADER=FIELD`, or `HEADER=` to ignore it. Repeatable."),
    ] = None,
    date_order: Annotated[
        list[str] | None, typer.Option(help="`dmy` or `mdy`; for one column, `HEADER=dmy`.")
    ] = None,
    decimal_mark: Annotated[
        list[str] | None, typer.Option(help="`.` or `,`; for one column, `HEADER=,`.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show all that would change, and write nothing.")
    ] = False,
    json: AsJson = False,
    tenant: LocalTenant = None,
) -> None:
    """Import exports, one sync for each source, and wait until they are published."""
    from app.cli.importing import column_choices, import_paths

    choices = {
        "source": source,
        "type": type,
        "mode": mode,
        "scannedAt": scanned_at,
        "sheet": sheet,
        **column_choices(mapping or (), date_order or (), decimal_mark or ()),
    }
    with connected(tenant) as client:
        if not import_paths(client, paths, choices, as_json=json, dry_run=dry_run):
            raise typer.Exit(1)


@commands.command()
def rejected(
    sync: Annotated[str, typer.Argument(help="The sync's id, as `spine import` printed it.")],
    file: Annotated[str | None, typer.Option(help="Only the rows of this file.")] = None,
    output: Output = None,
    tenant: LocalTenant = None,
) -> None:
    """Print a sync's rejected rows as CSV, each with the reason."""
    from app.cli.importing import save_rejected

    with connected(tenant) as client:
        save_rejected(client, sync, file, output)


@commands.command()
def mappings(
    forget: Annotated[str | None, typer.Option(help="The id of one to forget.")] = None,
    tenant: LocalTenant = None,
) -> None:
    """List the choices that Spine remembers for record files, or forget one."""
    from app.cli.mappings import forget_mapping, list_mappings

    with connected(tenant) as client:
        if forget:
            forget_mapping(client, forget)
        else:
            list_mappings(client)


@commands.command()
def query(
    document: Annotated[str, typer.Argument(help="An operation, a file with one, or `-`.")],
    variables: Annotated[str, typer.Option(help="A JSON object.")] = "{}",
    tenant: LocalTenant = None,
) -> None:
    """Run a GraphQL operation and print its result. A subscription prints a line an event."""
    from app.cli.querying import run_operation

    with connected(tenant) as client:
        if not run_operation(client, document, variables):
            raise typer.Exit(1)


@commands.command()
def review(
    item: Annotated[str | None, typer.Argument(help="An item's id. Without it, list all.")] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Do it, and wait.")] = False,
    deny: Annotated[bool, typer.Option("--deny", help="Do not do it.")] = False,
    request_changes: Annotated[bool, typer.Option("--request-changes", help="Not as is.")] = False,
    revision: Annotated[
        int | None, typer.Option(help="The revision that you saw. Without it, you are asked.")
    ] = None,
    comment: Annotated[str | None, typer.Option(help="Why, for the audit log.")] = None,
    tenant: LocalTenant = None,
) -> None:
    """List, show and decide the items that wait for a person."""
    from app.cli import reviewing

    flags = {"APPROVE": approve, "DENY": deny, "REQUEST_CHANGES": request_changes}
    decisions = [decision for decision, is_given in flags.items() if is_given]
    if len(decisions) > bool(item):
        raise CommandError("Name one item and one decision.")
    with connected(tenant) as client:
        if item and decisions:
            reviewing.decide_item(client, item, decisions[0], revision, comment)
        elif item:
            reviewing.show_item(client, item)
        else:
            reviewing.list_queue(client)


@commands.command()
def rollback(
    sync: Annotated[str, typer.Argument(help="The sync's id, as `spine import` printed it.")],
    json: AsJson = False,
    tenant: LocalTenant = None,
) -> None:
    """Undo a sync. What has changed since is left alone, and listed."""
    from app.cli.importing import report_sync

    with connected(tenant) as client:
        if not report_sync(client, client.mutate("rollback", id=sync)["sync"]["id"], json):
            raise typer.Exit(1)


@commands.command()
def findings(
    group: Annotated[str | None, typer.Option(help="List this group's findings.")] = None,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="CSV and SARIF list findings.")
    ] = Format.TABLE,
    output: Output = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also what the platform itself manages.")
    ] = False,
    paths: Annotated[
        bool, typer.Option("--paths", help="Also each path's own copy of a finding.")
    ] = False,
    fail_on: Annotated[
        Level | None, typer.Option(case_sensitive=False, help="Exit with 1 at this or worse.")
    ] = None,
    tenant: LocalTenant = None,
) -> None:
    """Print active findings, grouped by root cause and ranked."""
    from app.cli.findings import report_findings

    with connected(tenant) as client:
        worst = report_findings(client, form, output, group, everything=everything, paths=paths)
    if fail_on and worst is not None and worst >= Severity[fail_on.name]:
        raise CommandError(f"There are {worst.name.lower()} findings.")
