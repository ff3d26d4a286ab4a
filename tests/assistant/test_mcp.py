"""With the official client."""

import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.assistant.asking import key_of
from tests.harness.live import approve, execute

LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@asynccontextmanager
async def agent(key, header="X-MCP-Key", mode="auto"):
    headers = {header: key.token if header == "X-MCP-Key" else f"Bearer {key.token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, verify=False) as http:
        transport = streamable_http_client(f"{key.stack.url}/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            yield client


@pytest.mark.parametrize(("header", "mode"), [("X-MCP-Key", "auto"), ("Authorization", "legacy")])
async def test_it_lists_and_calls_every_tool_and_cannot_approve_or_execute(company, header, mode):
    key, alder = await key_of(company.owner, "PROPOSE"), company.ids["Alder"]
    task = {"action": "create_task", "parameters": {"title": "Call"}, "reason": "It renews"}
    wanted = {
        "search": ({"text": "Alder"}, alder),
        "entity360": ({"id": alder}, "Minutes"),
        "accounts": ({"renews_within_days": 30, "first": 1}, "Birch"),
        "signals": ({"account_id": alder, "min_severity": "HIGH"}, "health_drop"),
        "findings": ({"order": "EXPOSURE"}, "Cedar"),
        "exposures": ({"ownerless": True}, "5150"),
        "memories": ({"text": "promise"}, "Never"),
        "propose_action": (task | {"entity_id": alder}, "PENDING"),
    }

    async with agent(key, header, mode) as client:
        tools = (await client.list_tools()).tools
        results = {one.name: await client.call_tool(one.name, wanted[one.name][0]) for one in tools}

    assert results.keys() == wanted.keys()
    for name, result in results.items():
        assert not result.is_error, result
        assert json.loads(result.content[0].text) == result.structured_content
        assert wanted[name][1] in result.content[0].text
    assert [one.name for one in tools if not one.annotations.read_only_hint] == ["propose_action"]

    # Nor can its key, by any other route.
    proposal = results["propose_action"].structured_content["proposal"] | {"revision": 1}
    own = {"id": json.dumps(proposal["id"])}
    assert await approve(key, proposal) == "FORBIDDEN"
    token = await approve(company.limited, proposal)
    assert await key.refusal("renewApprovalToken", **own) == "FORBIDDEN"
    assert await execute(key, proposal, token) == "FORBIDDEN"
    assert not (await key.mutate("withdrawAction", **own))["userErrors"]


async def test_a_key_sees_what_its_member_does_and_mistakes_are_told(company):
    async with agent(await key_of(company.limited, "READ")) as client:
        names = [one.name for one in (await client.list_tools()).tools]
        overview = await client.call_tool("entity360", {"id": company.ids["Alder"]})
        accounts = await client.call_tool("accounts", {"first": 1})
        mistakes = [
            await client.call_tool("search", {"text": "退" * 101}),
            await client.call_tool("entity360", {"id": company.ids["payroll"]}),
            await client.call_tool("search", {"text": "Alder", "first": 1_000}),
            await client.call_tool("propose_action", {}),
        ]

    assert "propose_action" not in names
    assert "Alder" in overview.content[0].text
    assert '"arr"' not in overview.content[0].text
    assert accounts.structured_content["nodes"][0]["name"] == "Alder"  # not by the hidden ARR
    assert all(one.is_error for one in mistakes)
    codes = [one.structured_content["errors"][0]["extensions"]["code"] for one in mistakes]
    assert codes == ["TOO_LARGE", "NOT_FOUND", "INVALID", "INVALID"]


async def test_it_needs_a_key_that_reads_and_no_strange_origin(company):
    ingest = await key_of(company.owner, "IMPORT")
    tried = [
        {"Authorization": ""},
        {"X-MCP-Key": "wrong"},
        {"X-MCP-Key": ingest.token},
        {"Origin": "https://elsewhere.example"},
    ]

    replies = [await company.owner.http.post("/mcp", json=LISTING, headers=one) for one in tried]

    assert [one.status_code for one in replies] == [401, 401, 403, 403]
