"""What has been looked up for one answer. A model sees a small number in place of each id."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from domain.registry.text import clipped, one_line

LONGEST_TITLE = 120

# Items of a list, and characters of a text: each is tried until the result fits.
_SIZES = ((25, 1_500), (10, 600), (5, 400), (3, 200), (1, 100))
_USERS_JSON = ("fields", "value", "truth")  # in which `id` and `__typename` are only data
_TITLES = ("name", "title", "explanation", "text")


class Source(NamedTuple):
    number: int
    id: str
    title: str


class Sources:
    def __init__(self) -> None:
        self._by_id: dict[str, Source] = {}
        self._by_number: dict[str, Source] = {}

    def add(self, id: str, title: str) -> Source:
        if id not in self._by_id:
            source = Source(len(self._by_id) + 1, id, one_line(title, LONGEST_TITLE))
            self._by_id[id] = self._by_number[str(source.number)] = source
        return self._by_id[id]

    def find(self, number: str) -> Source | None:
        return self._by_number.get(number)

    def show(self, result: Any, room: int) -> tuple[str, list[Source]]:
        """An operation's result as JSON of about `room` characters at most, and what it names."""
        for most, longest in _SIZES:
            if len(_json(cut := _cut(result, most, longest))) <= room:
                named: dict[Source, None] = {}
                return _json(self._numbered(cut, named)), list(named)
        return _json("too large to show"), []

    def _numbered(self, value: Any, named: dict[Source, None]) -> Any:
        if isinstance(value, list):
            return [self._numbered(one, named) for one in value]
        if not isinstance(value, dict):
            return value
        own = {}
        if "__typename" in value:
            source = self.add(value["id"], _title_of(value))
            own, named[source] = {"id": source.number}, None
        return own | {
            key: one if key in _USERS_JSON else self._numbered(one, named)
            for key, one in value.items()
            if key not in ("id", "__typename")
        }


def _title_of(node: Mapping[str, Any]) -> str:
    """A passage goes by its document's."""
    names = node.get("document") or node
    return str(next((names[key] for key in _TITLES if key in names), node["__typename"]))


def _cut(value: Any, most: int, longest: int) -> Any:
    if isinstance(value, str):
        return clipped(value, longest)
    if isinstance(value, list):
        return [_cut(one, most, longest) for one in value[:most]]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"nodes"}:
        return _cut(value["nodes"], most, longest)
    cut = ((key, _cut(one, most, longest)) for key, one in value.items())
    return {key: one for key, one in cut if one not in (None, "", [], {})}


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()
