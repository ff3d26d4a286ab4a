"""Dates and times, as people and programs write them."""

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from babel.dates import get_month_names

from domain.registry.notation import Notation

# Day and month in either order, then the year: the one spelling that needs a `DateOrder`.
YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)", re.ASCII)

# No time zone is further ahead, so what is dated later than this is a plan and has not happened.
ZONES_AHEAD = timedelta(days=1)
_LONGEST = 80
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?", re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{4})([./-]) ?(\d\d?)\2 ?(\d\d?)(?!\d)", re.ASCII)
_COMPACT = re.compile(r"(?:19|2\d)\d{6}(?:T\d{4,6}Z?)?", re.ASCII)
_COUNT = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,](\d+))?", re.ASCII)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = r"(?P<month>[^\W\d_]{3,})"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_NAMED_MONTH = (
    re.compile(rf"{_WEEKDAY}{_DAY}[ ./-]*(?:of |de )?{_MONTH}[ .,/-]*(?:de )?{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH}[ ./-]*{_DAY}[ ,/-]+{_YEAR}"),
    re.compile(rf"(?P<year>\d{{4}})[ /-]{_MONTH}[ ./-]+{_DAY}(?!\d)"),
)
_TIME = re.compile(
    r"""(?:t|,?\ (?:at\ )?)
        (?P<hour>\d\d?)(?=[:.]\d|\ ?[ap])
        (?:[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?
        (?:\ ?(?P<half>[ap])\.?m\.?)?
        (?:\ ?(?P<zone>[a-z]{1,4}))?
        (?:\ ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?""",
    re.VERBOSE | re.ASCII,
)
# Hours from UTC. CST, IST and BST each name several zones, so they are left out.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "cdt": -5}
_ZONES |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_MONTH_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = range(25_569, 73_051)  # 1970 to 2099; any other number is more likely no date


def read_moment(text: str, notation: Notation) -> datetime:
    """A moment in the zone that it was written in. Without a zone, that is UTC."""
    if len(text) > _LONGEST:
        raise ValueError("not a date")
    if _ISO.fullmatch(text) or _COMPACT.fullmatch(text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise ValueError("no such date or time") from None
        return moment if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)
    if count := _COUNT.fullmatch(text):
        return _from_count(count[1], float(f"0.{count[2] or 0}"))
    text = " ".join(text.lower().split())
    year, month, day, end = _calendar_day(text, notation)
    clock, zone = _time_of_day(text[end:]) if end < len(text) else ((0, 0, 0, 0), UTC)
    try:
        return datetime(year, month, day, *clock, tzinfo=zone)
    except ValueError:
        raise ValueError("no such date or time") from None


def _from_count(digits: str, fraction: float) -> datetime:
    """A spreadsheet's day number, or Unix time in seconds or milliseconds."""
    count = int(digits)
    if len(digits) > 10:
        return _UNIX_EPOCH + timedelta(milliseconds=count)
    if len(digits) > 5:
        return _UNIX_EPOCH + timedelta(seconds=count + fraction)
    if count not in _SPREADSHEET_DAYS:
        raise ValueError("not a date")
    return _SPREADSHEET_EPOCH + timedelta(days=count, seconds=round(fraction * 86_400))


def _calendar_day(text: str, notation: Notation) -> tuple[int, int, int, int]:
    """Year, month and day, and where they end in the text."""
    if match := YEAR_LAST.match(text):
        first, second, order = int(match[1]), int(match[3]), notation.date_order
        if order is None and first != second and max(first, second) <= 12:
            raise ValueError("either day or month could come first")
        day_first = order == "dmy" if order else first > 12
        day, month = (first, second) if day_first else (second, first)
        return _full_year(match[4], notation), month, day, match.end()
    if match := _YEAR_FIRST.match(text):
        return int(match[1]), int(match[3]), int(match[4]), match.end()
    for pattern in _NAMED_MONTH:
        if (match := pattern.match(text)) and match["month"] in _months():
            month = _months()[match["month"]]
            return _full_year(match["year"], notation), month, int(match["day"]), match.end()
    raise ValueError("not a date")


def _full_year(digits: str, notation: Notation) -> int:
    year = int(digits)
    if len(digits) == 4:
        return year
    return notation.last_year - (notation.last_year - year) % 100


def _time_of_day(text: str) -> tuple[tuple[int, int, int, int], timezone]:
    time = _TIME.fullmatch(text)
    if not time or (time["half"] and int(time["hour"]) > 12):
        raise ValueError("not a time of day")
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    microsecond = int((time["fraction"] or "")[:6].ljust(6, "0"))
    return (hour, int(time["minute"] or 0), int(time["second"] or 0), microsecond), _zone(time)


def _zone(time: re.Match[str]) -> timezone:
    if time["sign"] and int(time["hours"]) < 24:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return timezone(-offset if time["sign"] == "-" else offset)
    if time["sign"] or (time["zone"] and time["zone"] not in _ZONES):
        raise ValueError("unknown time zone")
    return timezone(timedelta(hours=_ZONES[time["zone"]])) if time["zone"] else UTC


@cache
def _months() -> dict[str, int]:
    return {
        name.lower().rstrip("."): number
        for language in _MONTH_LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
