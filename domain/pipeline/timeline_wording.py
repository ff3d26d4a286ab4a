"""The lines in which a timeline tells of versions and relations."""

import re
from collections.abc import Sequence

from domain.registry.catalogue import TYPES
from domain.registry.titles import spoken
from domain.store.entity import Change

_MOST_NAMED = 4
_PARTICIPLES = {
    Change.CREATED: "added",
    Change.UPDATED: "updated",
    Change.REMOVED: "removed",
    Change.RESTORED: "restored",
    Change.MERGED: "merged",
    Change.UNMERGED: "unmerged",
}
_WAY_OF_NAMING = re.compile(r"_(?:id|name|domain|email)$")
_SAYS_NOTHING = {*TYPES, "who", "what"}  # as a role: a contact's account is an account


def of_version(name: str, change: Change, changed_fields: Sequence[str]) -> str:
    if change is not Change.UPDATED or not changed_fields:
        return f"{name} was {_PARTICIPLES[change]}"
    named = list(map(spoken, changed_fields))
    if len(named) > _MOST_NAMED + 1:
        named[_MOST_NAMED:] = [f"{len(named) - _MOST_NAMED} other fields"]
    *others, last = named
    return f"{name}: {', '.join(others)}{' and ' if others else ''}{last} changed"


def of_relation(type_: str, name: str, field_or_edge: str, is_linked: bool) -> str:
    role = _WAY_OF_NAMING.sub("", field_or_edge)
    aside = "" if role in _SAYS_NOTHING else f" ({spoken(role.lower())})"
    return f"{'Linked' if is_linked else 'No longer linked'} to the {spoken(type_)} {name}{aside}"
