import asyncio
import json

import pytest
from pydantic import SecretStr
from sqlalchemy import func, select, update

from domain.errors import Forbidden
from domain.identity import joining
from domain.identity.keys import create_key
from domain.tenancy.grants import Grant
from domain.tenancy.members import find_member
from domain.tenancy.roles import MemberRole, Scope
from models.tenancy import idempotency_keys, invitations
from tests.harness.workspace import Workspace
from tests.identity.people import (
    PASSWORD,
    call,
    holder,
    invite,
    is_signed_in,
    new_address,
    recruit,
    sign_up,
)

PROJECTION = "{ viewer { projection { abilities modules { id } types hiddenFields } } }"


def change(admin, member, grant):
    return admin.mutate("updateMember", userId=json.dumps(member.user_id), grant=grant)


async def code_of(mutation):
    return [error["code"] for error in (await mutation)["userErrors"]]


async def test_an_invitation_is_good_once_and_only_while_it_is_open(acme):
    used, withdrawn, lapsed, altered = [await invite(acme) for _ in range(4)]
    offer = f'{{ invitationOffer(token: "{used["token"]}") {{ role tenantName }} }}'
    assert await acme.query(offer) == {"role": "MEMBER", "tenantName": acme.slug}

    assert (await call(acme, "acceptInvitation", token=used["token"], password=PASSWORD))["session"]
    await acme.mutate("revokeInvitation", id=json.dumps(withdrawn["invitation"]["id"]))
    await acme.sql(
        update(invitations).filter_by(id=lapsed["invitation"]["id"]).values(expires_at=func.now())
    )
    altered["token"] = altered["token"][:-8] + "0" * 8

    for one in (used, withdrawn, lapsed, altered):
        assert await code_of(
            call(acme, "acceptInvitation", token=one["token"], password=PASSWORD)
        ) == ["NOT_FOUND"]
    assert (await acme.query(offer), await acme.count("invitations", None)) == (None, 1)


async def test_a_stored_reply_leaves_out_its_secret(acme):
    operation = 'mutation { inviteMember(email: "a@b.example") { token invitation { id } } }'

    first, again = [
        (await acme.execute(operation, {"x-idempotency-key": "k"}))["data"]["inviteMember"]
        for _ in range(2)
    ]

    assert again == first | {"token": None}
    assert first["token"] not in str(await acme.sql(select(idempotency_keys)))


async def test_the_last_owner_cannot_leave_be_demoted_or_be_blinded(acme):
    owner = await sign_up(acme)
    admin = await recruit(owner, "{role: ADMIN}")

    assert await owner.refusal("leaveTenant") == "CONFLICT"
    for grant in ("{role: ADMIN}", '{hidden: ["account.arr"]}', "{products: [SALES]}"):
        assert await code_of(change(owner, owner, grant)) == ["CONFLICT"]
    assert await code_of(change(admin, admin, "{role: OWNER}")) == ["FORBIDDEN"]
    assert await admin.refusal("removeMember", userId=json.dumps(owner.user_id)) == "FORBIDDEN"

    await change(owner, admin, "{role: OWNER}")
    both = await asyncio.gather(*(code_of(one.mutate("leaveTenant")) for one in (owner, admin)))

    assert sorted(both) == [[], ["CONFLICT"]]


async def test_an_admin_from_whom_something_is_hidden_cannot_grant_it(acme):
    admin = await recruit(acme, "{role: ADMIN}")
    token = (await invite(admin))["token"]

    await change(acme, admin, '{hidden: ["account.arr"]}')

    assert await code_of(change(admin, admin, "{hidden: []}")) == ["FORBIDDEN"]
    assert await admin.refusal("inviteMember", email='"me@again.example"') == "FORBIDDEN"
    assert await code_of(call(acme, "acceptInvitation", token=token, password=PASSWORD)) == [
        "NOT_FOUND"
    ]


async def test_a_member_with_named_products_has_no_other_module_even_a_later_one(acme):
    await acme.import_csv("account", "id,name,arr", "a,Alder,5")
    await acme.import_csv("ticket", "id,subject", "t,Late")
    member = await recruit(acme, '{products: [FINANCE], modules: ["deals"], hidden: "account.arr"}')
    await acme.mutate("defineType", input='{name: "site"}')
    await acme.edit("create", type="site", fields={"name": "Depot"})

    projection = (await member.query(PROJECTION))["projection"]

    modules = [one["id"] for one in projection["modules"]]
    assert modules == ["accounts", "deals", "billing", "budgets", "personal"]
    assert projection["abilities"] == ["READ", "SELF_SERVE", "IMPORT", "EDIT", "PROPOSE", "TRIAGE"]
    assert "account.arr" in projection["hiddenFields"]
    assert await member.all("entities", "fields") == [{"fields": {"name": "Alder"}}]
    assert await code_of(change(acme, member, '{modules: ["deal"]}')) == ["INVALID"]

    await change(acme, member, "{products: null, modules: null}")
    assert await member.count("entities") == 3


async def test_a_removed_member_is_locked_out_and_still_named_in_the_log(acme):
    member = await recruit(acme)

    await acme.mutate("removeMember", userId=json.dumps(member.user_id))

    assert not await is_signed_in(member)
    assert await acme.count("members", None) == 1
    log = await acme.all("auditLog", "action member { removedAt }")
    assert [(one["action"], bool(one["member"]["removedAt"])) for one in log] == [
        ("member.remove", False),
        ("member.join", True),
        ("member.invite", False),
    ]


async def test_what_a_member_asks_for_as_they_are_removed_does_not_outlast_them(stack, acme):
    admin = await recruit(acme, "{role: ADMIN}")
    async with stack.api.transaction(acme.tenant_id) as tx:
        as_signed_in = await find_member(tx, admin.user_id)

    await acme.mutate("removeMember", userId=json.dumps(admin.user_id))

    for act, *arguments in (
        (joining.invite, "me@again.example", Grant(MemberRole.ADMIN)),
        (create_key, "Left behind", [Scope.READ], None),
    ):
        with pytest.raises(Forbidden, match="no longer a member"):
            async with stack.api.transaction(acme.tenant_id) as tx:
                await act(tx, as_signed_in, *arguments)


async def test_somebody_who_comes_back_signs_in_to_that_tenant_as_their_latest(acme, globex):
    email = new_address()

    async def join(admin):
        token = (await invite(admin, email))["token"]
        return holder(admin, await call(admin, "acceptInvitation", token=token, password=PASSWORD))

    await (await join(acme)).mutate("leaveTenant")
    await join(globex)
    await join(acme)

    signed_in = await call(acme, "signIn", email=email, password=PASSWORD)
    assert signed_in["session"]["tenantId"] == str(acme.tenant_id)


async def test_the_stored_hash_of_a_request_depends_on_the_servers_secret(stack, acme):
    operation = 'mutation { changePassword(currentPassword: "a", newPassword: "b") { __typename } }'
    repeatable = {"x-idempotency-key": "k"}
    assert "errors" not in await acme.execute(operation, repeatable)

    async with stack.variant(jwt_secret=SecretStr("another secret, " * 3)) as other:
        elsewhere = await Workspace.create(other, acme.slug)
        assert (await elsewhere.error(operation, headers=repeatable))[0] == "CONFLICT"
