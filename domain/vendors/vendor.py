"""What Spine needs to know of a service. Each vendor overrides the parts that it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple

import httpx
from pydantic import BaseModel

from domain.errors import Invalid
from domain.registry.model import EntityType
from domain.vendors.api import Api, Json
from domain.vendors.faults import VendorFault
from domain.vendors.oauth import OAuth
from domain.vendors.webhooks import Delivery, Notice
from domain.vendors.writes import Write, WriteKind, Written


class VendorSettings(BaseModel, extra="forbid", str_strip_whitespace=True):
    """What a tenant says of its account. None of it is secret."""


class Account(NamedTuple):
    id: str  # as the vendor's webhooks name it
    name: str


@dataclass(frozen=True)
class Ask:
    """One page of one type. It may be asked again, by another worker, hours later."""

    type: EntityType
    since: datetime | None  # only what changed from then on, overlap included; None for all
    until: datetime  # when the load began: later changes may be left to the next
    position: Any = None  # the last page's `next`
    is_sample: bool = False  # no more than `SAMPLE_SIZE` are wanted, so no later page is asked for


@dataclass(frozen=True)
class Page:
    records: Mapping[str, Json] = field(default_factory=dict)  # by id, as a JSON export has them
    deleted: Sequence[str] = ()
    merged: Mapping[str, str] = field(default_factory=dict)  # the survivor, by the id that is gone
    next: Any = None  # JSON; None on the last page
    pause: timedelta = timedelta(0)  # before the next call, to leave the account some of its quota


SAMPLE_SIZE = 100


class Vendor:
    """One account at a vendor. It keeps nothing between calls."""

    name: ClassVar[str]
    label: ClassVar[str]
    token_help: ClassVar[str | None]  # which token to paste; None if it takes none
    Settings: ClassVar[type[VendorSettings]] = VendorSettings
    headers: ClassVar[Mapping[str, str]] = {}
    types: ClassVar[tuple[str, ...]] = ()  # that it fetches
    partly_listed: ClassVar[tuple[str, ...]] = ()  # types whose lists leave some records out
    overlap: ClassVar[timedelta] = timedelta(minutes=15)  # how late a change may show up
    memory: ClassVar[timedelta] = timedelta(days=14)  # how far back it tells of changes

    def __init__(self, settings: VendorSettings) -> None:
        self.settings = settings

    @property
    def api_url(self) -> str:
        raise Invalid(f"{self.label} has no API")

    @property
    def oauth(self) -> OAuth | None:
        return None

    def settings_in(self, grant: Json) -> Json:
        """What the token reply says of the account."""
        return {}

    def fault_in(self, response: httpx.Response) -> VendorFault | None:
        """The fault in a reply, where its status alone would mislead."""
        return None

    async def identify(self, api: Api) -> Account:
        raise Invalid(f"{self.label} has no accounts")

    async def fetch(self, api: Api, ask: Ask) -> Page:
        raise Invalid(f"{self.label} has no records")

    async def look_up(self, api: Api, type_: EntityType, keys: Sequence[str]) -> Page:
        """Up to `SAMPLE_SIZE` records that a webhook or an action named, as they are now."""
        return Page()

    @classmethod
    def verify(cls, delivery: Delivery, secret: str) -> str:
        """Returns its signature, which identifies a replay. Raises if it is forged or stale."""
        raise Invalid(f"{cls.label} sends no signed webhooks")

    @classmethod
    def signs_webhooks(cls) -> bool:
        return "verify" in vars(cls)

    @classmethod
    def notices_in(cls, delivery: Delivery) -> Sequence[Notice]:
        return ()

    def can_write(self, kind: WriteKind, type_: str | None, field: str | None) -> bool:
        return False

    def check_place(self, place: str | None) -> None:
        """Raises unless a write may go to this repository or channel."""

    async def write(self, api: Api, write: Write) -> Written:
        """With `may_be_done`, it must not do again what an earlier attempt did."""
        raise Invalid(f"Spine writes nothing to {self.label}")
