"""What the client commands share."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.settings import Settings

if TYPE_CHECKING:
    from app.cli.client import Client

AsJson = Annotated[bool, typer.Option("--json", help="Print each sync as a line.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="A file to write.")]
LocalTenant = Annotated[
    str | None,
    typer.Option("--tenant", help="On the local server: `local` (the default) or `demo`."),
]


def connected(local_tenant: str | None) -> "AbstractContextManager[Client]":
    from app.cli.client import connect

    return connect(Settings(), local_tenant)
