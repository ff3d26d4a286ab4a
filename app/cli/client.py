"""Client commands use only the public API."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
from httpx_sse import EventSource

from app.cli.terminal import CommandError
from app.local.home import Home
from app.local.sign_in import find_sign_in
from app.operations import command_operation
from app.settings import Settings
from domain.http import is_loopback

Json = dict[str, Any]

_WORK_SECONDS = 600


class Client:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def results(self, operation: str, variables: Mapping[str, Any]) -> Iterator[Json]:
        """One result for a query or a mutation, and any number for a subscription."""
        body = {"query": operation, "variables": variables}
        accept = {"Accept": "text/event-stream"}
        with self._http.stream("POST", "graphql", json=body, headers=accept) as response:
            _check(response)
            for event in EventSource(response).iter_sse():
                if event.event == "complete":
                    return
                if event.data:
                    yield json.loads(event.data)
        raise httpx.ReadError("the server closed the stream")

    def stream(self, name: str, **variables: Any) -> Iterator[Json]:
        """The value of the one root field, from each result of a command's own operation."""
        for result in self.results(command_operation(name), variables):
            if result.get("errors"):
                raise CommandError(result["errors"][0]["message"])
            yield from result["data"].values()

    def run(self, name: str, **variables: Any) -> Any:
        [value] = self.stream(name, **variables)
        return value

    def mutate(self, name: str, **variables: Any) -> Json:
        payload: Json = self.run(name, **variables)
        for refusal in payload["userErrors"]:
            raise CommandError(f"Refused: {refusal['message']}.")
        return payload

    def wait_for(self, field: str, name: str, **variables: Any) -> Any:
        """Run an operation until a worker has filled in one of its fields."""
        return self.wait_until(lambda value: value[field] is not None, name, **variables)[field]

    def wait_until(self, is_done: Callable[[Any], bool], name: str, **variables: Any) -> Any:
        deadline = time.monotonic() + _WORK_SECONDS
        while not is_done(value := self.run(name, **variables)):
            if time.monotonic() > deadline:
                raise CommandError(
                    "No worker has done this yet. Is one running? See `deadLetters`."
                )
            time.sleep(0.1)
        return value

    def pages(self, name: str, **variables: Any) -> Iterator[Json]:
        """Every node of an operation's connection."""
        after, has_next = None, True
        while has_next:
            page = self.run(name, after=after, **variables)
            yield from page["nodes"]
            after, has_next = page["pageInfo"]["endCursor"], page["pageInfo"]["hasNextPage"]

    def upload(
        self,
        files: Sequence[Path],
        choices: Mapping[str, str | None],
        *,
        route: str = "imports",
        dry_run: bool = False,
    ) -> Json:
        with ExitStack() as stack:
            try:
                parts = [
                    ("files", (_label(one), stack.enter_context(one.open("rb")))) for one in files
                ]
            except OSError as error:  # such as too many open at once
                raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
            form = {name: str(value) for name, value in choices.items() if value is not None}
            response = self._http.post(
                f"api/v1/{route}",
                files=parts,
                data=form,
                params={"dryRun": True} if dry_run else {},
            )
        body = _body(response)
        if "refused" not in body:  # otherwise the caller reports each file's own cause
            _check(response)
        return body

    def send_links(self, file: Path, content: bytes, choices: Mapping[str, str | None]) -> Json:
        form = {name: value for name, value in choices.items() if value}
        parts = {"file": (_label(file), content)}
        response = self._http.post("api/v1/data-links", files=parts, data=form)
        _check(response)
        return _body(response)

    def download(self, path: str, **parameters: str) -> str:
        response = self._http.get(path, params=parameters)
        _check(response)
        return response.content.decode()


@contextmanager
def connect(settings: Settings, local_tenant: str | None = None) -> Iterator[Client]:
    url, token = settings.url, settings.token.get_secret_value() if settings.token else None
    local = find_sign_in(Home(settings.home))
    if url is None and local is None:
        raise CommandError("No server: start `spine serve`, or set SPINE_URL and SPINE_TOKEN.")
    if local and (url is None or _is_same(url, local.url)):  # its tokens go to no other server
        url = local.url
        if local_tenant or token is None:
            token = local.tokens.get(local_tenant or "local")
    elif local_tenant:
        raise CommandError("--tenant is for the local server. Elsewhere, the token names it.")
    if token is None:
        name = local_tenant or "NAME"
        raise CommandError(f"Set SPINE_TOKEN. `spine token --tenant {name}` prints one.")
    with client_for(str(url), token) as client:
        yield client


@contextmanager
def client_for(url: str, token: str) -> Iterator[Client]:
    try:
        with httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(600, connect=10),
            trust_env=not is_loopback(str(httpx.URL(url))),  # a proxy cannot reach this machine
        ) as http:
            yield Client(http)
    except (httpx.TransportError, httpx.InvalidURL) as error:
        raise CommandError(f"No answer from Spine at {url}: {error}") from error


def _is_same(url: str, local_url: str) -> bool:
    return url.rstrip("/").replace("//localhost:", "//127.0.0.1:") == local_url


def _label(file: Path) -> str:
    """A name on disk need not be valid text."""
    return file.name.encode(errors="replace").decode()


def _body(response: httpx.Response) -> Json:
    is_json = response.headers.get("content-type", "").startswith("application/json")
    return dict(json.loads(response.read())) if is_json else {}


def _check(response: httpx.Response) -> None:
    if not response.is_success:
        errors = _body(response).get("errors")
        status = f"{response.url} answered {response.status_code} {response.reason_phrase}"
        raise CommandError(errors[0]["message"] if errors else status)
