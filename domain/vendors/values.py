"""From a value as Spine has it to one that a vendor takes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from domain.vendors.faults import Refused

_MOST_NAMED = 12


class Choice(NamedTuple):
    code: str
    label: str
    email: str = ""


def choose(choices: Sequence[Choice], wanted: str, among: str) -> Choice:
    """The one whose code, label or email address a person typed, in any letter case."""
    found = [one for one in choices if wanted.casefold() in map(str.casefold, one)]
    if len(found) == 1:
        return found[0]
    if found:
        advice = " or ".join(one.email or one.code for one in found)
        raise Refused(f"{len(found)} of {among} are known as {wanted}: give {advice}")
    known = ", ".join(one.label for one in choices if not one.email)
    hint = f", which are {known}" if known and len(choices) <= _MOST_NAMED else ""
    raise Refused(f"{wanted} is none of {among}{hint}")


def amount_in(currency: str, money: Mapping[str, str], label: str) -> str:
    """A vendor takes a bare number, which it would read in the record's own currency."""
    if money["currency"] != currency:
        raise Refused(f"{label} keeps this amount in {currency}, not {money['currency']}")
    return money["amount"]
