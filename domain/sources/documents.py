"""The JSON or YAML documents of an upload. Errors give a place and never quote the file."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

import orjson

from domain.errors import UnreadableFile
from domain.sources.upload import NotText, Upload
from domain.sources.yaml_documents import read_yaml

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_YAML_SUFFIXES = (".yaml", ".yml")
_TABLE_SUFFIXES = (".csv", ".tsv")

# Both are strict enough to pass over a table's title, such as "[Draft]" or "Report: accounts".
_JSON_START = re.compile(r'\s*+(\{\s*+["}]|\[\s*+[\[\]{"])')
_YAML_START = re.compile(r"(\s*+(#.*|%YAML.*|---(?=\s)))*+\s*+(- +)?[a-z][\w.-]*+:\s")
# No JSON value holds this, so it separates JSON Lines and outputs appended to one file.
_JSON_BOUNDARY = re.compile(r"[\]}]\s*[\r\n](?=[\[{])")


_parsed: WeakKeyDictionary[Upload, list[Any] | None] = WeakKeyDictionary()


def read_documents(upload: Upload) -> list[Any] | None:
    """None when the file is meant as neither. Importers share the result: do not change it."""
    if upload not in _parsed:
        _parsed[upload] = _parse(upload)
    return _parsed[upload]


def _parse(upload: Upload) -> list[Any] | None:
    suffix = PurePath(upload.name.lower().removesuffix(".gz")).suffix
    declared = suffix in _JSON_SUFFIXES + _YAML_SUFFIXES
    try:
        text = upload.text
    except NotText:
        if declared:
            raise
        return None
    if declared and (not text or text.isspace()):
        raise UnreadableFile(upload.name, "the file is empty")
    if suffix in _TABLE_SUFFIXES:
        return None
    if _JSON_START.match(text):
        try:
            return list(_json_documents(upload))
        except UnreadableFile:
            if suffix not in _YAML_SUFFIXES:  # YAML's flow style starts as JSON does
                raise
    if suffix in _YAML_SUFFIXES or _YAML_START.match(text):
        return read_yaml(upload)
    return list(_json_documents(upload)) if declared else None


def _json_documents(upload: Upload) -> Iterator[Any]:
    text, start = upload.text, 0
    ends = [boundary.start() + 1 for boundary in _JSON_BOUNDARY.finditer(text)]
    upload.check_record_count(len(ends) + 1)
    for end in (*ends, len(text)):
        try:
            document = orjson.loads(text[start:end])
        except orjson.JSONDecodeError as error:
            if "depth" in error.msg:
                raise upload.too_deep() from None
            offset = start + error.pos
            line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
            raise UnreadableFile(
                upload.name, f"not valid JSON ({error.msg})", place=f"line {line}, column {column}"
            ) from None  # the parser's error carries the text
        if _nests_deeper(document, upload.limits.nesting):
            raise upload.too_deep()
        yield document
        start = end


def _nests_deeper(document: Any, limit: int) -> bool:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(limit):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True
