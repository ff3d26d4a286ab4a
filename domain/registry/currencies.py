"""The codes and signs that label an amount of money."""

import unicodedata
from functools import cache

from babel import Locale
from babel.numbers import get_currency_name, list_currencies

# Each is money, but of several countries.
_SHARED_SIGNS = frozenset({"$", "¥", "￥", "KR", "KR.", "RS", "RS.", "FR.", "R"})
_EVERYDAY_NAMES = {"US$": "USD", "AU$": "AUD", "C$": "CAD", "S$": "SGD", "ZŁ": "PLN", "KČ": "CZK"}


def currency_code(mark: str) -> str | None:
    """The ISO 4217 code for "eur" or "€". None for "$", and for what is no currency."""
    return _codes().get(unicodedata.normalize("NFKC", mark).strip().upper())


def is_currency_mark(mark: str) -> bool:
    return mark.upper() in _SHARED_SIGNS or mark.upper() in _codes()


def is_iso_code(text: str) -> bool:
    return text in list_currencies()


@cache
def dollar_of(own: str) -> str:
    """What a bare "$" means to those whose own currency this is."""
    is_written_so = get_currency_name(own, locale="en").endswith(("Dollar", "Peso"))
    return own if is_written_so else "USD"


@cache
def _codes() -> dict[str, str]:
    signs = {sign.upper(): code for code, sign in Locale("en").currency_symbols.items()}
    marks = signs | _EVERYDAY_NAMES | {code: code for code in list_currencies()}
    return {mark: code for mark, code in marks.items() if mark not in _SHARED_SIGNS}
