"""`spine tenants`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from app.cli.operating import plans
from app.cli.operating.output import AsJson, print_json, print_list, print_outcome
from app.cli.terminal import CommandError, out, plain, say, write_result
from app.settings import Settings

if TYPE_CHECKING:
    from models.database import Database

commands = typer.Typer(
    help="Every tenant of this installation, as the database's owner.", no_args_is_help=True
)

Tenant = Annotated[str, typer.Argument(help="Its slug or its id.")]

_HEADINGS = {
    "slug": "Tenant",
    "name": "Name",
    "plan": "Plan",
    "member_count": "Members",
    "syncs_this_month": "Syncs this month",
    "records_this_month": "Records this month",
    "suspended_at": "Suspended",
}
_HEALTH_HEADINGS = {
    "slug": "Tenant",
    "syncs": "Syncs",
    "failed": "Failed",
    "completed_with_errors": "Errors",
    "held": "Held",
    "quarantined": "Quarantined",
    "changes": "Changes",
    "queued": "Queued",
    "dead_letters": "Dead",
    "quiet_seconds": "Quiet",
    "late_connectors": "Late",
}


@commands.command("list")
def list_(as_json: AsJson = False) -> None:
    """Print each tenant with its plan, and what it has used this month."""
    from app.cli.operator import operate
    from domain.operations.tenants import list_tenants

    print_list([one._asdict() for one in operate(list_tenants)], as_json, **_HEADINGS)


@commands.command()
def show(tenant: Tenant, as_json: AsJson = False) -> None:
    """Print a tenant's limits, connectors, members and usage by month."""
    from app.cli.operator import operate
    from domain.operations.tenants import describe_tenant

    summary, plan, connectors, members, months = operate(lambda db: describe_tenant(db, tenant))
    people = [
        {"user_id": one.user_id, "name": one.name, "email": one.email, "role": one.grant.role}
        for one in members
    ]
    usage = [one._asdict() for one in months]
    if as_json:
        more = {"limits": plan._asdict(), "connectors_in_use": connectors}
        print_json([summary._asdict() | more | {"members": people, "usage": usage}])
        return
    out.print(plain(f"{summary.name} ({summary.slug}, {summary.id})"))
    if summary.suspended_at:
        reason = summary.suspension_reason or "no reason given"
        out.print(plain(f"Suspended since {summary.suspended_at:%Y-%m-%d}: {reason}"))
    out.print(plain(f"Connectors in use: {', '.join(connectors) or 'none'}"))
    for rows, headings in (
        ([plan._asdict()], plans.HEADINGS),
        (people, {"name": "Member", "email": "Email", "role": "Role"}),
        (usage, {name: name.title() for name in ("month", "syncs", "records", "executions")}),
    ):
        out.print()
        print_list(rows, False, **headings)


@commands.command()
def health(as_json: AsJson = False) -> None:
    """Print each tenant's syncs of the last 24 hours, its jobs, and its late connectors."""
    from app.cli.operator import operate
    from domain.operations.health import list_health

    print_list(operate(list_health), as_json, **_HEALTH_HEADINGS)


@commands.command()
def set_plan(
    tenant: Tenant,
    plan: Annotated[str, typer.Argument(help="One of `spine plans list`, or `none`.")],
    as_json: AsJson = False,
) -> None:
    """Put a tenant on a plan. A smaller one deletes nothing."""
    from app.cli.operator import operate
    from domain.operations import tenants
    from domain.operations.plans import NO_PLAN

    name = None if plan.lower() == NO_PLAN else plan
    changed = operate(lambda owner: tenants.set_plan(owner, tenant, name))
    on = f"the plan {changed.plan}" if changed.plan else "no plan, and has no limits"
    print_outcome(changed._asdict(), as_json, f"{changed.slug} is on {on}.")


@commands.command()
def suspend(
    tenant: Tenant,
    reason: Annotated[str | None, typer.Option(help="Its members are told this.")] = None,
    as_json: AsJson = False,
) -> None:
    """Refuse a tenant's credentials, and end its streams. Its data stays."""
    from app.cli.operator import operate
    from domain.operations import tenants

    changed = operate(lambda owner: tenants.suspend(owner, tenant, reason))
    print_outcome(changed._asdict(), as_json, f"{changed.slug} is suspended.")


@commands.command()
def resume(tenant: Tenant, as_json: AsJson = False) -> None:
    """End a suspension. The tenant's credentials work again."""
    from app.cli.operator import operate
    from domain.operations import tenants

    changed = operate(lambda owner: tenants.resume(owner, tenant))
    print_outcome(changed._asdict(), as_json, f"{changed.slug} is active.")


@commands.command()
def export(
    tenant: Tenant,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new zip file, or - for standard output.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the manifest.")] = False,
) -> None:
    """Write all of a tenant's data, as it is at one moment, to an archive."""
    from app.cli.operator import operate
    from domain.operations.archive import export_tenant

    is_piped = output == Path("-")
    if is_piped and (as_json or sys.stdout.isatty()):
        raise CommandError("`-o -` needs a pipe, which the archive has to itself: no --json.")

    async def write(owner: "Database") -> dict[str, Any]:
        try:
            return await export_tenant(owner, tenant, file)
        except OSError as error:  # which `operate` would blame on PostgreSQL
            raise CommandError(f"The export failed: {error}.") from error

    with nullcontext(sys.stdout.buffer) if is_piped else _new_file(output) as file:
        manifest = operate(write)
    if as_json:
        write_result(f"{json.dumps(manifest)}\n", None)
    else:
        rows = sum(table["rows"] for table in manifest["tables"].values())
        say(f"Exported {rows:,} rows of {manifest['tenant']['slug']}.")


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it is left only if it is whole."""
    try:
        path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with path.open("wb") as file:
            yield file
    except BaseException:
        path.unlink()
        raise


@commands.command()
def erase(
    tenant: Tenant,
    confirm: Annotated[
        str | None, typer.Option(help="Its slug again. Without this, you are asked for it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a tenant with all its data, for good."""
    from redis.asyncio import Redis
    from redis.exceptions import RedisError

    from app.cli.operator import as_owner, ready_deployment
    from domain.operations.erasure import Erased, erase_tenant

    async def run(owner: "Database") -> Erased:
        try:
            async with Redis.from_url(deployment.redis_url, socket_timeout=10) as redis:
                return await erase_tenant(owner, redis, tenant, typed)
        except RedisError as error:
            raise CommandError(f"Could not use Redis: {error} Run this again.") from error

    typed = confirm or typer.prompt("This cannot be undone. Type the tenant's slug", err=True)
    with ready_deployment(Settings()) as deployment:
        erased = as_owner(deployment, run)
    counts = f"rows ({erased.rows:,}), users ({erased.users:,}), SQL logins ({erased.sql_logins:,})"
    print_outcome(erased._asdict(), as_json, f"{erased.slug} is erased, with its {counts}.")
