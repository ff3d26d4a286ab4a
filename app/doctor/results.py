"""What a check has to say."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"
    SKIPPED = "skipped"


class Result(NamedTuple):
    status: Status
    message: str
    advice: str | None = None


def ok(message: str) -> Result:
    return Result(Status.OK, message)


def warning(message: str, advice: str) -> Result:
    return Result(Status.WARNING, message, advice)


def fault(message: str, advice: str) -> Result:
    return Result(Status.FAULT, message, advice)


def some_of(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
