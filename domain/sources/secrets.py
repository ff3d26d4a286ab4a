"""Passwords and keys, known by their column's or key's name and emptied before storing."""

import re
from collections.abc import Sequence
from typing import Any

from domain.registry.columns import bare_key

_SECRET_HEADER = re.compile(
    r"(?:password(?:hash)?|passwd|passphrase|secret|token|(?:api|access|secret|private)key)$"
)
_SECRET_NAME = re.compile(
    r"(secret|password|passwd|passphrase|token|(private|api|access|account|secret).?key"
    r"|connection.?string|authorization|credential)s?.?(value|text|data|string)?$",
    re.IGNORECASE,
)


def secret_columns(columns: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(columns) if _SECRET_HEADER.search(bare_key(name))]


def without_secrets(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(without_secrets, value))
    if isinstance(value, dict):
        return {
            name: None if _SECRET_NAME.search(name[-40:]) else without_secrets(inner)
            for name, inner in value.items()
        }
    return value
