"""Calls to a vendor: bounded in time and size, and sent nowhere but to its API."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import orjson

from domain.registry.text import tidy
from domain.vendors.faults import Refused, Throttled, Unauthorised, VendorDown, VendorFault

Json = dict[str, Any]

SECONDS = 60.0
MOST_BYTES = 64 * 1024 * 1024
_LONGEST_MESSAGE = 500
_TRANSPORT_HEADERS = ("content-encoding", "content-length")


@dataclass(frozen=True)
class Api:
    label: str
    url: str
    http: httpx.AsyncClient
    token: Callable[[str | None], Awaitable[str]]  # takes any token just rejected
    fault_in: Callable[[httpx.Response], VendorFault | None]

    async def get(self, path: str, **params: Any) -> Any:
        return json_of(await self.send("GET", path, params=params or None))

    async def post(self, path: str, body: Any) -> Any:
        return json_of(await self.send("POST", path, json=body))

    async def send(
        self, method: str, path: str, *, accepting: Collection[int] = (), **options: Any
    ) -> httpx.Response:
        """`path` may be a whole address from the vendor. Statuses in `accepting` never raise."""
        url = self.url + path if path.startswith("/") else path
        if not url.startswith(f"{self.url}/"):
            raise Refused(f"{self.label} gave a link that leads away from its API")
        token = await self.token(None)
        try:
            return await self._attempt(method, url, token, accepting, options)
        except Unauthorised:
            if (renewed := await self.token(token)) == token:
                raise
            return await self._attempt(method, url, renewed, accepting, options)

    async def _attempt(
        self, method: str, url: str, token: str, accepting: Collection[int], options: Json
    ) -> httpx.Response:
        request = self.http.build_request(method, url, **options)
        request.headers["Authorization"] = f"Bearer {token}"
        response = await exchange(self.http, request, self.label)
        fault = self.fault_in(response) or usual_fault(self.label, response)
        if fault and response.status_code not in accepting:
            fault.args = (str(fault).replace(token, "…")[:_LONGEST_MESSAGE],)
            raise fault
        return response


async def exchange(http: httpx.AsyncClient, request: httpx.Request, label: str) -> httpx.Response:
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS):
            response = await http.send(request, stream=True)
            try:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        raise Refused(f"{label} answered at too great a length")
            finally:
                await response.aclose()
    except TimeoutError:
        raise VendorDown(f"{label} took too long to answer") from None
    except httpx.HTTPError as error:
        raise VendorDown(f"{label} could not be reached ({type(error).__name__})") from None
    headers = [one for one in response.headers.multi_items() if one[0] not in _TRANSPORT_HEADERS]
    return httpx.Response(
        response.status_code, headers=headers, content=bytes(body), request=request
    )


def usual_fault(label: str, response: httpx.Response) -> VendorFault | None:
    status = response.status_code
    if response.is_success:
        return None
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return Throttled(f"{label} asks for fewer calls", retry_after(response))
    if status == httpx.codes.UNAUTHORIZED:
        return Unauthorised(f"{label} does not accept the token")
    if response.is_server_error or status == httpx.codes.REQUEST_TIMEOUT:
        return VendorDown(f"{label} answered with status {status}")
    return Refused(f"{label} answered with status {status}: {tidy(response.text[:10_000])}", status)


def retry_after(response: httpx.Response) -> timedelta | None:
    given = response.headers.get("retry-after", "")
    try:
        return timedelta(seconds=float(given))
    except (ValueError, OverflowError):
        try:
            return parsedate_to_datetime(given) - datetime.now(UTC)
        except (ValueError, TypeError):
            return None


def json_of(response: httpx.Response) -> Any:
    return orjson.loads(response.content)


@contextmanager
def expecting_replies_of(label: str) -> Iterator[None]:
    """Vendors read replies as documented. One of another shape is then an outage, not a bug."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise VendorDown(f"{label} gave an answer that Spine cannot read") from error
