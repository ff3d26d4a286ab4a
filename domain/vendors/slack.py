"""Slack's Web API, and its signatures. Spine loads nothing from it."""

import hmac
import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import httpx
from pydantic import AfterValidator, BeforeValidator, Field

from domain.errors import Invalid
from domain.hitl.items import HitlKind
from domain.vendors.api import Api, json_of, retry_after
from domain.vendors.faults import Refused, Throttled, Unauthorised, VendorDown, VendorFault
from domain.vendors.oauth import OAuth
from domain.vendors.slack_messages import post_once
from domain.vendors.vendor import Account, Vendor, VendorSettings
from domain.vendors.webhooks import Delivery, check_fresh, check_signature
from domain.vendors.writes import Write, Written

_SCOPES = "chat:write,channels:history,groups:history,commands"
_BAD_TOKEN = ("invalid_auth", "not_authed", "token_expired", "token_revoked", "account_inactive")
_OUTAGES = (
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "team_added_to_org",
    "org_login_required",
)
_ADVICE = {
    "not_in_channel": "invite the app to the channel",
    "channel_not_found": "check the channel's id, and invite the app to it",
    "missing_scope": f"give the app the scopes {_SCOPES}",
}


def _channel_id(text: str) -> str:
    if re.fullmatch(r"[CG][A-Z0-9]{6,30}", text):
        return text
    raise ValueError("give the channel's id, such as C0123456789, which its details show")


def _postable(kind: HitlKind) -> HitlKind:
    if kind is HitlKind.MEMORY_SHARE:
        raise ValueError("a memory is private until its sharing is approved, so it is not posted")
    return kind


_IN_CAPITALS = BeforeValidator(lambda given: given.upper() if isinstance(given, str) else given)
Channel = Annotated[str, AfterValidator(_channel_id)]
PostedKind = Annotated[HitlKind, _IN_CAPITALS, AfterValidator(_postable)]
SeverityName = Annotated[Literal["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"], _IN_CAPITALS]


class SlackSettings(VendorSettings):
    channel: Channel | None = Field(
        None, description="The id of the channel for signals and items. Without it, none is posted."
    )
    min_severity: SeverityName | None = Field(
        "HIGH", description="Of the signals to post. Null posts none."
    )
    item_kinds: list[PostedKind] = Field(
        [
            kind
            for kind in HitlKind
            if kind not in (HitlKind.MERGE_CANDIDATE, HitlKind.MEMORY_SHARE)
        ],
        max_length=len(HitlKind),
        description="Of the items in the review queue to post.",
    )
    includes_restricted: bool = Field(
        False, description="Also post what tells of a type or field that some member may not see."
    )


class Slack(Vendor):
    name = "slack"
    label = "Slack"
    token_help = "An app's bot token, which starts with xoxb-."
    Settings = SlackSettings
    settings: SlackSettings
    headers: ClassVar[Mapping[str, str]] = {"Content-Type": "application/json; charset=utf-8"}

    @property
    def api_url(self) -> str:
        return "https://slack.com/api"

    @property
    def oauth(self) -> OAuth:
        return OAuth(
            "https://slack.com/oauth/v2/authorize", f"{self.api_url}/oauth.v2.access", _SCOPES
        )

    def fault_in(self, response: httpx.Response) -> VendorFault | None:
        if not response.is_success or (reply := json_of(response))["ok"]:
            return None
        error = reply["error"]
        if error in _BAD_TOKEN:
            return Unauthorised(f"Slack does not accept the token ({error})")
        if error in ("ratelimited", "rate_limited"):
            return Throttled("Slack asks for fewer calls", retry_after(response))
        if error in _OUTAGES:
            return VendorDown(f"Slack answered {error}")
        advice = f": {_ADVICE[error]}" if error in _ADVICE else ""
        return Refused(f"Slack answered {error}{advice}")

    async def identify(self, api: Api) -> Account:
        reply = await api.post("/auth.test", {})
        if "bot_id" not in reply:
            raise Invalid("it would post as a person: paste the app's bot token", field="token")
        return Account(reply["team_id"], reply["team"])

    @classmethod
    def verify(cls, delivery: Delivery, secret: str) -> str:
        sent_at = delivery.headers["x-slack-request-timestamp"]
        digest = hmac.digest(secret.encode(), f"v0:{sent_at}:".encode() + delivery.body, "sha256")
        signature = check_signature(f"v0={digest.hex()}", [delivery.headers["x-slack-signature"]])
        check_fresh(float(sent_at))
        return signature

    def check_place(self, place: str | None) -> None:
        if not (place or self.settings.channel):
            raise Invalid("name a channel, since the connector has none", field="parameters")

    async def write(self, api: Api, write: Write) -> Written:
        channel = str(write.place or self.settings.channel)
        since = write.started_at if write.may_be_done else None
        return Written(None, await post_once(api, channel, write.marker, str(write.body), since))
