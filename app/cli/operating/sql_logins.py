"""`spine sql-logins`."""

from typing import Annotated

import typer

from app.cli.terminal import out, say
from app.settings import Settings

_SERVER_OPTIONS = ("host", "port", "sslmode")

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
    from app.cli.operator import as_owner, ready_deployment
    from domain.operations.access import give_sql_login

    with ready_deployment(Settings()) as deployment:
        login, password = as_owner(deployment, lambda owner: give_sql_login(owner, tenant, label))
    url = deployment.owner_url
    # Other options of the owner's URL may hold its own credentials.
    options = {name: value for name, value in url.query.items() if name in _SERVER_OPTIONS}
    url = url.set("postgresql", login, password, database=url.database or url.username)
    out.print(url.set(query=options).render_as_string(hide_password=False))


@commands.command("list")
def list_(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's.")] = None,
) -> None:
    """Print each login with its tenant, the day that it was made, and its label."""
    from app.cli.operator import operate
    from domain.operations.access import sql_logins_of

    for one in operate(lambda owner: sql_logins_of(owner, tenant)):
        out.print(f"{one.login}  {one.tenant}  {one.created_at:%Y-%m-%d}  {one.label}".rstrip())


@commands.command()
def revoke(login: Annotated[str, typer.Argument(help="Its name, as `list` prints it.")]) -> None:
    """Remove a login, and end its sessions."""
    from app.cli.operator import operate
    from domain.operations.access import withdraw_sql_login

    operate(lambda owner: withdraw_sql_login(owner, login))
    say(f"{login} is revoked.")
