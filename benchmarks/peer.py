"""Spine beside PostGraphile: the same questions, tables, policies, tokens and load."""

import json
import statistics
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager
from os import environ
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.asking import ask_any_server
from benchmarks.aws import account_export
from benchmarks.bench import Bench, verdict
from benchmarks.crm import make_crm
from models.roles import Role

FOLDER = Path(__file__).with_name("postgraphile")
RECORDS, FUNCTIONS = 90_000, 2_000  # the functions bring 10,401 entities
CONNECTIONS, SECONDS, ROUNDS = 16, 4, 5

_ENTITY = "id type name sourceSystem sourceId version fields"
_AROUND = """related(first: 20) { nodes { id type name } }
  findings(first: 20) { nodes { id type status explanation } }"""
_PAGE = f"nodes {{ {_ENTITY} }} pageInfo {{ hasNextPage endCursor }}"


class Question(NamedTuple):
    title: str
    ours: str
    theirs: str


ONE_ENTITY = Question(
    "one entity with relations and findings",
    f"query($key: ID!) {{ entity360(id: $key) {{ entity {{ {_ENTITY} }} {_AROUND} }} }}",
    f"query($key: String!) {{ entityById(id: $key) {{ {_ENTITY} {_AROUND} }} }}",
)
PAGE = Question(
    "a page of 50",
    f"query($key: String!) {{ entities(filter: {{types: [$key]}}, first: 50) {{ {_PAGE} }} }}",
    f"""query($key: String!) {{
      allEntities(condition: {{type: $key}}, orderBy: [SORT_NAME_ASC, ID_ASC], first: 50) {{
        {_PAGE}
      }}
    }}""",
)
_WORKLOADS = '{ entities(filter: {types: ["workload"]}, first: 200) { nodes { id } } }'


def run(bench: Bench) -> None:
    with bench.tenant("peer") as client:
        bench.run_import(client, account_export(FUNCTIONS))
        bench.run_import(client, make_crm(RECORDS).files(), source="crm")
    token, *_ = tokens = [bench.token("peer", f"member-{number}") for number in range(CONNECTIONS)]
    bench.run_sql((FOLDER / "schema.sql").read_text(encoding="utf-8"))
    bench.run_sql("VACUUM ANALYZE")
    workloads = ask_any_server(bench.url, token, _WORKLOADS)["entities"]["nodes"]
    keys = {ONE_ENTITY: [one["id"] for one in workloads], PAGE: ["account", "contact", "workload"]}
    print(f"100,000 entities, requests/s{'':18} Spine  PostGraphile")
    with postgraphile(bench) as peer_url:
        for question, asked in keys.items():
            sides = ((bench.url, question.ours), (peer_url, question.theirs))
            for key in asked:
                ours, theirs = (
                    _values(ask_any_server(url, token, query, {"key": key})) for url, query in sides
                )
                if ours != theirs:
                    raise SystemExit(f"The answers differ:\n{ours}\n{theirs}")
            rate, peer_rate = _rates(sides, tokens, asked)
            ratio = f"{rate / peer_rate:.2f} times; target, 1: {verdict(rate >= peer_rate)}"
            print(f"  {question.title:42} {rate:7,.0f} {peer_rate:13,.0f}  {ratio}")
            rate, peer_rate = _rates(sides, [token], asked)
            ratio = f"{rate / peer_rate:.2f} times"
            print(f"    {'one request at a time':40} {rate:7,.0f} {peer_rate:13,.0f}  {ratio}")


def _rates(sides: Sequence[tuple[str, str]], tokens: list[str], keys: list[str]) -> list[float]:
    """They take turns, so that a slow spell falls on both. The first round warms up."""
    _, *rounds = (
        [requests_a_second(url, tokens, query, keys) for url, query in sides]
        for _ in range(1 + ROUNDS)
    )
    return list(map(statistics.median, zip(*rounds, strict=True)))


def postgraphile(bench: Bench) -> AbstractContextManager[str]:
    subprocess.run(["npm", "ci", "--silent", "--no-audit", "--no-fund"], cwd=FOLDER, check=True)
    settings, database = bench.deployment.settings, bench.deployment.url_for(Role.API)
    environment = {
        "PATH": environ["PATH"],
        "NODE_ENV": "production",
        "DATABASE_URL": database.render_as_string(hide_password=False),
        "JWT_SECRET": settings.secret("jwt_secret"),
        "POOL_SIZE": str(settings.api_connections),
    }
    return bench.listening("PostGraphile", ["node", FOLDER / "server.js"], environment)


def requests_a_second(url: str, tokens: list[str], query: str, keys: list[str]) -> float:
    """With a connection for each token."""
    bodies = [json.dumps({"query": query, "variables": {"key": key}}) for key in keys]
    load = {"url": f"{url}/graphql", "tokens": tokens, "bodies": bodies, "seconds": SECONDS}
    given = json.dumps(load)
    result = json.loads(subprocess.check_output(["node", FOLDER / "load.js"], input=given.encode()))
    if result["failures"]:
        raise SystemExit(f"{result['failures']} requests to {url} failed")
    return float(result["rate"])


def _values(data: Any) -> list[Any]:
    """An answer's values in order, whatever they are nested in. Cursors are each server's own."""
    if isinstance(data, dict):
        data = [value for name, value in data.items() if name != "endCursor"]
    return [leaf for one in data for leaf in _values(one)] if isinstance(data, list) else [data]
