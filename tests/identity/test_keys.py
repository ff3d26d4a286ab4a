import json
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from domain.feeds import hub, wakeups
from models.tenancy import api_keys
from tests.harness.graphs import graph
from tests.harness.sockets import open_socket
from tests.harness.workspace import Workspace
from tests.identity.people import is_signed_in, recruit

KEY = "secret apiKey { id }"


def holder(member, payload):
    assert payload["userErrors"] == []
    program = Workspace(member.stack, None, payload["secret"], member.tenant_id)
    program.key_id = json.dumps(payload["apiKey"]["id"])
    return program


async def new_key(member, scopes):
    given = f'{{name: "Nightly", scopes: [{scopes}]}}'
    return holder(member, await member.mutate("createApiKey", KEY, input=given))


async def test_a_socket_refuses_what_a_key_may_not_follow_and_stays_open(acme):
    async with open_socket(await new_key(acme, "IMPORT")) as socket:
        for number in "12":
            await socket.start("subscription { signalFeed { cursor } }", number)
            refusal = await socket.receive()

            assert (refusal["type"], refusal["id"]) == ("error", number)
            assert refusal["payload"][0]["extensions"]["code"] == "FORBIDDEN"


async def test_an_ingest_key_imports_and_follows_its_sync_but_reads_nothing(acme):
    program = await new_key(acme, "IMPORT")

    sync = await program.import_csv("account", "id,name", "a,Alder")

    assert sync["metrics"]["entitiesCreated"] == 1
    changes = f'{{ sync(id: "{sync["id"]}") {{ changes {{ totalCount }} }} }}'
    assert await program.query(changes) == {"changes": {"totalCount": 0}}
    assert (await program.error("{ entities { totalCount } }"))[0] == "FORBIDDEN"
    assert (await program.http.get("/sse/signals")).status_code == 403
    assert (
        await program.http.post("/api/v1/ingest?dryRun=true", json=graph([]))
    ).status_code == 403
    assert program.token not in str(await acme.sql(select(api_keys)))
    assert (await acme.all("apiKeys", "lastUsedAt"))[0]["lastUsedAt"]


async def test_an_ingest_key_cannot_import_what_is_hidden_from_its_maker(acme):
    program = await new_key(await acme.colleague("junior", hidden=["account.arr"]), "IMPORT")

    await program.import_csv("account", "id,name", "a,Alder")
    refused = await program.upload({"accounts.csv": "id,name,arr\na,Alder,5"}, source="crm")

    assert refused.status_code == 403
    assert "account.arr" in refused.text


async def test_a_key_never_has_more_than_its_member_has_now(acme):
    await acme.import_csv("account", "id,name,arr", "a,Alder,5")
    member = await recruit(acme)
    program = await new_key(member, "WRITE")
    assert await member.refusal("createApiKey", input='{name: "x", scopes: OPERATE}') == "FORBIDDEN"
    assert await program.refusal("createApiKey", input='{name: "x", scopes: READ}') == "FORBIDDEN"
    assert await acme.refusal("rotateApiKey", id=program.key_id) == "FORBIDDEN"

    less = '{role: VIEWER, hidden: "account.arr"}'
    await acme.mutate("updateMember", userId=json.dumps(member.user_id), grant=less)

    assert await program.all("entities", "fields") == [{"fields": {"name": "Alder"}}]
    assert (await program.edit("create", type="account", fields={"name": "x"}))[0] == "FORBIDDEN"


async def test_rotation_keeps_the_old_key_for_its_grace_alone(acme):
    first = await new_key(acme, "READ")
    second = holder(acme, await acme.mutate("rotateApiKey", KEY, id=first.key_id, graceHours=1))
    third = holder(acme, await acme.mutate("rotateApiKey", KEY, id=second.key_id))
    forged = Workspace(acme.stack, None, third.token[:-8] + "0" * 8, acme.tenant_id)

    works = [await is_signed_in(one) for one in (first, second, third, forged)]

    assert works == [True, False, True, False]


async def test_a_key_that_lasts_until_the_last_date_can_be_rotated(acme):
    given = '{name: "Lasting", scopes: READ, expiresAt: "9999-12-31T23:59:59Z"}'
    key = holder(acme, await acme.mutate("createApiKey", KEY, input=given))
    made_earlier = update(api_keys).values(created_at=func.now() - timedelta(days=2))
    await acme.sql(made_earlier.filter_by(tenant_id=acme.tenant_id))

    rotated = await acme.mutate("rotateApiKey", "apiKey { expiresAt }", id=key.key_id)

    assert rotated["apiKey"]["expiresAt"].startswith("9999-12-31")


def test_streams_check_their_credentials_within_five_seconds():
    assert max(hub.IDLE_SECONDS, wakeups.POLL_SECONDS) < 5


@pytest.fixture(scope="module")
async def owner(stack):
    """Of a tenant with one item in its queue."""
    owner = await Workspace.create(stack)
    twice = (f"{key},Pat Quill,p@a.example" for key in "ab")
    await owner.import_csv("contact", "id,name,email", *twice)
    return owner


@pytest.mark.parametrize("how", ["revokeApiKey", "removeMember", "signOut"])
@pytest.mark.usefixtures("alert_streams")
async def test_an_open_subscription_ends_with_its_credential(owner, how):
    member = await recruit(owner)
    program = await new_key(member, "READ")
    listener, arguments = {
        "revokeApiKey": (program, {"id": program.key_id}),
        "removeMember": (program, {"userId": json.dumps(member.user_id)}),
        "signOut": (member, {"refreshToken": json.dumps(member.refresh_token)}),
    }[how]

    async with listener.subscribe(
        'subscription { hitlFeed(after: "hitl:0") { change } }'
    ) as results:
        assert (await anext(results))["data"]["hitlFeed"] == {"change": "OPENED"}
        await owner.mutate(how, **arguments)

        [last] = [result async for result in results]

    assert last["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"
