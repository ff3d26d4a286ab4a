"""The OAuth 2.0 code flow and its refresh, as vendors of records have them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from authlib.oauth2 import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from pydantic import BaseModel, Field

from domain.http import open_client
from domain.vendors.api import (
    Json,
    exchange,
    expecting_replies_of,
    json_of,
    usual_fault,
)
from domain.vendors.faults import Refused, Throttled, Unauthorised, VendorDown

_EARLY = timedelta(minutes=1)
_OUR_MISTAKES = (
    "invalid_client",
    "invalid_client_id",
    "incorrect_client_credentials",
    "bad_client_secret",
)
_THEIR_OUTAGES = ("internal_error", "fatal_error", "service_unavailable")

Token = Annotated[str, Field(pattern=r"^[!-~]+$", max_length=8_000)]


class Grant(BaseModel, frozen=True, hide_input_in_errors=True):
    access_token: Token = Field(repr=False)
    refresh_token: Token | None = Field(None, repr=False)
    expires_at: datetime | None = None

    @property
    def is_expiring(self) -> bool:
        return self.expires_at is not None and self.expires_at - _EARLY < datetime.now(UTC)


@dataclass(frozen=True)
class OAuth:
    authorize_url: str
    token_url: str
    scope: str
    has_pkce: bool = False
    extra: Mapping[str, str] = field(default_factory=dict)  # for the authorization request

    def moved_to(self, url: str) -> Self:
        """With the same paths under another address."""
        authorize, token = (
            url + "/" + one.split("/", 3)[3] for one in (self.authorize_url, self.token_url)
        )
        return replace(self, authorize_url=authorize, token_url=token)


@dataclass(frozen=True)
class Client:
    """Spine, as the operator has registered it with one vendor."""

    label: str
    oauth: OAuth
    id: str
    secret: str = field(repr=False)
    callback_url: str

    def authorization_url(self, state: str, verifier: str) -> str:
        oauth, more = self.oauth, dict(self.oauth.extra)
        if oauth.has_pkce:
            more["code_challenge"] = create_s256_code_challenge(verifier)
            more["code_challenge_method"] = "S256"
        return prepare_grant_uri(
            oauth.authorize_url, self.id, "code", self.callback_url, oauth.scope, state, **more
        )

    async def redeem(self, code: str, verifier: str) -> tuple[Grant, Json]:
        proof = {"code_verifier": verifier} if self.oauth.has_pkce else {}
        form = prepare_token_request(
            "authorization_code", "", self.callback_url, code=code, **proof
        )
        return await self._ask(form, None)

    async def refresh(self, refresh_token: str) -> Grant:
        form = prepare_token_request("refresh_token", refresh_token=refresh_token)
        return (await self._ask(form, refresh_token))[0]

    async def _ask(self, form: str, kept: str | None) -> tuple[Grant, Json]:
        """No reply is quoted, since it could echo a secret."""
        url, kind = self.oauth.token_url, {"Content-Type": "application/x-www-form-urlencoded"}
        auth = ClientAuth(self.id, self.secret, "client_secret_post")
        _, headers, form = auth.prepare("POST", url, kind, form)
        async with open_client(url, headers) as http:
            response = await exchange(
                http, http.build_request("POST", url, content=form), self.label
            )
        if isinstance(fault := usual_fault(self.label, response), Throttled | VendorDown):
            raise fault
        with expecting_replies_of(self.label):
            reply = json_of(response)
            if reply.get("error") in _OUR_MISTAKES:
                raise Refused(f"{self.label} does not accept this installation's client secret")
            if reply.get("error") in _THEIR_OUTAGES:
                raise VendorDown(f"{self.label} cannot give a token just now")
            if fault or reply.get("error"):  # GitHub and Slack refuse with status 200
                raise Unauthorised(f"{self.label} no longer accepts the authorization")
            lifetime = timedelta(seconds=int(reply.get("expires_in") or 0))
            grant = Grant(
                access_token=reply["access_token"],
                refresh_token=reply.get("refresh_token") or kept,
                expires_at=datetime.now(UTC) + lifetime if lifetime else None,
            )
        return grant, reply
