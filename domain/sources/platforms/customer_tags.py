"""The tags and labels that may say whose data a resource holds. Importers keep them."""

import re
from collections.abc import Mapping

_KEY = re.compile(
    r"(.*[/:])?(customer|client|tenant|account|company)[-_ .]?(id|name|domain)?", re.IGNORECASE
)


def names_customer(key: str) -> bool:
    return _KEY.fullmatch(key) is not None


def customer_tags(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in sorted(tags.items()) if value and names_customer(key)}
