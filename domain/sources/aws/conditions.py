"""A statement's Condition block. None is "it depends on what is not known"."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from ipaddress import ip_address, ip_network
from typing import Any

from domain.authority.overlap import outline
from domain.authority.patterns import matches
from domain.sources.aws.context import Context

Condition = Mapping[str, Mapping[str, tuple[str, ...]]]
_Comparison = Callable[[str, str], bool]  # of a pattern from the policy and the request's value

_OPERATOR = re.compile(r"(?:(forallvalues|foranyvalue):)?(\w+?)(ifexists)?")


def _moment(text: str) -> datetime:
    if text.isdecimal():
        return datetime.fromtimestamp(int(text), UTC)
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _ordered(parse: Callable[[str], Any], relation: Callable[[Any, Any], bool]) -> _Comparison:
    return lambda wanted, given: relation(parse(given), parse(outline(wanted).text))


def _ignoring_case(wanted: str, given: str) -> bool:
    return matches(wanted.lower(), given.lower())


_WITH_WILDCARDS = ("stringlike", "arnlike", "arnequals")
_COMPARISONS: dict[str, _Comparison] = {
    **dict.fromkeys((*_WITH_WILDCARDS, "stringequals", "binaryequals"), matches),
    **dict.fromkeys(("stringequalsignorecase", "bool"), _ignoring_case),
    "ipaddress": lambda wanted, given: ip_address(given) in ip_network(wanted, strict=False),
    **{
        family + name: _ordered(parse, relation)
        for family, parse in (("numeric", Decimal), ("date", _moment))
        for name, relation in (
            ("equals", operator.eq),
            ("lessthan", operator.lt),
            ("lessthanequals", operator.le),
            ("greaterthan", operator.gt),
            ("greaterthanequals", operator.ge),
        )
    },
}


def all_of(truths: Iterable[bool | None]) -> bool | None:
    found = set(truths)
    return False if False in found else None if None in found else True


def any_of(truths: Iterable[bool | None]) -> bool | None:
    return negate(all_of(map(negate, truths)))


def negate(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def is_met(condition: Condition, context: Context, *, variables: bool) -> bool | None:
    return all_of(
        _test(name.lower(), wanted, context.get(key), context, variables)
        for name, tests in condition.items()
        for key, wanted in tests.items()
    )


def _test(
    name: str,
    wanted: tuple[str, ...],
    given: tuple[str, ...] | None,
    context: Context,
    variables: bool,
) -> bool | None:
    parsed = _OPERATOR.fullmatch(name)
    if given is None or parsed is None:
        return None
    quantifier, base, if_exists = parsed.groups()
    if base == "null":
        return any((value.lower() == "true") == (not given) for value in wanted)
    positive, is_negated = base.replace("not", "", 1), "not" in base
    if positive not in _COMPARISONS:
        return None
    if not given and if_exists:
        return True
    wildcards = positive in _WITH_WILDCARDS
    patterns = [context.fill(value, variables=variables, wildcards=wildcards) for value in wanted]
    truths = []
    for value in given:
        is_listed = any_of(
            _compare(positive, one.pattern, value) if one.is_known else None
            for one in patterns
            if one
        )
        truths.append(negate(is_listed) if is_negated else is_listed)
    needs_all = quantifier == "forallvalues" if quantifier else is_negated
    return all_of(truths) if needs_all else any_of(truths)


def _compare(name: str, wanted: str, given: str) -> bool:
    try:
        return _COMPARISONS[name](wanted, given)
    except (ValueError, ArithmeticError, OSError):  # not a number, date or address
        return False
