"""Spine's own JSON web tokens. One proves who is calling; rights come from the membership, live."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from jose import ExpiredSignatureError, JOSEError, jwt

from domain.errors import Invalid, Unauthenticated

_ALGORITHM = "HS256"
_SHORTEST_SECRET = 32

# What python-jose raises for a token that is not one.
MALFORMED = (JOSEError, TypeError, ValueError, OverflowError, RecursionError)


class Audience(StrEnum):
    """A token is good for one purpose only."""

    ACCESS = "spine"
    REFRESH = "spine:refresh"
    STREAM = "spine:stream"


class Claims(NamedTuple):
    tenant_id: UUID
    user_id: str
    session_id: str | None
    all: dict[str, Any]


@dataclass(frozen=True)
class Tokens:
    secret: str

    def __post_init__(self) -> None:
        if len(self.secret) < _SHORTEST_SECRET:
            raise Invalid(f"the token secret must have at least {_SHORTEST_SECRET} characters")

    def issue(
        self,
        tenant_id: UUID,
        user_id: str,
        lifetime: timedelta,
        audience: Audience = Audience.ACCESS,
        **more: Any,
    ) -> str:
        now = datetime.now(UTC)
        claims = {"sub": user_id, "tenant": str(tenant_id), "aud": audience.value, **more}
        return jwt.encode(claims | {"iat": now, "exp": now + lifetime}, self.secret, _ALGORITHM)

    def read(self, token: str, audience: Audience = Audience.ACCESS) -> Claims:
        try:
            claims = _verified(token, self.secret, audience)
        except ExpiredSignatureError as error:
            raise Unauthenticated("the token has expired") from error
        except MALFORMED as error:
            raise Unauthenticated("the token is not valid") from error
        if claims.all["exp"] < int(time.time()):  # since it was verified
            raise Unauthenticated("the token has expired")
        return claims


@lru_cache(4_096)
def _verified(token: str, secret: str, audience: Audience) -> Claims:
    required = {"require_exp": True, "require_aud": True, "require_sub": True}
    claims = jwt.decode(token, secret, [_ALGORITHM], audience=audience.value, options=required)
    return Claims(UUID(str(claims.get("tenant"))), claims["sub"], claims.get("sid"), claims)


def names_an_issuer(token: str) -> bool:
    """Spine's own do not. It proves nothing, and only says whose keys to check it with."""
    try:
        return "iss" in jwt.get_unverified_claims(token)
    except MALFORMED:
        return False
