"""The data of one operation. An error in it ends the benchmark."""

import httpx

from app.cli.client import Client, Json


def ask(client: Client, operation: str, variables: Json | None = None) -> Json:
    [result] = client.results(operation, variables or {})
    return _data(result)


def ask_any_server(url: str, token: str, operation: str, variables: Json | None = None) -> Json:
    """In plain JSON, since a peer need not stream its answers as Spine's client expects."""
    body = {"query": operation, "variables": variables or {}}
    headers = {"Authorization": f"Bearer {token}"}
    reply = httpx.post(f"{url}/graphql", json=body, headers=headers, trust_env=False, timeout=60)
    return _data(reply.json())


def _data(result: Json) -> Json:
    if "errors" in result:
        raise SystemExit(str(result["errors"]))
    return dict(result["data"])
