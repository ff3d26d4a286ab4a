"""What the HTTP routes have in common: signing in, and saying what went wrong."""

import time
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response

from domain.errors import SpineError
from domain.tenancy.roles import Ability
from resolvers.context import Context
from resolvers.errors import describe, error_entry

_RECHECK_SECONDS = 2

STATUSES = {
    "UNAUTHENTICATED": 401,
    "QUOTA_EXCEEDED": 402,
    "TENANT_SUSPENDED": 403,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "METHOD_NOT_ALLOWED": 405,
    "CONFLICT": 409,
    "CURSOR_EXPIRED": 410,
    "TOO_LARGE": 413,
    "INVALID": 422,
    "RATE_LIMITED": 429,
    "INTERNAL": 500,
    "TIMEOUT": 500,
    "MODEL_FAILED": 502,
    "UNAVAILABLE": 503,
}
_CODES = {status: code for code, status in STATUSES.items()}


def context_of(request: HTTPConnection) -> Context:
    """As `Gate` left it: signed in, if the request's credential holds."""
    context: Context = request.state.context
    return context


async def require_credential(request: HTTPConnection) -> Context:
    """Checked again to say what is wrong with it, or if the body has been slow to arrive."""
    context = context_of(request)
    if not context.is_signed_in or time.monotonic() - request.state.admitted_at > _RECHECK_SECONDS:
        await context.sign_in()
    return context


async def signed_in(request: Request, ability: Ability = Ability.READ) -> Context:
    context = await require_credential(request)
    context.member.require(ability)
    return context


def _error_body(code: str, message: str) -> dict[str, Any]:
    return {"errors": [error_entry(code, message)]}


def refusal_response(error: SpineError, details: dict[str, Any]) -> Response:
    """For an upload of which no file was taken. The details give each file's cause."""
    return JSONResponse(details | _error_body(error.code, str(error)), STATUSES[error.code])


def error_response(request: HTTPConnection, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = _CODES.get(error.status_code, "INVALID")
        return JSONResponse(_error_body(code, error.detail), error.status_code, error.headers)
    entry = describe(error)
    code = entry["extensions"]["code"]
    return JSONResponse({"errors": [entry]}, STATUSES.get(code, 400), headers_for(entry))


def headers_for(entry: dict[str, Any]) -> dict[str, str]:
    """Those that go with an error's status."""
    match entry["extensions"]:
        case {"code": "UNAUTHENTICATED"}:
            return {"WWW-Authenticate": "Bearer"}
        case {"retryAfter": seconds}:
            return {"Retry-After": str(seconds)}
    return {}
