"""`spine export`."""

import json
from typing import Annotated

import typer

from app.cli.options import LocalTenant, Output, connected
from app.cli.terminal import CommandError, write_result

commands = typer.Typer()


@commands.command()
def export(
    type: Annotated[str | None, typer.Argument(help="An entity type. Without it, all.")] = None,
    filter: Annotated[str, typer.Option(help="An `EntityFilter`, as JSON.")] = "{}",
    order_by: Annotated[str | None, typer.Option(help="A field, if not the name.")] = None,
    descending: Annotated[bool, typer.Option("--descending", help="The greatest first.")] = False,
    fields: Annotated[str | None, typer.Option(help="The columns, such as `name,arr`.")] = None,
    output: Output = None,
    tenant: LocalTenant = None,
) -> None:
    """Print a list of entities as CSV."""
    try:
        wanted = {**json.loads(filter), **({"types": [type]} if type else {})}
    except (ValueError, TypeError):
        raise CommandError("--filter must be a JSON object.") from None
    order = (
        {"field": order_by or "name", "descending": descending} if order_by or descending else None
    )
    columns, after, parts = fields.replace(",", " ").split() if fields else None, None, []
    with connected(tenant) as client:
        while True:
            part = client.run(
                "entities_csv", filter=wanted, order=order, fields=columns, after=after
            )
            parts.append(part["csv"])
            columns, after = part["fields"], part["nextCursor"]
            if after is None:
                break
    write_result("".join(parts), output)
