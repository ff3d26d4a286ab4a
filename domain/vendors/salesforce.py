"""Salesforce, through SOQL. It pages by id, since a query locator would not outlast a pause."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from typing import Annotated, ClassVar

import httpx
from pydantic import AfterValidator, Field

from domain.errors import Invalid
from domain.registry.currencies import currency_code
from domain.registry.model import EntityType
from domain.vendors.api import Api, Json, json_of
from domain.vendors.faults import Refused, Throttled, VendorFault
from domain.vendors.oauth import OAuth
from domain.vendors.salesforce_soql import DATA, OBJECTS, field_names, query, quoted
from domain.vendors.salesforce_writes import PEOPLE, change_field, create_task
from domain.vendors.vendor import SAMPLE_SIZE, Account, Ask, Page, Vendor, VendorSettings
from domain.vendors.writes import Write, WriteKind, Written

_PAGE_SIZE = 2_000
_HOST = re.compile(r"(?:https://)?([a-z0-9.-]+\.salesforce\.com)(?:/.*)?")
_USAGE = re.compile(r"(?<![\w-])api-usage=([0-9]+)/([0-9]+)")
_SHARE_OF_QUOTA = 0.9
SPARING_PAUSE = timedelta(minutes=10)
_WORKED_OUT = ("created_at", "updated_at", "is_closed", "is_won")


def _instance_url(given: str) -> str:
    if match := _HOST.fullmatch(given.lower()):
        return f"https://{match[1]}"
    raise ValueError("give the org's address, such as example.my.salesforce.com")


def _currency(given: str) -> str:
    if code := currency_code(given):
        return code
    raise ValueError("give a currency's code, such as EUR")


class SalesforceSettings(VendorSettings):
    instance_url: Annotated[str, AfterValidator(_instance_url)] | None = Field(
        None, description="Such as https://example.my.salesforce.com. A pasted token needs it."
    )
    currency: Annotated[str, AfterValidator(_currency)] | None = Field(
        None, description="The org's, if it has only one: its records do not say which."
    )


class Salesforce(Vendor):
    name = "salesforce"
    label = "Salesforce"
    token_help = "A session's access token. It is short-lived, so prefer OAuth."
    Settings = SalesforceSettings
    settings: SalesforceSettings
    # Or any change to a case or a lead would run the rules that give it a new owner.
    headers: ClassVar[Mapping[str, str]] = {"Sforce-Auto-Assign": "FALSE"}
    types = tuple(OBJECTS)

    @property
    def api_url(self) -> str:
        if self.settings.instance_url is None:
            raise Invalid("give the org's instance_url", field="settings")
        return self.settings.instance_url

    @property
    def oauth(self) -> OAuth:
        url = f"{self.settings.instance_url or 'https://login.salesforce.com'}/services/oauth2"
        return OAuth(f"{url}/authorize", f"{url}/token", "api offline_access", has_pkce=True)

    def settings_in(self, grant: Json) -> Json:
        return {"instance_url": grant.get("instance_url")}

    def fault_in(self, response: httpx.Response) -> VendorFault | None:
        if response.is_client_error and "REQUEST_LIMIT_EXCEEDED" in response.text:
            return Throttled("the org has used up its daily API calls", timedelta(hours=1))
        return None

    async def identify(self, api: Api) -> Account:
        [org] = await query(api, "SELECT Id, Name FROM Organization")
        return Account(org["Id"], org["Name"])

    async def fetch(self, api: Api, ask: Ask) -> Page:
        selection, after = ask.position or (await _selection(api, ask.type), None)
        conditions = [f"Id > {quoted(after)}"] if after else []
        if ask.since:
            conditions.append(f"SystemModstamp >= {ask.since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}")
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        size, verb = (SAMPLE_SIZE, "query") if ask.is_sample else (_PAGE_SIZE, "queryAll")
        soql = f"{selection}{where} ORDER BY Id LIMIT {size}"
        response = await api.send("GET", f"{DATA}/{verb}", params={"q": soql})
        reply = json_of(response)
        rows = reply["records"]
        following = (selection, rows[-1]["Id"]) if len(rows) == size or not reply["done"] else None
        return replace(self._page(ask.type, rows), next=following, pause=_pause_after(response))

    async def look_up(self, api: Api, type_: EntityType, keys: Sequence[str]) -> Page:
        soql = f"{await _selection(api, type_)} WHERE Id IN ({', '.join(map(quoted, keys))})"
        return self._page(type_, await query(api, soql))

    def can_write(self, kind: WriteKind, type_: str | None, field: str | None) -> bool:
        if kind is WriteKind.TASK:
            return type_ in OBJECTS and type_ != "activity"
        is_worked_out = field in _WORKED_OUT or (field == "name" and type_ in PEOPLE)
        return kind is WriteKind.FIELD and type_ in OBJECTS and not is_worked_out

    async def write(self, api: Api, write: Write) -> Written:
        assert write.target
        if not write.target.id.isalnum():  # a file can give a record any id, and it goes in a path
            raise Refused(f"{write.target.id} is no id of Salesforce's")
        if write.kind is WriteKind.TASK:
            return await create_task(api, write.target, write)
        return await change_field(api, write.target, write, self.settings.currency)

    def _page(self, type_: EntityType, rows: Sequence[Json]) -> Page:
        currency = self.settings.currency if "currency" in type_.field else None
        gone = [row for row in rows if row.get("IsDeleted")]
        return Page(
            {row["Id"]: _record(row, currency) for row in rows if not row.get("IsDeleted")},
            [row["Id"] for row in gone],
            {row["Id"]: row["MasterRecordId"] for row in gone if row.get("MasterRecordId")},
        )


async def _selection(api: Api, type_: EntityType) -> str:
    names = await field_names(api, type_)
    names += ["Owner.Name"] * ("OwnerId" in names)
    return f"SELECT {', '.join(names)} FROM {OBJECTS[type_.name]}"


def _record(row: Json, currency: str | None) -> Json:
    record = {"CurrencyIsoCode": currency, **row} if currency else dict(row)
    if owner := record.pop("Owner", None):
        record["OwnerId"] = owner["Name"]
    return record


def _pause_after(response: httpx.Response) -> timedelta:
    """The day's quota is shared with all else that the org has connected."""
    usage = _USAGE.search(response.headers.get("sforce-limit-info", ""))
    is_short = usage and int(usage[1]) >= _SHARE_OF_QUOTA * int(usage[2])
    return SPARING_PAUSE if is_short else timedelta(0)
