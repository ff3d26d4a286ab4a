"""What every reply has in common, and GraphQL over HTTP."""

import json

import pytest
import structlog
from structlog.testing import capture_logs
from websockets.exceptions import ConnectionClosed, InvalidStatus

from domain.feeds.hub import FeedHub
from tests.harness.sockets import open_socket
from tests.harness.workspace import Workspace

SPA = "https://spa.example"
NEWER = "application/graphql-response+json"


@pytest.fixture(scope="module")
async def member(stack):
    async with stack.variant(allowed_origins=[SPA], max_upload_bytes=2_000_000) as variant:
        yield await Workspace.create(variant)


@pytest.mark.parametrize(
    ("accept", "media_type", "status"),
    [
        ("*/*", "application/json", 200),
        (NEWER, NEWER, 400),
        (f"{NEWER},application/json;q=0.9", NEWER, 400),
        (f"application/json, {NEWER}; charset=utf-8; q=0.5", "application/json", 200),
    ],
)
async def test_a_client_chooses_how_it_is_told_of_a_bad_document(
    member, accept, media_type, status
):
    reply = await member.http.post("/graphql", json={"query": "{ a }"}, headers={"Accept": accept})

    assert (reply.status_code, list(reply.json())) == (status, ["errors"])
    assert reply.headers["content-type"] == f"{media_type}; charset=utf-8"


@pytest.mark.parametrize(
    ("query", "start"),
    [("{ __typename }", '{"data"'), ('subscription { syncProgress(id: "x") { id } }', "event: ")],
)
async def test_only_a_subscription_is_streamed_to_a_client_that_takes_either(member, query, start):
    either = {"Accept": "application/graphql-response+json, application/json, text/event-stream"}

    reply = await member.http.post("/graphql", json={"query": query}, headers=either)

    assert reply.text.startswith(start)
    assert "\r" not in reply.text


@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
async def test_get_runs_no_mutation(member, accept):
    query = 'mutation { createApiKey(input: {name: "x", scopes: READ}) { __typename } }'

    reply = await member.http.get("/graphql", params={"query": query}, headers={"Accept": accept})

    assert (reply.status_code, reply.headers["allow"]) == (405, "POST")
    assert await member.count("apiKeys", filter=None) == 0


@pytest.mark.parametrize(
    ("given", "is_kept"), [("a-1.B", True), ("a b", False), ("a" * 129, False)]
)
async def test_a_request_id_is_the_callers_own_if_it_is_well_formed(member, given, is_kept):
    reply = await member.http.post(
        "/graphql", json={"query": "{ a }"}, headers={"X-Request-Id": given}
    )

    request_id = reply.headers["x-request-id"]
    assert (request_id == given) is is_kept
    assert reply.json()["errors"][0]["extensions"]["requestId"] == request_id


async def test_a_fault_is_masked_everywhere_and_logged_with_the_request_id(member, monkeypatch):
    async def fail(*_):
        raise RuntimeError("a private detail")

    monkeypatch.setattr(FeedHub, "start_position", fail)
    feed = "subscription { hitlFeed { cursor } }"
    with capture_logs([structlog.contextvars.merge_contextvars]) as logs:
        plain = await member.http.get("/sse/hitl", headers={"Origin": SPA})
        async with member.subscribe(feed) as results:
            streamed = await anext(results)
        async with open_socket(member, additional_headers={"X-Request-Id": "test"}) as socket:
            await socket.start(feed)
            on_socket = (await socket.receive())["payload"]

    for reply in (plain.json(), streamed, on_socket):
        assert reply["errors"][0]["extensions"] == {"code": "INTERNAL", "requestId": "test"}
        assert "private" not in json.dumps(reply)
    assert [one["request_id"] for one in logs if one["event"] == "request failed"] == ["test"] * 3
    assert (plain.status_code, plain.headers["access-control-allow-origin"]) == (500, SPA)
    assert "X-Request-Id" in plain.headers["access-control-expose-headers"]


@pytest.mark.parametrize("path", ["/health", "/nowhere", "/graphql?query={__typename}"])
async def test_a_browser_may_not_frame_sniff_or_keep_a_reply(member, path):
    headers = (await member.http.get(path)).headers

    assert headers["content-security-policy"] == "default-src 'none'; frame-ancestors 'none'"
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


async def test_only_listed_origins_may_open_a_socket(member):
    async with open_socket(member, origin=SPA):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        async with open_socket(member, origin="https://other.example"):
            pass


@pytest.mark.parametrize(
    "message",
    [
        {"type": "x" * 200},
        {"type": "complete", "id": []},
        {"type": "subscribe", "id": "1", "payload": None},
        {"type": "subscribe", "id": "1", "payload": {"query": 7}},
        {"type": "subscribe", "id": "1", "payload": {"query": "{ a }", "variables": [1]}},
    ],
)
async def test_a_malformed_message_closes_its_socket(member, message):
    async with open_socket(member) as socket:
        await socket.send(**message)
        with pytest.raises(ConnectionClosed, match="4400"):
            await socket.receive()


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(("path", "size"), [("/graphql", 1_100_000), ("/api/v1/ingest", 2_100_000)])
async def test_a_body_past_its_limit_is_refused(member, path, size, is_chunked):
    async def chunks():
        yield b" " * size

    headers = {"Content-Type": "application/json"}
    reply = await member.http.post(
        path, content=chunks() if is_chunked else b" " * size, headers=headers
    )

    assert (reply.status_code, reply.json()["errors"][0]["extensions"]["code"]) == (
        413,
        "TOO_LARGE",
    )
