import re
import shlex
from pathlib import Path

import asyncpg
import pytest

from domain.errors import Conflict, Invalid, NotFound, Suspended
from domain.operations.tenants import suspend
from tests.harness.graphs import graph
from tests.harness.operator import audited, command, command_json
from tests.harness.workspace import Workspace
from tests.identity.people import PASSWORD, call, holder, invite, new_address, refresh, sign_up

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.usefixtures("one_day")
async def test_the_documented_plans_can_be_defined_given_and_read(stack, acme):
    async def spine(*arguments):
        return await command_json(stack.deployment, *arguments)

    for line in examples("plans.md", "sh")[0].splitlines():
        listed = await spine(*shlex.split(line)[1:])
    await spine("tenants", "set-plan", acme.slug.upper(), "Free")
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch")

    assert {"free", "team", "enterprise"} <= {one["name"] for one in listed}
    read = (await acme.execute(*examples("plans.md", "graphql")))["data"]
    assert (read["plan"]["maxRecordsPerSync"], read["plan"]["connectorsInUse"]) == (5000, ["crm"])
    assert (await acme.query(*examples("operator.md", "graphql")))["request"]["status"] == "OPEN"

    [ours] = [one for one in await spine("tenants", "list") if one["slug"] == acme.slug]
    assert (ours["plan"], ours["memberCount"], ours["recordsThisMonth"]) == ("free", 1, 2)
    [shown] = await spine("tenants", "show", acme.tenant_id)
    assert shown["usage"] == read["usage"]["nodes"]
    assert (shown["connectorsInUse"], len(shown["members"])) == (["crm"], 1)
    assert "5,000" in (await command(stack.deployment, "tenants", "show", acme.slug)).stdout

    await spine("plans", "define", "free", "--max-connectors", 7)
    assert await acme.query("{ plan { maxConnectors maxMembers } }") == {
        "maxConnectors": 7,
        "maxMembers": None,
    }
    assert (await spine("tenants", "set-plan", acme.slug, "none"))[0]["plan"] is None
    actions = ("plan.change", "plan.redefine", "plan.change")
    assert await audited(acme) == [("spine:operator", action) for action in actions]

    await spine("plans", "remove", "team")
    for error, arguments in (
        (Conflict, ("plans", "remove", "free")),
        (Invalid, ("plans", "define", "None")),
        (Invalid, ("plans", "define", "two words")),
        (Invalid, ("tenants", "set-plan", acme.slug, "team")),
        (NotFound, ("tenants", "show", "nobody")),
    ):
        with pytest.raises(error):
            await spine(*arguments)
    with pytest.raises(Invalid, match="give its slug"):  # and no second tenant by that name
        await command(stack.deployment, "token", "--tenant", acme.tenant_id)


@pytest.mark.usefixtures("alert_streams")
async def test_a_suspended_tenants_credentials_are_refused_until_it_is_resumed(stack, acme, globex):
    async def spine(*arguments):
        return (await command(stack.deployment, *arguments)).stdout.strip()

    made = await acme.mutate("createApiKey", "secret", input='{name: "k", scopes: IMPORT}')
    program = Workspace(stack, acme.slug, made["secret"], acme.tenant_id)
    invitation = {"token": (await invite(acme))["token"], "password": PASSWORD}
    sql_url = await spine("sql-logins", "create", "--tenant", acme.slug)
    sql = await asyncpg.connect(sql_url)

    async with acme.subscribe("subscription { signalFeed { cursor } }") as results:
        await spine("tenants", "suspend", acme.slug, "--reason", "an invoice is overdue")
        [last] = [result async for result in results]

    assert last["errors"][0]["extensions"]["code"] == "TENANT_SUSPENDED"
    for caller in (acme, program):
        response = await caller.send(graph([]))
        [error] = response.json()["errors"]
        assert (response.status_code, error["extensions"]["code"]) == (403, "TENANT_SUSPENDED")
        assert error["message"] == "the operator has suspended this tenant: an invoice is overdue"
    with pytest.raises(AssertionError, match="TENANT_SUSPENDED"):
        await call(acme, "acceptInvitation", **invitation)
    assert sql.is_closed()
    with pytest.raises(asyncpg.InvalidAuthorizationSpecificationError):
        await asyncpg.connect(sql_url)
    with pytest.raises(Suspended):
        await spine("sql-logins", "create", "--tenant", acme.slug)
    assert await globex.query("{ viewer { role } }") == {"role": "OWNER"}

    await spine("tenants", "resume", acme.slug)

    assert (await program.send(graph([]))).status_code == 202
    assert (await call(acme, "acceptInvitation", **invitation))["userErrors"] == []
    await (await asyncpg.connect(sql_url)).close()
    [login] = re.findall(
        r"spine_sql_\w+", await spine("sql-logins", "list", "--tenant", acme.tenant_id)
    )
    await spine("sql-logins", "revoke", login)
    await spine("token", "--tenant", acme.slug, "--user", "reports")
    assert [action for actor, action in await audited(acme) if actor == "spine:operator"] == [
        "sql_login.create",
        "tenant.suspend",
        "tenant.resume",
        "sql_login.revoke",
        "token.issue",
    ]


async def test_a_member_of_a_suspended_tenant_can_still_reach_their_others(stack, acme):
    email = new_address()
    first = await sign_up(acme, email)
    made = await first.mutate("createTenant", "tenantId", name='"B"')
    second = holder(acme, (await refresh(first, made["tenantId"]))["data"]["refreshSession"])

    await suspend(stack.owner, str(second.tenant_id), None)

    signed_in = await call(acme, "signIn", email=email, password=PASSWORD)
    assert signed_in["session"]["tenantId"] == str(first.tenant_id)
    assert (await refresh(second))["errors"][0]["extensions"]["code"] == "TENANT_SUSPENDED"
    assert "errors" not in await refresh(second, str(first.tenant_id))
    viewer = await first.query("{ viewer { memberships { suspended } } }")
    assert viewer["memberships"] == [{"suspended": False}, {"suspended": True}]

    password = (await command(stack.deployment, "reset-password", email)).stdout.strip()
    again = await call(acme, "signIn", email=email, password=password)
    log = await audited(Workspace(stack, None, again["session"]["accessToken"]))
    assert log[-1] == ("spine:operator", "member.reset_password")
