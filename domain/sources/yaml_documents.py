"""YAML as JSON values, within the limits on nesting and on what aliases expand to."""

import re
from dataclasses import dataclass
from typing import Any

import orjson
import yaml

from domain.errors import TooLarge, UnreadableFile
from domain.sources.upload import Upload

_YAML_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+([eE][-+]?[0-9]{1,2})?)?")
_YAML_WORDS = {
    spelling: value
    for value, words in ((None, ("", "~", "null")), (True, ("true",)), (False, ("false",)))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_ALIAS_GROWTH = 10  # times the file's length
_ALIAS_ALLOWANCE = 1024 * 1024  # characters, however short the file


def read_yaml(upload: Upload) -> list[Any]:
    return _YamlReader(upload).read()


@dataclass(slots=True)
class _Value:
    """A YAML value, with what an alias to it would cost."""

    data: Any
    length: int = 1
    height: int = 0


class _YamlReader:
    """Builds JSON values from libyaml's events.

    PyYAML's own loader crashes the process on deep nesting, and bounds no alias.
    """

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.events = yaml.parse(upload.text, yaml.CSafeLoader)
        self.anchors: dict[str, _Value] = {}
        self.aliased = 0
        self.alias_limit = min(
            upload.limits.upload_bytes, max(_ALIAS_ALLOWANCE, _ALIAS_GROWTH * len(upload.text))
        )

    def read(self) -> list[Any]:
        documents = []
        try:
            for event in self.events:
                if isinstance(event, yaml.NodeEvent):
                    self.anchors.clear()
                    if (document := self._value(event, depth=0).data) is not None:
                        documents.append(document)
                        self.upload.check_record_count(len(documents))
        except yaml.MarkedYAMLError as error:
            raise self._malformed(str(error.problem), error.problem_mark) from None
        except yaml.reader.ReaderError as error:
            line = self.upload.text.encode().count(b"\n", 0, error.position) + 1
            cause = f"not valid YAML ({error.reason})"
            raise UnreadableFile(self.upload.name, cause, place=f"line {line}") from None
        return documents

    def _value(self, event: Any, depth: int) -> _Value:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if isinstance(event, yaml.ScalarEvent):
            value = _Value(_scalar(event), length=len(event.value) + 1)
        elif depth == self.upload.limits.nesting:
            raise self.upload.too_deep()
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(depth)
        else:
            value = self._mapping(depth)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _alias(self, event: yaml.AliasEvent, depth: int) -> _Value:
        value = self.anchors.get(event.anchor or "")
        if value is None:
            raise self._malformed("an alias with no finished anchor; quote a *", event.start_mark)
        if depth + value.height > self.upload.limits.nesting:
            raise self.upload.too_deep()
        self.aliased += value.length
        if self.aliased > self.alias_limit:
            limit = f"{self.alias_limit:,} characters"
            raise TooLarge(f"{self.upload.name}: YAML aliases expand over the limit of {limit}")
        return value

    def _sequence(self, depth: int) -> _Value:
        items, length, height = [], 1, 0
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            item = self._value(event, depth + 1)
            items.append(item.data)
            length, height = length + item.length, max(height, item.height)
        return _Value(items, length, height + 1)

    def _mapping(self, depth: int) -> _Value:
        entries: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        length, height = 1, 0
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._malformed("a key is not text; is this a template?", key.start_mark)
            if depth == 0 and key.value in entries:  # or one document would replace another
                raise self._malformed("a key is repeated; is a --- missing?", key.start_mark)
            if key.anchor:
                self._value(key, depth)
            item = self._value(next(self.events), depth + 1)
            if key.value == "<<" and not key.style:
                inherited |= self._merged(item.data, key)
            else:
                entries[key.value] = item.data
            length, height = length + len(key.value) + item.length, max(height, item.height)
        return _Value(inherited | entries if inherited else entries, length, height + 1)

    def _merged(self, data: Any, key: yaml.ScalarEvent) -> dict[str, Any]:
        mappings = data if isinstance(data, list) else [data]
        if not all(isinstance(mapping, dict) for mapping in mappings):
            raise self._malformed("<< merges only mappings", key.start_mark)
        return {name: value for mapping in reversed(mappings) for name, value in mapping.items()}

    def _malformed(self, cause: str, mark: Any) -> UnreadableFile:
        place = f"line {mark.line + 1}, column {mark.column + 1}"
        return UnreadableFile(self.upload.name, f"not valid YAML ({cause})", place=place)


def _scalar(event: yaml.ScalarEvent) -> Any:
    """Only what JSON also spells is typed: dates, `no` and `0123` stay text."""
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return event.value
    if _YAML_NUMBER.fullmatch(event.value):
        return orjson.loads(event.value)
    return _YAML_WORDS.get(event.value, event.value)
