"""The operator's commands, run in this process."""

import asyncio
import json
from uuid import uuid4

from sqlalchemy import URL
from typer.testing import CliRunner

from app.cli.main import cli
from domain.operations.plans import define_plan
from domain.operations.tenants import set_plan
from domain.plans.plans import Plan


async def command(deployment, *arguments, typed=None, may_fail=False, **changes):
    """Its result. What `spine` would complain of is raised."""
    settings = deployment.settings
    environment = {
        "SPINE_HOME": str(settings.home),
        "SPINE_DATABASE_URL": settings.database_url.get_secret_value(),
        "SPINE_REDIS_URL": deployment.redis_url,
        "SPINE_EMBEDDING_MODEL": "off",
    }
    for name, value in changes.items():
        given = value.render_as_string(hide_password=False) if isinstance(value, URL) else value
        environment[f"SPINE_{name.upper()}"] = str(given)
    options = {"env": environment, "input": typed, "catch_exceptions": False}
    result = await asyncio.to_thread(CliRunner().invoke, cli, list(map(str, arguments)), **options)
    assert may_fail or result.exit_code == 0, result.output
    return result


async def command_json(deployment, *arguments, **options):
    return json_lines(await command(deployment, *arguments, "--json", **options))


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


async def new_plan(stack, **limits):
    return (await define_plan(stack.owner, Plan(uuid4().hex, **limits))).name


async def limit(workspace, **limits):
    """Put the tenant on a plan of its own."""
    name = await new_plan(workspace.stack, **limits)
    await set_plan(workspace.stack.owner, str(workspace.tenant_id), name)
    return name


async def audited(workspace):
    """The oldest first, from a log that holds."""
    assert await workspace.query("{ auditVerification { brokenAt } }") == {"brokenAt": None}
    entries = await workspace.all("auditLog", "actor action")
    return [(one["actor"], one["action"]) for one in reversed(entries)]
