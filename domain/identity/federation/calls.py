"""Calls to providers and issuers, bounded in time and size. No reply is logged or shown."""

import asyncio
from collections.abc import Mapping
from typing import TypeVar

import httpx
import structlog
from pydantic import BaseModel, ValidationError

from domain.errors import Unavailable
from domain.http import open_client

Reply = TypeVar("Reply", bound=BaseModel)

SECONDS = 5.0
MOST_BYTES = 1024 * 1024

log = structlog.get_logger()


async def call(
    url: str,
    shape: type[Reply],
    headers: Mapping[str, str] | None = None,
    form: str | None = None,
) -> Reply:
    """A GET, or a POST of the form."""
    try:
        async with (
            asyncio.timeout(SECONDS),
            open_client(url, {"Accept-Encoding": "identity"}) as http,
            http.stream("POST" if form else "GET", url, headers=headers, content=form) as response,
        ):
            is_refused_form = form and response.status_code in (400, 401)  # its body says why
            if not (response.is_success or is_refused_form):
                raise failure(url, f"answered with status {response.status_code}")
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise failure(url, "answered at too great a length")
        return shape.model_validate_json(body)
    except TimeoutError:
        raise failure(url, "took too long to answer") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise failure(url, f"could not be reached ({type(error).__name__})") from None
    except ValidationError:
        raise failure(url, "gave an answer that its protocol does not allow") from None


def failure(url: str, what: str) -> Unavailable:
    log.warning("identity provider failed", url=url, cause=what)
    return Unavailable(f"the identity provider {what}")
