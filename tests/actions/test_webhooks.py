"""Outbound webhooks: signed, sent only where the operator allows, and never sent on."""

from datetime import UTC, datetime
from ipaddress import IPv6Address

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from domain.errors import Invalid
from domain.vendors.endpoint import Endpoint, EndpointSettings
from domain.vendors.faults import Refused
from domain.vendors.outbound import AllowList, is_public
from domain.vendors.signed_webhook import new_signing_secret
from domain.vendors.writes import Write, WriteKind
from tests.harness.live import act, approve, connect_endpoint, execute, propose, reread

PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "169.254.0.0/16")
UNROUTED = (
    "100.64.0.0/10",
    "0.0.0.0/8",
    "224.0.0.0/3",
    "fc00::/7",
    "fe80::/9",
    "ff00::/8",
    "::/127",
)


@pytest.fixture
def receiver(vendors):
    return vendors["endpoint"].new_account()


async def test_it_is_signed_and_a_retry_is_the_same_message(acme, receiver):
    secret = (await connect_endpoint(acme, receiver.url))["webhookSecret"]
    receiver.answers += [Response(status_code=429), Response(status_code=503)]
    done = await act(acme, "send_webhook", event="access.revoke", data={"who": "Zoë"})
    assert (done["state"], done["connectorId"]) == ("EXECUTED", "endpoint")
    assert len(receiver.received) == 3
    assert len({(headers["webhook-id"], body) for headers, body in receiver.received}) == 1
    headers, body = receiver.received[-1]
    event = Webhook(secret).verify(body, headers)
    assert (event["type"], event["data"]) == ("access.revoke", {"who": "Zoë"})
    assert event["spine"]["proposalId"] == done["id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(new_signing_secret()).verify(body, headers)

    for unfit in ({"event": "a b"}, {"data": {"a": "x" * 16_000}}, {"data": [1]}):
        assert (await propose(acme, "send_webhook", **{"event": "a"} | unfit))[0] == "INVALID"


async def test_it_goes_only_to_the_address_that_was_approved(acme, vendors, receiver):
    elsewhere = vendors["endpoint"].new_account()
    await connect_endpoint(acme, receiver.url)
    receiver.answers += [RedirectResponse(elsewhere.url), PlainTextResponse("inner words", 401)]
    errors = [(await act(acme, "send_webhook", event="a"))["run"]["error"] for _ in range(2)]
    assert errors == [
        "the endpoint answered with status 307, and Spine follows no redirect",
        "the endpoint answered with status 401",
    ]

    proposal = await propose(acme, "send_webhook", event="a")
    token = await approve(await acme.colleague("manager", role="manager"), proposal)
    await connect_endpoint(acme, elsewhere.url)
    await execute(acme, proposal, token)
    await acme.settled()
    assert "other settings" in (await reread(acme, proposal))["run"]["error"]
    assert (len(receiver.received), elsewhere.received) == (2, [])

    for url, words in (
        (acme.stack.url, "SPINE_OUTBOUND_HOSTS"),
        (receiver.url.replace("//", "//user:word@"), "password"),
        (receiver.url.replace("http", "ftp"), "https://"),
    ):
        [refusal] = (await connect_endpoint(acme, url))["userErrors"]
        assert words in refusal["message"]


async def test_a_listed_name_reaches_a_private_address_only_if_that_is_listed_too(receiver):
    url = httpx.URL(receiver.url).copy_with(host="localhost")
    write = Write(WriteKind.WEBHOOK, "spine-1", datetime.now(UTC), False, title="a")

    async def deliver(*entries):
        endpoint = Endpoint(EndpointSettings(url=str(url)))
        await endpoint.deliver(AllowList.of(entries), new_signing_secret(), write)

    name, loopback = f"localhost:{url.port}", ("127.0.0.0/8", "::1/128")
    for entries in ((), loopback, (name,), (f"*:{url.port}",), ("localhost", *loopback)):
        with pytest.raises(Refused):
            await deliver(*entries)
    assert receiver.received == []
    await deliver(name, *loopback)
    assert [headers["host"] for headers, _ in receiver.received] == [name]


def test_a_pattern_covers_its_hosts_and_one_port():
    allowed = AllowList.of(["*.Hooks.example", "one.example:8443"])
    for url in (
        "https://A.hooks.example/x",
        "https://a.hooks.example:443",
        "https://one.example:8443",
    ):
        allowed.check_host(httpx.URL(url))
    for host in ("hooks.example", "a.hooks.example.test", "a.hooks.example:8443", "one.example"):
        with pytest.raises(Refused):
            allowed.check_host(httpx.URL(f"https://{host}/.hooks.example"))
    url, public = httpx.URL("https://a.hooks.example"), ["11.0.0.1", "2a00::1"]
    allowed.check_addresses(url, public)
    with pytest.raises(Refused):
        allowed.check_addresses(url, [*public, "10.0.0.1"])
    for entry in ("https://one.example", "one.example:port", ":443"):
        with pytest.raises(Invalid, match="SPINE_OUTBOUND_HOSTS"):
            AllowList.of([entry])


@given(st.one_of(st.ip_addresses(network=network) for network in PRIVATE + UNROUTED))
def test_a_private_address_is_private_however_it_is_wrapped(address):
    forms = [address]
    if address.version == 4:
        forms += [f"{prefix}{address}" for prefix in ("::ffff:", "64:ff9b::", "::")]
        forms.append(IPv6Address(0x2002 << 112 | int(address) << 80))
    assert not any(is_public(str(form)) for form in forms)
