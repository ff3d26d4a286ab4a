"""Who answers for an object, as its labels, annotations or tags say."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_OWNER_KEYS = ("owner", "owners", "owned-by")
_TEAM_KEYS = ("team", "owner-team", "owning-team")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
_TEAM_NAME = re.compile(r"(?<![a-z])team(?![a-z])", re.IGNORECASE)


class Owner(NamedTuple):
    kind: str  # "person" or "group"
    name: str
    email: str | None
    origin: str

    @property
    def source_id(self) -> str:
        return f"Owner/{self.kind}/{self.email or self.name.casefold()}"


def names_owner(key: str) -> bool:
    return _unprefixed(key) in _OWNER_KEYS + _TEAM_KEYS


def owners_named(holder: str, **entries: Mapping[str, str]) -> list[Owner]:
    """Each owner once. `entries` are the holder's, by what they are called: `label` or `tag`."""
    owners: dict[str, Owner] = {}
    for called, some in entries.items():
        for key in sorted(filter(names_owner, some)):
            for owner in _owners_in(key, some[key], f"{called} {key} on {holder}"):
                owners.setdefault(owner.source_id, owner)
    return list(owners.values())


def primary_among(owners: list[Owner]) -> Owner | None:
    """The only person, or else the only team."""
    candidates = [owner for owner in owners if owner.kind == "person"] or owners
    return candidates[0] if len(candidates) == 1 else None


def _owners_in(key: str, value: str, origin: str) -> Iterator[Owner]:
    names = re.split("[,;]", unicodedata.normalize("NFC", value))
    for name in filter(None, map(str.strip, names)):
        email = _EMAIL.search(name)
        is_team = _unprefixed(key) in _TEAM_KEYS or _TEAM_NAME.search(name)
        yield Owner(
            "group" if is_team else "person", name, email[0].lower() if email else None, origin
        )


def _unprefixed(key: str) -> str:
    """Without a prefix, as in `acme.io/owner` or `acme:owner`."""
    return key.replace(":", "/").rpartition("/")[2].lower()
