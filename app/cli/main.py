"""The `spine` command. Each one imports its own code, so that client commands start quickly."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from app.cli import client_commands, documents, evidence, exporting, linking
from app.cli.operating import plans, sql_logins, support, tenants
from app.cli.operating.output import AsJson
from app.cli.terminal import CommandError, complain, say
from app.local.errors import LocalServerError
from app.settings import Settings, describe_problems
from domain.errors import SpineError
from domain.tenancy.roles import MemberRole

cli = typer.Typer(
    help="One versioned record of an organisation's customers and access, served over GraphQL.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

cli.add_typer(client_commands.commands)
cli.add_typer(exporting.commands)
cli.add_typer(linking.commands)
cli.add_typer(documents.commands, name="documents")
cli.add_typer(evidence.commands, name="evidence")

SERVER = "Running Spine"

cli.add_typer(tenants.commands, name="tenants", rich_help_panel=SERVER)
cli.add_typer(plans.commands, name="plans", rich_help_panel=SERVER)
cli.add_typer(support.commands, name="support", rich_help_panel=SERVER)
cli.add_typer(sql_logins.commands, name="sql-logins", rich_help_panel=SERVER)

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"spine {version('spine-workspace')}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@cli.command(rich_help_panel=SERVER)
def serve(
    demo: Annotated[bool, typer.Option("--demo", help="Load a small fictional company.")] = False,
    port: Port = 8000,
) -> None:
    """Run everything on 127.0.0.1: database, queue, worker and API."""
    from app.cli.serving import serve

    serve(Settings(), port, demo)


@cli.command(rich_help_panel=SERVER)
def api(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Run one API process."""
    from app.cli.processes import run_api

    run_api(Settings(), host, port)


@cli.command(rich_help_panel=SERVER)
def worker(
    relay: Annotated[bool, typer.Option(help="Run the relay, sweeper and scheduler.")] = True,
    actors: Annotated[bool, typer.Option(help="Run jobs.")] = True,
) -> None:
    """Run one worker process."""
    from app.cli.processes import run_worker

    run_worker(Settings(), relay=relay, actors=actors)


@cli.command(rich_help_panel=SERVER)
def migrate() -> None:
    """Create or upgrade the tables and the database roles."""
    from app.cli.operator import run_migrations

    run_migrations(Settings())


@cli.command(rich_help_panel=SERVER)
def doctor(as_json: AsJson = False) -> None:
    """Check the installation, and say what to do about each problem. It changes nothing."""
    from app.cli.doctor import print_examination

    print_examination(as_json)


@cli.command(rich_help_panel=SERVER)
def backup(folder: Annotated[Path, typer.Argument(help="A new folder to write.")]) -> None:
    """Save all the data as of one moment, and the home's secrets. Spine can keep running."""
    from app.cli.backups import back_up

    back_up(Settings(), folder)


@cli.command(rich_help_panel=SERVER)
def restore(folder: Annotated[Path, typer.Argument(help="What `spine backup` wrote.")]) -> None:
    """Load a backup into a new home or an empty database."""
    from app.cli.backups import restore

    restore(Settings(), folder)


@cli.command(rich_help_panel=SERVER)
def reseal() -> None:
    """Encrypt the stored tokens anew with SPINE_ENCRYPTION_SECRET, after changing it."""
    from app.cli.operator import operate
    from app.gateway import vault_of
    from domain.operations.resealing import reseal_secrets

    vault = vault_of(Settings())
    say(f"Resealed {operate(lambda owner: reseal_secrets(owner, vault)):,} secrets.")


@cli.command(rich_help_panel=SERVER)
def token(
    tenant: Annotated[str, typer.Option(help="Its slug. A new one is created.")],
    user: Annotated[str, typer.Option(help="A new one becomes a member.")] = "operator",
    role: Annotated[
        MemberRole | None,
        typer.Option(case_sensitive=False, help="Sets the member's role. A new one's is owner."),
    ] = None,
    hide: Annotated[
        str | None,
        typer.Option(help="Sets what the member may not see, such as `ticket,account.arr`."),
    ] = None,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long the token lasts.")] = 30,
    link: Annotated[
        bool, typer.Option("--link", help="Print an address that opens the console with it.")
    ] = False,
) -> None:
    """Print a bearer token."""
    from app.cli.operating.members import print_token

    hidden = None if hide is None else hide.replace(",", " ").split()
    print_token(Settings(), tenant, user, role, hidden, days, link=link)


@cli.command(rich_help_panel=SERVER)
def add_member(
    subject: Annotated[str, typer.Argument(help="The `sub` of their tokens.")],
    tenant: Annotated[str, typer.Option(help="Its slug. A new one is created.")],
    role: Annotated[MemberRole, typer.Option(case_sensitive=False, help="What they may do.")],
    hide: Annotated[
        str, typer.Option(help="What they may not see, such as `ticket,account.arr`.")
    ] = "",
    name: Annotated[str | None, typer.Option(help="What to call them.")] = None,
    email: Annotated[str | None, typer.Option(help="Their address.")] = None,
) -> None:
    """Add a member whose tokens come from the outside issuer, and print their id."""
    from app.cli.operating.members import print_new_member
    from domain.tenancy.grants import Grant

    grant = Grant(role, hidden=tuple(sorted(hide.replace(",", " ").split())))
    print_new_member(Settings(), tenant, subject, name, email, grant)


@cli.command(rich_help_panel=SERVER)
def reset_password(email: Annotated[str, typer.Argument(help="The user's address.")]) -> None:
    """Print a new password for a user, and end their sessions."""
    from app.cli.operating.members import print_new_password

    print_new_password(email)


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and large syncs make many objects and few cycles: the default scans them endlessly.
    gc.set_threshold(100_000, 20, 100)
    try:
        cli(arguments, prog_name="spine")
    except (CommandError, LocalServerError, SpineError) as error:
        complain(str(error))
        raise SystemExit(1) from None
    except ValidationError as error:
        for problem in describe_problems(error):
            complain(problem)
        raise SystemExit(1) from None
