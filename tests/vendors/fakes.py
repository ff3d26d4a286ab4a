"""Every mock vendor, on one loopback server."""

import socket
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.routing import Mount

from domain.connectors.registration import Registration
from tests.harness.loopback import listening
from tests.vendors.fake import CLIENT_ID, CLIENT_SECRET, WEBHOOK_SECRET
from tests.vendors.fake_endpoint import FakeEndpoint
from tests.vendors.fake_github import FakeGitHub
from tests.vendors.fake_hubspot import FakeHubSpot
from tests.vendors.fake_model import FakeModel
from tests.vendors.fake_salesforce import FakeSalesforce
from tests.vendors.fake_slack import FakeSlack
from tests.vendors.fake_stripe import FakeStripe
from tests.vendors.fake_zendesk import FakeZendesk

FAKES = (FakeHubSpot, FakeSalesforce, FakeStripe, FakeZendesk, FakeGitHub, FakeEndpoint, FakeSlack)
PUBLIC_URL = "https://spine.example"  # never called: tests put the stack's address in its place
APP_PAGE = "https://app.example/connected"


@asynccontextmanager
async def running_vendors():
    """The mocks by name, and the settings that lead to them."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        fakes = {fake.name: fake(f"{url}/{fake.name}") for fake in FAKES}
        model = FakeModel(f"{url}/model")
        served = fakes | {model.name: model}
        app = Starlette(
            routes=[Mount(f"/{name}", routes=one.routes()) for name, one in served.items()]
        )
        client = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}
        vendors = {
            name: Registration(
                api_url=one.url, oauth_url=one.url, webhook_secret=WEBHOOK_SECRET, **client
            )
            for name, one in fakes.items()
        }
        settings = {"vendors": vendors, "public_url": PUBLIC_URL, "return_urls": [APP_PAGE]}
        settings |= {"outbound_hosts": [url.removeprefix("http://")], **model.settings}
        async with listening(app, listener):
            yield served, settings
