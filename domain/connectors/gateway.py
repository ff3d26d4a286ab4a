"""What the operator has set up for reaching the outside."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from domain.connectors.registration import Registration
from domain.connectors.vault import Vault
from domain.errors import Invalid
from domain.http import open_client
from domain.vendors.api import Api
from domain.vendors.oauth import Client
from domain.vendors.outbound import AllowList
from domain.vendors.vendor import Vendor


@dataclass(frozen=True)
class Gateway:
    vault: Vault
    registrations: Mapping[str, Registration]
    public_url: str  # empty if it is not known
    return_urls: Collection[str]
    most_records: int
    outbound: AllowList

    def registration(self, vendor_name: str) -> Registration:
        return self.registrations.get(vendor_name) or Registration()

    def offers_oauth(self, vendor_name: str) -> bool:
        given = self.registration(vendor_name)
        return bool(given.client_id and given.client_secret and self.public_url)

    def client(self, vendor: Vendor) -> Client:
        given, oauth = self.registration(vendor.name), vendor.oauth
        if not (oauth and given.client_id and given.client_secret and self.public_url):
            message = f"the operator has not set up OAuth for {vendor.label}: paste a token"
            raise Invalid(message, field="vendor")
        return Client(
            vendor.label,
            oauth.moved_to(given.oauth_url.rstrip("/")) if given.oauth_url else oauth,
            given.client_id,
            given.client_secret.get_secret_value(),
            f"{self.public_url}/connectors/{vendor.name}/callback",
        )

    @asynccontextmanager
    async def api(
        self, vendor: Vendor, token: Callable[[str | None], Awaitable[str]]
    ) -> AsyncIterator[Api]:
        url = (self.registration(vendor.name).api_url or vendor.api_url).rstrip("/")
        async with open_client(url, vendor.headers) as http:
            yield Api(vendor.label, url, http, token, vendor.fault_in)
