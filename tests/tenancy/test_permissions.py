"""These walk the schema, so a field that is added later is held to them too."""

import pytest

from domain.tenancy.roles import Ability
from resolvers.permissions import Needs, Public, needs_of
from tests.harness.operations import ROOT_FIELDS, call_of
from tests.harness.workspace import Workspace

PUBLIC = {
    "signInOptions",
    "invitationOffer",
    "signUp",
    "signIn",
    "acceptInvitation",
    "refreshSession",
    "signOut",
    "signInWithProvider",
    "joinWithOutsideToken",
}


@pytest.fixture(scope="module")
async def owner(stack):
    return await Workspace.create(stack)


async def refusal_codes(caller, kind, name):
    operation = f"{kind} {{ {call_of(kind, name)} }}"
    if kind == "subscription":
        async with caller.subscribe(operation) as results:
            result = await anext(results)
    else:
        result = await caller.execute(operation)
    if "errors" in result:
        return {error["extensions"]["code"] for error in result["errors"]}
    payloads = result["data"][name]
    listed = payloads if isinstance(payloads, list) else [payloads]
    return {error["code"] for payload in listed for error in (payload or {}).get("userErrors", ())}


async def test_without_a_credential_only_the_public_fields_answer(owner):
    answered = set()
    for kind, name in ROOT_FIELDS:
        hidden_away = f"{kind} {{ ...Outer }} fragment Outer on {kind.title()} {{ ... {{ %s }} }}"
        body = {"query": hidden_away % call_of(kind, name)}
        response = await owner.http.post("/graphql", json=body, headers={"Authorization": ""})
        if response.status_code != 401:
            answered.add(name)

    assert answered == PUBLIC


async def test_a_public_field_does_not_carry_another_in_with_it(owner):
    for body in (
        {"query": "{ signInOptions { signUp } viewer { userId } }"},
        {"query": "query A { __typename } query B { viewer { userId } }", "operationName": "B"},
        {"query": "query A { viewer { userId } } query B { __typename }"},
    ):
        response = await owner.http.post("/graphql", json=body, headers={"Authorization": ""})
        assert response.json()["errors"]
        assert "operator" not in response.text


def test_every_mutation_declares_what_it_needs():
    def declares(field):
        directives = field.extensions["strawberry-definition"].directives
        return any(isinstance(one, Needs | Public) for one in directives)

    mutations = {name: field for (kind, name), field in ROOT_FIELDS.items() if kind == "mutation"}

    assert [name for name, field in mutations.items() if not declares(field)] == []


async def test_every_field_refuses_a_caller_without_what_it_needs(owner):
    keys = {}
    for scope, abilities in (("IMPORT", {Ability.IMPORT}), ("READ", {Ability.READ, Ability.AUDIT})):
        made = await owner.mutate("createApiKey", "secret", input=f'{{name: "k", scopes: {scope}}}')
        keys[Workspace(owner.stack, owner.slug, made["secret"], owner.tenant_id)] = abilities

    outcomes = {
        name: await refusal_codes(key, kind, name)
        for (kind, name), field in ROOT_FIELDS.items()
        for key, abilities in keys.items()
        if name not in PUBLIC and abilities.isdisjoint(needs_of(field))
    }

    assert {name: codes for name, codes in outcomes.items() if codes != {"FORBIDDEN"}} == {}
    assert {name for _, name in ROOT_FIELDS} - outcomes.keys() - PUBLIC == {"sync", "syncProgress"}
