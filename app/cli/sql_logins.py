"""`spine sql-logins`. Each command imports its own code, so that client commands start quickly."""

from typing import Annotated

import typer

from app.settings import Settings

commands = typer.Typer(
    help="Read-only PostgreSQL logins to one tenant's SQL views, for BI tools.",
    no_args_is_help=True,
)


@commands.command()
def create(
    tenant: Annotated[str, typer.Option(help="The slug or id of the tenant that it may read.")],
    label: Annotated[str, typer.Option(help="What it is for, to tell it from others.")] = "",
) -> None:
    """Make a login, and print its connection URL. The password is not shown again."""
    from app.cli.operator import print_sql_login

    print_sql_login(Settings(), tenant, label)


@commands.command("list")
def list_(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's.")] = None,
) -> None:
    """Print each login with its tenant, the day that it was made, and its label."""
    from app.cli.operator import print_sql_logins

    print_sql_logins(tenant)


@commands.command()
def revoke(login: Annotated[str, typer.Argument(help="Its name, as `list` prints it.")]) -> None:
    """Remove a login, and end its sessions."""
    from app.cli.operator import revoke_sql_login

    revoke_sql_login(login)
