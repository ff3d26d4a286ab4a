"""The tags of Azure resources that name an owner or a customer, or classify data."""

import re

from domain.registry.graph import SENSITIVITIES
from domain.sources.platforms.customer_tags import names_customer
from domain.sources.platforms.owners import names_owner

_CLASSIFIES = re.compile(r"(data.?)?(classification|sensitivity|confidentiality)", re.IGNORECASE)
_LEVELS = {level: level for level in SENSITIVITIES} | {"highly confidential": "restricted"}


def is_kept(key: str) -> bool:
    return names_owner(key) or names_customer(key) or _CLASSIFIES.fullmatch(key) is not None


def classification(tags: dict[str, str]) -> str | None:
    stated = (value.lower() for key, value in tags.items() if _CLASSIFIES.fullmatch(key))
    levels = [_LEVELS[value] for value in stated if value in _LEVELS]
    return max(levels, key=SENSITIVITIES.index, default=None)
