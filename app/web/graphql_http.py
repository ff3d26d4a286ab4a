"""GraphQL over HTTP: the media type and the status that a result is sent with."""

from typing import Any

import orjson
from starlette.requests import HTTPConnection
from starlette.responses import Response
from strawberry.http.streaming import SSETransport

from app.web.responses import STATUSES, headers_for

_JSON = "application/json"
_GRAPHQL_JSON = "application/graphql-response+json"
_STATUSES = STATUSES | {"INVALID": 400}


class EventStream(SSETransport):
    """Lines end in a bare line feed. The standard allows CRLF too, but urql cannot read it."""

    def encode_event(self, event: str, data: str | None = None) -> str:
        return super().encode_event(event, data).replace("\r\n", "\n")

    def encode_comment(self, comment: str) -> str:
        return f": {comment}\n\n"


def media_type_for(request: HTTPConnection) -> str:
    """The newer type, for a client that names it and does not prefer plain JSON."""
    weights = _accepted(request)
    newer = weights.get(_GRAPHQL_JSON, 0)
    return _GRAPHQL_JSON if newer > 0 and newer >= weights.get(_JSON, 0) else _JSON


def accepts_json(request: HTTPConnection) -> bool:
    weights = _accepted(request)
    return any(weights.get(one, 0) > 0 for one in (_JSON, _GRAPHQL_JSON))


def result_response(result: dict[str, Any], media_type: str) -> Response:
    """One that was refused before it ran has no `data`. Only the newer type says so by status."""
    errors, status = result.get("errors", ()), 200
    headers = {"Content-Type": f"{media_type}; charset=utf-8", "Vary": "Accept"}
    if result["data"] is None and not any("path" in error for error in errors):
        del result["data"]
        code = errors[0]["extensions"]["code"]
        if media_type == _GRAPHQL_JSON or code == "RATE_LIMITED":
            status = _STATUSES.get(code, 400)
            headers |= headers_for(errors[0])
    return Response(orjson.dumps(result), status, headers)


def _accepted(request: HTTPConnection) -> dict[str, float]:
    return dict(map(_weighed, request.headers.get("accept", "").lower().split(",")))


def _weighed(media_range: str) -> tuple[str, float]:
    name, _, parameters = media_range.replace(" ", "").partition(";")
    weight = f";{parameters}".partition(";q=")[2].partition(";")[0]
    try:
        return name, float(weight)
    except ValueError:
        return name, 1
