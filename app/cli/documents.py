"""`spine documents`: adding files to search."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import LocalTenant, connected
from app.cli.terminal import complain, err, out, plain

if TYPE_CHECKING:
    from app.cli.client import Client, Json

commands = typer.Typer(help="Documents, to search and to link to entities.", no_args_is_help=True)


@commands.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.", readable=False)],
    entity: Annotated[
        list[str] | None, typer.Option(help="The id of an entity to link them to. Repeatable.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="For one file, in place of its name.")] = None,
    personal: Annotated[bool, typer.Option("--personal", help="Only you see them.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each document as a line.")] = False,
    tenant: LocalTenant = None,
) -> None:
    """Add text, Markdown, HTML, PDF and docx files, and wait until they have been read."""
    from app.cli.importing import files_in

    problems: list[str] = []
    files = list(dict.fromkeys(file for path in paths for file in files_in(path, problems)))
    if title and len(files) > 1:
        raise typer.BadParameter("it is for one file", param_hint="--title")
    form = {"title": title, "entityIds": " ".join(entity or ()), "shared": str(not personal)}
    with connected(tenant) as client:
        with err.status("Uploading"):
            replies = [client.upload([file], form, route="documents") for file in files]
        problems += (one["message"] for reply in replies for one in reply["refused"])
        for receipt in (one for reply in replies for one in reply["documents"]):
            document = _once_read(client, receipt["id"])
            if document["error"]:
                problems.append(f"{receipt['file']}: {document['error']}")
            if as_json:
                out.out(json.dumps(receipt | document))
            elif not document["error"]:
                out.print(plain(_summary(receipt | document)))
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)


def _once_read(client: "Client", document_id: str) -> "Json":
    def is_read(document: "Json | None") -> bool:
        return document is None or document["status"] != "PENDING"

    with err.status("Reading"):
        document = client.wait_until(is_read, "document", id=document_id)
    return dict(document or {"error": "it has been deleted"})


def _summary(document: "Json") -> str:
    count = document["passages"]["totalCount"]
    outcome = f"{count:,} passage{'s' * (count != 1)}" if document["isNew"] else "already there"
    return f"{document['id']}  {document['title']}: {outcome}"
