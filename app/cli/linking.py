"""`spine link`: imports a list of which resource holds which customer's data."""

import json
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import LocalTenant, connected
from app.cli.terminal import CommandError, complain, out, plain, read_file, say

commands = typer.Typer()

_MOST_SHOWN = 50


@commands.command()
def link(
    file: Annotated[
        Path, typer.Argument(help="A table with the columns Resource and Customer.", readable=False)
    ],
    source: Annotated[
        str | None, typer.Option(help="The list that it replaces, if not the file's name.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The one sheet of a workbook to read.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole report.")] = False,
    tenant: LocalTenant = None,
) -> None:
    """Link resources to the customers whose data they hold. Exits with 1 if a row is not linked."""
    from app.cli.importing import follow_sync

    content = read_file(file)
    with connected(tenant) as client:
        report = client.send_links(file, content, {"source": source, "sheet": sheet})
        sync = follow_sync(client, report["sync"]["id"])
    if as_json:
        out.out(json.dumps(report))
    else:
        counts = "{linked:,} of {rows:,} rows linked, {removed:,} earlier ones removed"
        out.print(plain(f"{report['source']}: {counts.format(**report)}"))
        for warning in report["warnings"]:
            say(warning)
        for problem in report["problems"][:_MOST_SHOWN]:
            complain(f"Line {problem['line']}: {problem['message']}")
        if len(report["problems"]) > _MOST_SHOWN:
            say(f"--json lists all {len(report['problems']):,} problems.")
    if sync["status"] != "COMPLETED":
        raise CommandError(f"The list is stored, but was not evaluated: {sync['lastError']}")
    if report["problems"]:
        raise typer.Exit(1)
