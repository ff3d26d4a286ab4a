"""Streams opened as a browser's `EventSource` opens them: with a URL, and no credential."""

import time
from contextlib import asynccontextmanager
from unittest.mock import Mock

import pytest
from httpx_sse import aconnect_sse
from jose import jwt

from domain.identity import tickets, tokens
from tests.harness.workspace import Workspace
from tests.identity.people import VIEWER, sign_up

NOBODY = {"Authorization": ""}


async def ticket_of(caller):
    return (await caller.mutate("createStreamTicket", "ticket"))["ticket"]


@asynccontextmanager
async def listening(caller, ticket, **headers):
    options = {"params": {"ticket": ticket}, "headers": NOBODY | headers}
    async with aconnect_sse(caller.http, "GET", "/sse/signals", **options) as source:
        yield source.aiter_sse()


async def status_with(caller, ticket, path="/sse/hitl", **query):
    options = {"params": {"ticket": ticket, **query}, "headers": NOBODY}
    async with caller.http.stream("GET", path, **options) as reply:
        return reply.status_code


async def test_a_browser_reconnects_with_the_same_ticket_and_misses_nothing(acme):
    ticket = await ticket_of(acme)
    async with listening(acme, ticket) as events:
        start = await anext(events)
    for score in (82, 55):
        await acme.import_csv("account", "id,name,health score", f"a,Alder,{score}")

    async with listening(acme, ticket, **{"Last-Event-ID": start.id}) as events:
        await anext(events)
        assert (await anext(events)).json()["signal"]["kind"] == "health_drop"


async def test_a_ticket_is_good_for_nothing_else_and_nothing_else_is_a_ticket(acme):
    ticket = await ticket_of(acme)
    as_bearer = await acme.execute(VIEWER, headers={"Authorization": f"Bearer {ticket}"})

    assert as_bearer["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"
    assert await status_with(acme, ticket) == 200
    assert await status_with(acme, ticket, "/graphql", query=VIEWER) == 401
    assert await status_with(acme, ticket, "/api/v1/syncs/a/rejected.csv") == 401
    assert await status_with(acme, acme.token) == 401


@pytest.mark.usefixtures("alert_streams")
async def test_a_stream_outlives_its_ticket_and_ends_with_its_session(acme, monkeypatch):
    person = await sign_up(acme)
    ticket = await ticket_of(person)

    async with listening(person, ticket) as events:
        await anext(events)
        monkeypatch.setattr(tokens, "time", Mock(time=lambda: time.time() + 61))
        assert await status_with(person, ticket) == 401
        await person.mutate("signOut", refreshToken=f'"{person.refresh_token}"')
        [error] = (await anext(events)).json()["errors"]

    assert error["extensions"]["code"] == "UNAUTHENTICATED"
    assert "asked for this ticket" in error["message"]


async def test_a_ticket_ends_with_its_key(acme):
    made = await acme.mutate(
        "createApiKey", "secret apiKey { id }", input='{name: "a", scopes: READ}'
    )
    ticket = await ticket_of(Workspace(acme.stack, None, made["secret"], acme.tenant_id))
    assert await status_with(acme, ticket) == 200

    await acme.mutate("revokeApiKey", id=f'"{made["apiKey"]["id"]}"')

    assert await status_with(acme, ticket) == 401


async def test_a_ticket_does_not_outlive_a_token_that_has_no_session(acme, monkeypatch):
    ticket, expiry = await ticket_of(acme), jwt.get_unverified_claims(acme.token)["exp"]
    assert await status_with(acme, ticket) == 200

    monkeypatch.setattr(tickets, "time", Mock(time=lambda: expiry))

    assert await status_with(acme, ticket) == 401
