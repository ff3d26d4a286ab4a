"""An address of the tenant's own, to which actions send Standard Webhooks."""

import asyncio
import socket
from datetime import UTC, datetime
from typing import Annotated

import httpx
import orjson
from pydantic import AfterValidator, Field
from standardwebhooks import Webhook

from domain.http import tls_context
from domain.identity.addresses import SecureUrl
from domain.vendors.api import retry_after
from domain.vendors.faults import Refused, Throttled, VendorDown
from domain.vendors.outbound import AllowList, name_and_port
from domain.vendors.vendor import Vendor, VendorSettings
from domain.vendors.writes import Write, Written

SECONDS = 20.0
_CONNECTING = httpx.Timeout(None, connect=5)


def _sendable(url: str) -> str:
    try:
        name_and_port(httpx.URL(url))[0].encode("idna")
    except httpx.InvalidURL as error:
        raise ValueError(str(error)) from None
    return url


class EndpointSettings(VendorSettings):
    url: Annotated[SecureUrl, AfterValidator(_sendable)] = Field(
        max_length=2_000, description="On a host that the operator has listed. Members see it."
    )


class Endpoint(Vendor):
    name = "endpoint"
    label = "The endpoint"
    token_help = None
    Settings = EndpointSettings
    settings: EndpointSettings

    @property
    def url(self) -> httpx.URL:
        return httpx.URL(self.settings.url)

    async def deliver(self, allowed: AllowList, secret: str, write: Write) -> Written:
        """Each attempt has the same id and body, by which the receiver knows a repeat."""
        event = {"type": write.title, "timestamp": write.started_at, "data": write.value}
        body, now = orjson.dumps(event | {"spine": write.cites}), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "user-agent": "Spine",
            "webhook-id": write.marker,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret).sign(write.marker, now, body.decode()),
        }
        try:
            async with asyncio.timeout(SECONDS):
                response = await _post(allowed, self.url, headers, body)
        except (OSError, httpx.HTTPError) as error:
            raise VendorDown(f"the endpoint did not answer ({type(error).__name__})") from None
        if response.is_success:
            return Written(None, write.marker)
        answer = f"the endpoint answered with status {response.status_code}"
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise Throttled(answer, retry_after(response))
        if response.is_server_error or response.status_code == httpx.codes.REQUEST_TIMEOUT:
            raise VendorDown(answer)
        raise Refused(
            f"{answer}, and Spine follows no redirect" if response.is_redirect else answer
        )


async def _post(
    allowed: AllowList, url: httpx.URL, headers: dict[str, str], body: bytes
) -> httpx.Response:
    """To the very addresses that were checked, and through no proxy. The reply's body is unread."""
    allowed.check_host(url)
    host, port = name_and_port(url)
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = [str(one[4][0]) for one in found]
    allowed.check_addresses(url, addresses)
    async with httpx.AsyncClient(
        verify=tls_context(), trust_env=False, timeout=_CONNECTING
    ) as http:
        for address in addresses:
            try:
                async with http.stream(
                    "POST",
                    url.copy_with(host=address),
                    headers=headers | {"host": url.netloc.decode()},
                    content=body,
                    extensions={"sni_hostname": host},
                ) as response:
                    return response
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
    raise VendorDown("the endpoint could not be reached")
