"""Comparing and sorting entities of one type by the value of a field."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Double,
    Text,
    and_,
    case,
    cast,
    false,
    func,
    literal,
    or_,
    true,
)
from sqlalchemy.dialects.postgresql import array

from domain.errors import Invalid
from domain.registry.model import EntityType, Field, Kind
from domain.registry.text import tidy
from domain.registry.values import parser_for
from domain.store.entity import lookup_key
from domain.tenancy.visibility import Visibility
from models.spine import ACCOUNT_COLUMNS, UNICODE, entities

MOST_CONDITIONS = 20
MOST_VALUES = 200
MOST_DAYS = 36_500
MOST_WORDS = 20
_COMPARED_LENGTH = 200  # of text, so that an index and a cursor can hold it
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NUMERIC = (Kind.INTEGER, Kind.NUMBER, Kind.MONEY)
_TEXTUAL = (Kind.TEXT, Kind.KEYWORD, Kind.EMAIL, Kind.HOST, Kind.TEXT_LIST)
_BOUNDS = {
    "equals": operator.eq,
    "less_than": operator.lt,
    "at_most": operator.le,
    "greater_than": operator.gt,
    "at_least": operator.ge,
}


@dataclass(frozen=True)
class Condition:
    """Every part that is given must hold. An empty field meets none but `is_empty`."""

    field: str
    equals: Any = None
    one_of: Sequence[Any] | None = None
    less_than: Any = None
    at_most: Any = None
    greater_than: Any = None
    at_least: Any = None
    contains: str | None = None
    within_days: int | None = None  # from today; negative for the past
    is_empty: bool | None = None


def comparable_field(visibility: Visibility, entity_type: EntityType, name: str) -> Field:
    field = entity_type.field.get(name)
    if field is None or not visibility.sees(entity_type.name, name):
        raise Invalid(f"{entity_type.name} has no field {name!r}", field="field")
    if not field.is_comparable:
        raise Invalid(f"{name} holds several values, so it cannot be compared", field="field")
    return field


def value_of(entity_type: EntityType, field: Field) -> ColumnElement[Any]:
    """A number, or lower-case text, in which dates and times sort as they should."""
    if entity_type.name == "account" and field.name in ACCOUNT_COLUMNS:
        return entities.c[field.name]
    stored = entities.c.fields[field.name]
    text = (stored["amount"] if field.kind is Kind.MONEY else stored).astext
    if field.kind in _NUMERIC:
        # Another type's field of the same name may hold text, which the cast would choke on.
        number = cast(case((entities.c.type == entity_type.name, text)), Double)
        return number.label(field.name)
    return caseless(text).label(field.name)


def caseless(text: ColumnElement[str]) -> ColumnElement[str]:
    """Text as it is compared, whatever the database's locale."""
    return func.left(func.lower(_in_unicode(text)), _COMPARED_LENGTH, type_=Text).collate("C")


def _in_unicode(text: ColumnElement[str]) -> ColumnElement[str]:
    return cast(text, Text).collate(UNICODE)


def has_words(visibility: Visibility, entity_type: EntityType, text: str) -> ColumnElement[bool]:
    """Each is somewhere in its name, its source id or a field of text that the reader sees."""
    words = tidy(text).split()
    if len(words) > MOST_WORDS:
        raise Invalid(f"the text has at most {MOST_WORDS} words", field="text")
    texts = (
        entities.c.fields[one.name].astext
        for one in entity_type.fields
        if one.kind in _TEXTUAL and visibility.sees(entity_type.name, one.name)
    )
    whole = func.array_to_string(array((entities.c.name, entities.c.source_id, *texts)), " ")
    return and_(true(), *(_in_unicode(whole).icontains(one, autoescape=True) for one in words))


def meets(
    visibility: Visibility, entity_type: EntityType, condition: Condition, now: datetime
) -> ColumnElement[bool]:
    field = comparable_field(visibility, entity_type, condition.field)
    if condition == Condition(condition.field):
        raise Invalid(f"say what {field.name} is to be compared with", field="where")
    return and_(*_tests(entity_type, field, condition, now))


def _tests(
    entity_type: EntityType, field: Field, condition: Condition, now: datetime
) -> Iterator[ColumnElement[bool]]:
    value = value_of(entity_type, field)
    for name, compare in _BOUNDS.items():
        if (given := getattr(condition, name)) is not None:
            yield _compared(field, value, compare, given)
    if condition.one_of is not None:
        if len(condition.one_of) > MOST_VALUES:
            raise Invalid(f"oneOf has at most {MOST_VALUES} values", field="where")
        yield or_(false(), *(_compared(field, value, operator.eq, one) for one in condition.one_of))
    if field.name in ("name", entity_type.natural_key):
        yield from _by_index(field, condition)
    if condition.contains is not None:
        if field.kind in _NUMERIC:
            raise Invalid(f"{field.name} is not text", field="where")
        whole = _in_unicode(entities.c.fields[field.name].astext)
        yield whole.icontains(_read(Field(field.name), condition.contains), autoescape=True)
    if condition.within_days is not None:
        yield from _tests(entity_type, field, _period(field, condition.within_days, now), now)
    if condition.is_empty is not None:
        yield value.is_(None) if condition.is_empty else value.is_not(None)


def _compared(field: Field, value: ColumnElement[Any], compare: Any, given: Any) -> Any:
    read = _read(field, given)
    if field.kind is Kind.MONEY:
        test, currency = compare(value, float(read["amount"])), read["currency"]
        in_currency = entities.c.fields[field.name]["currency"].astext == currency
        return test & in_currency if currency else test
    if field.kind in _NUMERIC:
        return compare(value, float(read))
    if field.kind is Kind.TIMESTAMP and _DAY.fullmatch(str(given).strip()):
        # It stands for the whole day, not its first moment.
        return compare(func.left(value, len(day := read.partition("T")[0])), day)
    return compare(value, caseless(literal(str(read))))


def _by_index(field: Field, condition: Condition) -> Iterator[ColumnElement[bool]]:
    """Tests that follow from the others, of a column that has an index."""
    column = entities.c.sort_name if field.name == "name" else entities.c.natural_key
    for given in (None if condition.equals is None else [condition.equals], condition.one_of):
        texts = [str(_read(field, one)) for one in given or ()]
        if texts and max(map(len, texts)) < _COMPARED_LENGTH:
            yield column.in_([lookup_key(text) for text in texts])


def _read(field: Field, given: Any) -> Any:
    try:
        read = parser_for(replace(field, choices=()))(given)
    except ValueError as error:
        raise Invalid(f"{field.name}: the value is {error}", field="where") from None
    if read is None:
        raise Invalid(f"{field.name}: the value is empty, so use isEmpty", field="where")
    return read


def _period(field: Field, days: int, now: datetime) -> Condition:
    if field.kind not in (Kind.DATE, Kind.TIMESTAMP) or abs(days) > MOST_DAYS:
        raise Invalid(f"withinDays takes a date, and up to {MOST_DAYS:,} days", field="where")
    try:
        today = now.astimezone(UTC).date()
        first, last = sorted((today, today + timedelta(days=days)))
    except OverflowError:
        raise Invalid("withinDays runs off the calendar from asOf", field="where") from None
    return Condition(field.name, at_least=first.isoformat(), at_most=last.isoformat())
