"""A browser's trip to a provider and back, which ends in a code that the app trades for a user.

What is remembered between the steps is in Redis, under a hash of all that must be shown to take
it. So it is good once, in any process, and a wrong guess does not use it up.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlencode

import orjson
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from redis.asyncio import Redis
from redis.exceptions import RedisError

from domain.errors import Forbidden, Invalid, NotFound, SpineError, Unavailable
from domain.identity.federation.oauth import ERROR_CODE, Attempt, Provider
from domain.identity.users import User
from domain.ids import digest
from domain.throttle import Rate, Throttle

TRIP_SECONDS = 10 * 60
CODE_SECONDS = 60
FROM_ONE_ADDRESS = Rate("sign-ins", 100, 60)

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")


@dataclass(frozen=True)
class ProviderFlow:
    providers: Mapping[str, Provider]
    public_url: str
    return_urls: Collection[str]
    redis: Redis

    async def begin(
        self, name: str, browser: str, address: str, return_to: str, challenge: str
    ) -> str:
        """Where to send the browser. `browser` is a secret that only it can show again."""
        provider = self._provider(name)
        if return_to not in self.return_urls:
            raise Invalid("return_to must be SPINE_PUBLIC_URL/ or one of SPINE_RETURN_URLS")
        if not _CHALLENGE.fullmatch(challenge):
            raise Invalid("code_challenge must be a verifier's SHA-256, in base64url, unpadded")
        attempt = Attempt(*(token_urlsafe(32) for _ in Attempt._fields))
        try:
            async with _using_redis():
                await Throttle(self.redis).count(FROM_ONE_ADDRESS, address)
            destination = await provider.authorization_url(attempt)
            trip = (*attempt, return_to, challenge)
            await self._keep(_key("trip", name, browser, attempt.state), trip, TRIP_SECONDS)
        except SpineError as error:
            return _refusal(return_to, error)
        return destination

    async def finish(self, name: str, browser: str, answer: Mapping[str, str]) -> str:
        """Where to send the browser, now that it has brought the provider's answer.

        Each provider has a callback of its own, so one cannot answer for another.
        """
        provider = self._provider(name)
        trip = await self._take(_key("trip", name, browser, answer.get("state")))
        if trip is None:
            raise Invalid("this sign-in has expired, or began in another browser: start again")
        *attempt, return_to, challenge = trip
        try:
            user = await provider.identify(Attempt(*attempt), _code_in(answer))
            code = token_urlsafe(32)
            await self._keep(_key("code", code, challenge), tuple(user), CODE_SECONDS)
        except SpineError as error:
            return _refusal(return_to, error)
        return f"{return_to}#code={code}"

    async def redeem(self, code: str, verifier: str) -> User:
        if not _VERIFIER.fullmatch(verifier):
            raise Invalid("it has 43 to 128 letters, digits and -._~", field="codeVerifier")
        user = await self._take(_key("code", code, create_s256_code_challenge(verifier)))
        if user is None:
            raise NotFound("it is unknown, used, expired, or not this verifier's", field="code")
        return User(*user)

    def _provider(self, name: str) -> Provider:
        if name not in self.providers:
            raise NotFound("there is no such provider: `signInOptions` lists them")
        return self.providers[name]

    async def _keep(self, key: str, values: tuple[Any, ...], seconds: int) -> None:
        async with _using_redis():
            await self.redis.set(key, orjson.dumps(values), ex=seconds)

    async def _take(self, key: str) -> Any:
        async with _using_redis():
            kept = await self.redis.getdel(key)
        return kept and orjson.loads(kept)


def _key(kind: str, *shown: str | None) -> str:
    return f"spine:sign-in:{kind}:{digest(shown)}"


def _code_in(answer: Mapping[str, str]) -> str:
    if code := answer.get("code"):
        return code
    error = answer.get("error", "")
    if error == "access_denied":
        raise Forbidden("the sign-in was declined at the identity provider")
    reason = error if re.fullmatch(ERROR_CODE, error) else "no reason given"
    raise Unavailable(f"the identity provider refused the sign-in ({reason})")


def _refusal(return_to: str, error: SpineError) -> str:
    return f"{return_to}#{urlencode({'error': error.code, 'message': str(error)})}"


@asynccontextmanager
async def _using_redis() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(2):
            yield
    except (RedisError, OSError) as error:
        raise Unavailable("signing in needs Redis, which is not answering") from error
