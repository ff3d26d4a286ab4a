"""What people call types and fields."""

import re

from domain.registry.model import EntityType

_ACRONYMS = frozenset({"api", "arr", "crm", "csat", "gpa", "id", "mrr", "nps", "sku", "sla", "url"})
# The first that fits. A name that ends in any other "s" is taken to be a plural already.
_PLURAL_ENDINGS = ((r"(?<=[^aeiou])y$", "ies"), (r"(ss|us|x|z|ch|sh)$", r"\1es"), (r"s?$", "s"))


def spoken(name: str) -> str:
    """For the middle of a sentence: "renewal date", "account ID"."""
    return " ".join(word.upper() if word in _ACRONYMS else word for word in name.split("_"))


def spoken_plural(name: str) -> str:
    words = spoken(name)
    pattern, ending = next(one for one in _PLURAL_ENDINGS if re.search(one[0], words))
    return re.sub(pattern, ending, words, count=1)


def as_title(words: str) -> str:
    return words[:1].upper() + words[1:]


def field_title(entity_type: EntityType, name: str) -> str:
    """A contact's `account_name` is its "Account"."""
    relations = (one.relation for one in entity_type.references if name == f"{one.relation}_name")
    return as_title(spoken(next(relations, name)))
