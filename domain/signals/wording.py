"""How signals spell amounts and times."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from domain.registry.text import one_line

_LONGEST_VALUE = 200


def money(value: Mapping[str, str]) -> str:
    amount = Decimal(value["amount"])
    cents = 0 if amount == amount.to_integral_value() else 2
    return f"{amount:,.{cents}f} {value['currency']}"


def spelt(value: object) -> str:
    """A field's value, of any kind."""
    match value:
        case {"amount": str(amount), "currency": str(currency)}:
            return money({"amount": amount, "currency": currency})
        case float():
            return f"{value:,}".removesuffix(".0")
        case list():
            return ", ".join(map(spelt, value))
    return one_line(str(value), _LONGEST_VALUE)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(span: timedelta) -> str:
    for unit, length in (("day", timedelta(days=1)), ("hour", timedelta(hours=1))):
        if not span % length:
            return counted(span // length, unit)
    return counted(span // timedelta(minutes=1), "minute")
