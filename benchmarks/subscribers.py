"""A thousand members, each on a socket to one of two API processes, hear of changes to signals."""

import asyncio
import gc
import json
import statistics
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import httpx
import uvloop
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.bench import SPINE, Bench, p95, verdict
from domain.identity.sessions import start_session
from domain.identity.tokens import Tokens
from domain.identity.users import User, create_user
from domain.tenancy.members import ensure_member
from domain.tenancy.roles import MemberRole
from models.database import Database, create_engine
from models.roles import Role

SUBSCRIBERS, EVENTS, SECONDS_APART, MOST_MS = 1_000, 40, 0.7, 250
FEED = """subscription($after: String) {
  signalFeed(after: $after) { cursor change occurredAt signal { id status severity title } }
}"""
ACKNOWLEDGE = "mutation($id: ID!) { acknowledgeSignals(ids: [$id]) { userErrors { code } } }"


class Message(NamedTuple):
    text: str | bytes
    received_at: float


def run(bench: Bench) -> None:
    soon = datetime.now(UTC).date() + timedelta(10)
    rows = (f"{n},Account {n},{soon}" for n in range(EVENTS))
    with bench.tenant("feeds") as client:
        bench.run_import(client, {"accounts.csv": "\n".join(("id,name,renewal_date", *rows))})
        [listed] = client.results("{ signals(first: 200) { feedCursor nodes { id } } }", {})
    signals = listed["data"]["signals"]
    ids = [one["id"] for one in signals["nodes"]][:EVENTS]
    tokens = asyncio.run(_sign_in_members(bench, bench.token("feeds")))
    with bench.listening("spine api", [*SPINE, "api", "--port"], bench.environment) as second:
        received = uvloop.run(_listen([bench.url, second], tokens, signals["feedCursor"], ids))

    heard = [list(map(_read, one)) for one in received]
    whole = sum([signal for signal, _ in one] == ids for one in heard)
    delays = [1000 * seconds for one in heard for _, seconds in one]
    median, slow = statistics.median(delays), p95(delays)
    print(f"{SUBSCRIBERS:,} subscribers over two API processes, {len(ids)} events")
    print(f"  {whole:,} got each event once, in order: {verdict(whole == SUBSCRIBERS)}")
    print(f"  from the commit to the client: p50 {median:.0f} ms, p95 {slow:.0f} ms")
    print(f"  {slow / MOST_MS:.2f} of the target, {MOST_MS} ms: {verdict(slow < MOST_MS)}")


async def _sign_in_members(bench: Bench, owners_token: str) -> list[str]:
    """Each is another user, with a session of their own."""
    tokens = Tokens(bench.deployment.settings.secret("jwt_secret"))
    tenant_id, made = tokens.read(owners_token).tenant_id, []
    owner = Database(create_engine(bench.deployment.owner_url))
    api = Database(create_engine(bench.deployment.url_for(Role.API)))
    for number in range(SUBSCRIBERS):
        user = User("benchmark", str(number), f"Member {number}", None)
        async with owner.transaction(tenant_id, user.id) as tx:
            await create_user(tx, user)
            await ensure_member(tx, user.id, role=MemberRole.MEMBER)
        made.append((await start_session(api, tokens, user.id)).access_token)
    for database in (owner, api):
        await database.engine.dispose()
    return made


async def _listen(
    urls: list[str], tokens: list[str], cursor: str, ids: list[str]
) -> list[list[Message]]:
    """This one process stands for every client, so it does as little as it can meanwhile."""
    received: list[list[Message]] = [[] for _ in tokens]
    async with AsyncExitStack() as stack:
        for number, token in enumerate(tokens):
            address = urls[number % len(urls)].replace("http", "ws") + "/graphql"
            opening = connect(address, subprotocols=["graphql-transport-ws"], proxy=None)
            socket = await stack.enter_async_context(opening)
            await _subscribe(socket, token, cursor)
            stack.callback(asyncio.create_task(_record(socket, received[number])).cancel)
        headers = {"Authorization": f"Bearer {tokens[0]}"}
        http = await stack.enter_async_context(httpx.AsyncClient(headers=headers, trust_env=False))
        gc.freeze()
        await asyncio.sleep(3)
        for signal in ids:
            await http.post(
                f"{urls[0]}/graphql", json={"query": ACKNOWLEDGE, "variables": {"id": signal}}
            )
            await asyncio.sleep(SECONDS_APART)
        await asyncio.sleep(3)
    return received


async def _subscribe(socket: ClientConnection, token: str, cursor: str) -> None:
    sign_in = {"type": "connection_init", "payload": {"authorization": f"Bearer {token}"}}
    await socket.send(json.dumps(sign_in))
    await socket.recv()
    operation = {"query": FEED, "variables": {"after": cursor}}
    await socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": operation}))


async def _record(socket: ClientConnection, received: list[Message]) -> None:
    async for text in socket:
        received.append(Message(text, time.time()))  # noqa: PERF401 (it never ends)


def _read(message: Message) -> tuple[str, float]:
    """Its signal, and the seconds since its event was written, just before the commit."""
    event = json.loads(message.text)["payload"]["data"]["signalFeed"]
    written_at = datetime.fromisoformat(event["occurredAt"]).timestamp()
    return event["signal"]["id"], message.received_at - written_at
