"""What the vendors' signature schemes share."""

import hmac
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from domain.errors import Unauthenticated

TOLERANCE_SECONDS = 300


class Delivery(NamedTuple):
    url: str  # as its sender called it
    headers: Mapping[str, str]  # in lower case
    body: bytes


class Notice(NamedTuple):
    """Something has changed. It is only a hint: the record itself is fetched from the vendor."""

    account_id: str | None  # if the event says whose it is
    type: str | None = None
    key: str | None = None  # for `look_up`, where a list of changes might not show it


def check_signature(expected: str, given: Iterable[str]) -> str:
    if not any(hmac.compare_digest(expected.encode(), one.encode()) for one in given):
        raise Unauthenticated("the signature is missing or wrong")
    return expected


def check_fresh(sent_at: float) -> None:
    """`sent_at` is in seconds since the epoch."""
    if not abs(time.time() - sent_at) <= TOLERANCE_SECONDS:
        raise Unauthenticated(f"it was not signed within {TOLERANCE_SECONDS} s of now")
