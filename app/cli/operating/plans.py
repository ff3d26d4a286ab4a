"""`spine plans`."""

from typing import Annotated, Any

import typer

from app.cli.operating.output import AsJson, print_list, print_outcome

commands = typer.Typer(help="The plans that tenants can be on.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The plan's name.")]

HEADINGS = {
    "name": "Plan",
    "max_connectors": "Connectors",
    "max_members": "Members",
    "max_records_per_sync": "Records per sync",
    "min_sync_interval_minutes": "Shortest interval (minutes)",
}


def _limit(what: str, least: int = 0) -> Any:
    return typer.Option(min=least, max=2**31 - 1, help=f"{what}. Without it there is no limit.")


@commands.command("list")
def list_(as_json: AsJson = False) -> None:
    """Print each plan with its limits."""
    from app.cli.operator import operate
    from domain.operations.plans import list_plans

    print_list([plan._asdict() for plan in operate(list_plans)], as_json, **HEADINGS)


@commands.command()
def define(
    name: Name,
    max_connectors: Annotated[int | None, _limit("The most connectors in use")] = None,
    max_members: Annotated[int | None, _limit("The most members", least=1)] = None,
    max_records_per_sync: Annotated[int | None, _limit("The most records in one sync")] = None,
    min_sync_interval_minutes: Annotated[
        int | None, _limit("The shortest interval that may be expected of a connector")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create a plan, or replace all the limits of one."""
    from app.cli.operator import operate
    from domain.operations.plans import define_plan
    from domain.plans.plans import Plan

    plan = Plan(name, max_connectors, max_members, max_records_per_sync, min_sync_interval_minutes)
    print_list([operate(lambda owner: define_plan(owner, plan))._asdict()], as_json, **HEADINGS)


@commands.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Remove a plan that no tenant has been on."""
    from app.cli.operator import operate
    from domain.operations.plans import remove_plan

    operate(lambda owner: remove_plan(owner, name))
    print_outcome({"name": name.lower()}, as_json, f"The plan {name} is removed.")
