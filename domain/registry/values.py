"""From a cell to the JSON that its field stores."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import partial
from typing import Any

import orjson

from domain.registry.currencies import currency_code
from domain.registry.dates import read_moment
from domain.registry.model import Field, Kind
from domain.registry.notation import Notation
from domain.registry.numbers import read_figure
from domain.registry.text import LIST_SEPARATOR, read_email, read_host, storable, tidy

Parser = Callable[[Any], Any]

# What databases and spreadsheets write for no value. "None", "Null" and "NA" can be names.
NO_TEXT = frozenset({"", "NULL", "null", "\\N", "N/A", "n/a", "#N/A"})
_NO_VALUE = frozenset(
    {*map(str.lower, NO_TEXT), "none", "nil", "na", "nan", "nat", "-", "--"}
    | {"\N{EN DASH}", "\N{EM DASH}"}
)
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "on"), True)
_BOOLEANS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "off"), False)
_LABEL_FIELD = re.compile(r"(?:^|_)(?:id|number|phone|postal_code)$")

_INTEGERS = range(-(2**31), 2**31)  # GraphQL's Int
_MOST_DIGITS = 18
_SMALLEST_AMOUNT = Decimal("1e-8")  # finer than any currency, coarser than a float's noise
_AMOUNTS = Context(prec=40)
_DEEPEST = 64
_PLAIN_NOTATION = Notation()


def parser_for(field: Field, notation: Notation = _PLAIN_NOTATION) -> Parser:
    """The parser gives None for an empty cell, and raises a `ValueError` that never quotes it."""
    if field.is_past:
        notation = replace(notation, last_year=datetime.now(UTC).year)
    is_label = field.kind is Kind.TEXT and _LABEL_FIELD.search(field.name)
    parse = _label if is_label else _parser(field.kind, notation)
    return partial(_choice, parse, field.choices) if field.choices else parse


def _parser(kind: Kind, notation: Notation) -> Parser:
    if kind in _CELL_PARSERS:
        return _CELL_PARSERS[kind]
    read = _TEXT_READERS[kind]
    # JSON's own numbers have a decimal point, whatever the column's text has.
    json_notation = Notation(currency=notation.currency)

    def parse(cell: Any) -> Any:
        if kind is Kind.MONEY and isinstance(cell, dict):
            return _money_object(cell, json_notation)
        is_text = isinstance(cell, str)
        text = tidy(cell) if is_text else _spell(cell)
        if text.lower() in _NO_VALUE:
            return None
        return read(text, notation if is_text else json_notation)

    return parse


def _choice(parse: Parser, choices: tuple[str, ...], cell: Any) -> Any:
    value = parse(cell)
    if value is not None and value not in choices:
        raise ValueError(f"not one of {', '.join(choices)}")
    return value


def _spell(value: Any) -> str:
    """A JSON value other than a string, as text."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(_finite(value)).removesuffix(".0")
    if isinstance(value, int):
        return str(value)
    raise ValueError("not a single value")


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError("not a finite number")
    return number


def _text(cell: Any) -> str | None:
    text = tidy(cell) if isinstance(cell, str) else _spell(cell)
    return None if text in NO_TEXT else text


def _label(cell: Any) -> str | None:
    """A program that takes a column of ids for numbers writes 17 as 17.0."""
    text = _text(cell)
    return text[:-2] if text and text.endswith((".0", ",0")) and text[:-2].isdecimal() else text


def _keyword(cell: Any) -> str | None:
    text = _text(cell)
    return text and text.lower()


def _text_list(cell: Any) -> list[str] | None:
    if isinstance(cell, str):
        cell = _json(cell) if cell.lstrip().startswith("[") else LIST_SEPARATOR.split(cell)
    items = map(_text, cell if isinstance(cell, list | tuple) else [cell])
    return list(dict.fromkeys(item for item in items if item)) or None


def _json(cell: Any) -> Any:
    if isinstance(cell, str):
        try:
            cell = orjson.loads(_text(cell) or "null")
        except orjson.JSONDecodeError:
            raise ValueError("not JSON") from None
    value = _storable_json(cell, _DEEPEST)
    return None if value in ({}, [], "") else value


def _storable_json(value: Any, depth: int) -> Any:
    if depth < 0:
        raise ValueError(f"nested over {_DEEPEST} deep")
    match value:
        case str():
            return storable(value)
        case dict():
            return {storable(str(k)): _storable_json(v, depth - 1) for k, v in value.items()}
        case list() | tuple():
            return [_storable_json(item, depth - 1) for item in value]
        case float():
            return _finite(value)
        case int():
            return value if value in _INTEGERS else str(value)
        case None:
            return None
    raise ValueError("not JSON")


def _boolean(text: str, _: Notation) -> bool:
    value = _BOOLEANS.get(text.lower())
    if value is None:
        raise ValueError("neither true nor false")
    return value


def _integer(text: str, notation: Notation) -> int:
    value, _, unit = read_figure(text, notation.decimal_mark)
    if unit or value != value.to_integral_value():
        raise ValueError("not a whole number")
    if int(value) not in _INTEGERS:
        raise ValueError("too large")
    return int(value)


def _number(text: str, notation: Notation) -> float:
    value, _, unit = read_figure(text, notation.decimal_mark)
    if unit not in (None, "%"):
        raise ValueError("an amount of money, not a number")
    return _finite(float(value)) or 0.0  # never -0.0


def _money(text: str, notation: Notation) -> dict[str, str | None]:
    value, currency, unit = read_figure(text, notation.decimal_mark)
    if unit == "%":
        raise ValueError("a percentage, not an amount of money")
    if value and value.adjusted() >= _MOST_DIGITS:
        raise ValueError("too large")
    rounded = _AMOUNTS.quantize(value, _SMALLEST_AMOUNT)
    amount = f"{rounded:f}".rstrip("0").rstrip(".") if rounded else "0"
    return {"amount": amount, "currency": currency or notation.currency}


def _money_object(cell: dict[str, Any], notation: Notation) -> dict[str, str | None] | None:
    if "amount" not in cell:
        raise ValueError("not an amount of money")
    amount, currency = _text(cell["amount"]), _text(cell.get("currency"))
    if currency and not currency_code(currency):
        raise ValueError("unknown currency")
    return _money(f"{amount} {currency or ''}".strip(), notation) if amount else None


def _date(text: str, notation: Notation) -> str:
    return read_moment(text, notation).date().isoformat()


def _timestamp(text: str, notation: Notation) -> str:
    try:
        return read_moment(text, notation).astimezone(UTC).isoformat()
    except OverflowError:
        raise ValueError("no such date or time") from None


_CELL_PARSERS: dict[Kind, Parser] = {
    Kind.TEXT: _text,
    Kind.KEYWORD: _keyword,
    Kind.TEXT_LIST: _text_list,
    Kind.JSON: _json,
}
_TEXT_READERS: dict[Kind, Callable[[str, Notation], Any]] = {
    Kind.EMAIL: lambda text, _: read_email(text),
    Kind.HOST: lambda text, _: read_host(text),
    Kind.BOOLEAN: _boolean,
    Kind.INTEGER: _integer,
    Kind.NUMBER: _number,
    Kind.MONEY: _money,
    Kind.DATE: _date,
    Kind.TIMESTAMP: _timestamp,
}
