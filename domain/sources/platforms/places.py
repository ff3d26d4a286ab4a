"""Where in a file a thing stands, so that a refusal can point at it without quoting it."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from domain.errors import UnreadableFile

_CAUSES = {
    "missing": "this is required",
    "tuple_type": "expected a list",
    "model_type": "expected a mapping",
    "dict_type": "expected a mapping",
    "string_type": "expected text",
    "string_too_short": "this is empty",
    "string_pattern_mismatch": "this holds a NUL character",
}


def placed(documents: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for number, document in enumerate(documents, start=1):
        place = f"document {number}, " if len(documents) > 1 else ""
        if isinstance(document, list):  # as `jq .items` leaves it
            yield from ((f"{place}[{index}].", raw) for index, raw in enumerate(document))
        else:
            yield place, document


def misshapen(file: str, place: str, error: ValidationError) -> UnreadableFile:
    """Raise it `from None`: the validation error quotes the value."""
    fault = error.errors()[0]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    cause = _CAUSES.get(fault["type"]) or fault["msg"].replace("Input", "this")
    return UnreadableFile(file, cause, place=(place + path.lstrip(".")).rstrip("., "))
