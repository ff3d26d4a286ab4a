"""Zendesk Support."""

import hmac
import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

import orjson
from pydantic import AfterValidator, Field

from domain.registry.model import EntityType
from domain.vendors import zendesk_records as records
from domain.vendors.api import Api
from domain.vendors.faults import Refused
from domain.vendors.oauth import OAuth
from domain.vendors.vendor import Account, Ask, Page, Vendor, VendorSettings
from domain.vendors.webhooks import Delivery, Notice, check_fresh, check_signature
from domain.vendors.writes import Write, WriteKind, Written
from domain.vendors.zendesk_records import RESOURCES, ROOT
from domain.vendors.zendesk_writes import WRITABLE, add_note, change_field, read_note

_TYPES = {resource.name: type_ for type_, resource in RESOURCES.items()}
_SUBDOMAIN = re.compile(r"(?:https?://)?([a-z0-9][a-z0-9-]{0,62})(?:\.zendesk\.com(?:/.*)?)?")
_SUBJECT = re.compile(rf"zen:({'|'.join(_TYPES)}):([0-9]+)")


def _subdomain(given: str) -> str:
    if match := _SUBDOMAIN.fullmatch(given.lower()):
        return match[1]
    raise ValueError("give the account's address, such as example.zendesk.com")


class ZendeskSettings(VendorSettings):
    subdomain: Annotated[
        str, Field(description="The example of example.zendesk.com."), AfterValidator(_subdomain)
    ]


class Zendesk(Vendor):
    name = "zendesk"
    label = "Zendesk"
    token_help = "An admin's OAuth access token. An API token will not do."
    Settings = ZendeskSettings
    settings: ZendeskSettings
    types = tuple(RESOURCES)
    partly_listed = ("ticket",)  # its list leaves out those that are archived
    overlap = timedelta(hours=1)

    @property
    def api_url(self) -> str:
        return f"https://{self.settings.subdomain}.zendesk.com"

    @property
    def oauth(self) -> OAuth:
        url, scope = f"{self.api_url}/oauth", "read tickets:write users:write organizations:write"
        return OAuth(f"{url}/authorizations/new", f"{url}/tokens", scope, has_pkce=True)

    async def identify(self, api: Api) -> Account:
        if (await api.get(f"{ROOT}/users/me"))["user"]["role"] != "admin":
            raise Refused("connect as one of Zendesk's admins, since others may not see everything")
        return Account(self.settings.subdomain, f"{self.settings.subdomain}.zendesk.com")

    async def fetch(self, api: Api, ask: Ask) -> Page:
        return await records.fetch(api, ask)

    async def look_up(self, api: Api, type_: EntityType, keys: Sequence[str]) -> Page:
        if type_.name == "activity":
            return Page(dict([note for key in keys for note in await read_note(api, key)]))
        return await records.look_up(api, RESOURCES[type_.name], keys)

    @classmethod
    def verify(cls, delivery: Delivery, secret: str) -> str:
        sent_at = delivery.headers["x-zendesk-webhook-signature-timestamp"]
        expected = hmac.digest(secret.encode(), sent_at.encode() + delivery.body, "sha256")
        given = delivery.headers["x-zendesk-webhook-signature"]
        signature = check_signature(b64encode(expected).decode(), [given])
        check_fresh(datetime.fromisoformat(sent_at).timestamp())
        return signature

    @classmethod
    def notices_in(cls, delivery: Delivery) -> Sequence[Notice]:
        """A trigger's body is whatever its author wrote, so it may name nothing."""
        match = _SUBJECT.fullmatch(str(orjson.loads(delivery.body).get("subject")))
        return [Notice(None, _TYPES[match[1]], match[2]) if match else Notice(None)]

    def can_write(self, kind: WriteKind, type_: str | None, field: str | None) -> bool:
        if kind is WriteKind.NOTE:
            return type_ == "ticket"
        return kind is WriteKind.FIELD and field in WRITABLE.get(type_ or "", ())

    async def write(self, api: Api, write: Write) -> Written:
        assert write.target
        if not write.target.id.isdecimal():  # a file can give a record any id
            raise Refused(f"{write.target.id} is no id of Zendesk's")
        do = add_note if write.kind is WriteKind.NOTE else change_field
        return await do(api, write.target, write)
