"""A value as a sentence gives it. Prose is read more strictly than a file's cells are."""

import re
from decimal import Decimal

from babel.numbers import get_currency_symbol

from domain.memories.claims import Claim
from domain.registry.model import Field, Kind
from domain.registry.numbers import read_figure
from domain.registry.values import parser_for

FIGURES = (Kind.MONEY, Kind.NUMBER, Kind.INTEGER, Kind.DATE)
LABELS = (Kind.TEXT, Kind.KEYWORD, Kind.EMAIL, Kind.HOST)

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}|usd|eur|gbp)"
_FIGURE = re.compile(
    rf"(?:{_CURRENCY} ?)?\d[\d,]*(?:\.(?P<decimals>\d+))?"
    rf"(?: ?(?P<scale>(?i:k|m|mm|mn|million|bn?|billion)))?(?: ?{_CURRENCY}| ?%)?"
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PHONE = re.compile(r"[+(]?\d[\d ().-]{5,18}\d")
_HOST = re.compile(r"\S+\.[a-z]{2,}/?", re.IGNORECASE)
_QUOTED = re.compile(r"""["'\u2018“]([^"“”]{1,80})["'\u2019”]""")
_NAME = re.compile(r"[^\W\d_][\w'\u2019.-]*")
_JOINERS = ("of", "&", "de", "van", "von")
_PLACEHOLDERS = ("none", "unknown", "unassigned", "vacant", "blank", "empty", "me", "you", "us")
_MOST_WORDS = 4
_LEAST_BARE_AMOUNT = 1_000  # "ARR is 120" leaves out its thousands


def read_value(field: Field, text: str, currency: str) -> Claim | None:
    """None unless all of the text is one value, which can be read in only one way."""
    try:
        if field.kind is Kind.DATE:
            has_year = _YEAR.search(text) and not text.isdecimal()
            value = parser_for(field)(text) if has_year else None
        elif field.kind in FIGURES:
            return _figure(field, text, currency)
        else:
            value = parser_for(field)(_label(field, text))
    except ValueError:
        return None
    return None if value is None else Claim(field.name, value, is_read=True)


def _figure(field: Field, text: str, currency: str) -> Claim | None:
    written = _FIGURE.fullmatch(text)
    if not written:
        return None
    decimals, scale = len(written["decimals"] or ""), written["scale"]
    if decimals == 3 and not scale:  # 120.000 is a hundred and twenty thousand in much of Europe
        return None
    value, figure = parser_for(field)(text), read_figure(text, ".")
    if field.kind is Kind.MONEY and not figure.currency:
        if figure.unit is None and figure.value < _LEAST_BARE_AMOUNT:
            return None
        # "$" is the record's own dollar, and if the record is in euros it could be any.
        if figure.unit and not get_currency_symbol(currency, "en").endswith(figure.unit):
            return None
        value["currency"] = currency
    last_digit = read_figure(f"1{scale}", ".").value.scaleb(-decimals) if scale else Decimal(0)
    return Claim(field.name, value, float(last_digit / 2), is_read=True)


def _label(field: Field, text: str) -> str | None:
    """Any words would parse, so they must look like a name or be in quotation marks."""
    if field.name.endswith("phone"):
        return text if _PHONE.fullmatch(text) else None
    if field.kind is Kind.EMAIL:
        return text
    if field.kind is Kind.HOST or field.name == "website":
        return text if _HOST.fullmatch(text) and "@" not in text else None
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1]
    parts = [one for one in text.split() if one not in _JOINERS]
    is_name = all(_NAME.fullmatch(one) and one[0].isupper() for one in parts)
    if text.lower() in _PLACEHOLDERS:
        return None
    return text if is_name and len(parts) <= _MOST_WORDS and not text.isupper() else None
