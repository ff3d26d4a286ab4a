"""From a claim to its links, or to the reasons why it has none."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from domain.authority.wording import enumerate_some
from domain.exposure.claims import Claim
from domain.exposure.names import AccountRecord, Names, Resource, is_within
from domain.ids import digest
from domain.registry.columns import header_key
from domain.registry.text import tidy


class Link(NamedTuple):
    id: str
    resource_id: str
    account_id: str
    record_id: str
    named: str
    origin: str
    basis: str


class Cause(StrEnum):
    UNKNOWN_RESOURCE = "UNKNOWN_RESOURCE"
    AMBIGUOUS_RESOURCE = "AMBIGUOUS_RESOURCE"
    UNKNOWN_ACCOUNT = "UNKNOWN_ACCOUNT"
    AMBIGUOUS_ACCOUNT = "AMBIGUOUS_ACCOUNT"


class Problem(NamedTuple):
    cause: Cause
    message: str


def link_of(resource_id: str, account: AccountRecord, named: str, origin: str, basis: str) -> Link:
    key = digest(resource_id, account.id, named, basis)
    return Link(key, resource_id, account.survivor_id, account.id, named, origin, basis)


def match(claim: Claim, names: Names, standing: Sequence[Link]) -> Iterator[Link | Problem]:
    """`standing` are its links so far.

    A link stays while its name fits nothing, or several things. Otherwise a rename or a namesake
    would look like a fix.
    """
    if claim.tag is None:
        return _match_pair(claim, names, next(iter(standing), None))
    return _match_tag(claim, claim.tag, names, standing)


def _match_pair(claim: Claim, names: Names, before: Link | None) -> Iterator[Link | Problem]:
    named = claim.account or ""
    resource = _resource(claim.resource or "", claim.source_system, names, before)
    account = _account(named, names, before)
    if isinstance(resource, Problem) or isinstance(account, Problem):
        yield from (one for one in (resource, account) if isinstance(one, Problem))
    else:
        yield link_of(resource.id, account, named, claim.origin, claim.id)


def _match_tag(
    claim: Claim, tag: str, names: Names, standing: Iterable[Link]
) -> Iterator[Link | Problem]:
    before = {(one.resource_id, one.named): one for one in standing}
    is_tagged = False
    for resource in names.resources.values():
        for named in _values(resource, tag) if is_within(resource, claim.source_system) else ():
            is_tagged = True
            account = _account(named, names, before.get((resource.id, named)))
            if isinstance(account, Problem):
                yield account._replace(message=f"{_resource_name(resource)}: {account.message}")
            else:
                yield link_of(resource.id, account, named, claim.origin, claim.id)
    if not is_tagged:
        yield Problem(Cause.UNKNOWN_RESOURCE, f"no resource has the tag {tag!r}")


def _values(resource: Resource, tag: str) -> set[str]:
    """A key counts with or without its prefix, as in `acme.io/customer` or `acme:customer`."""
    values = set()
    for key, given in resource.tags.items() if isinstance(resource.tags, dict) else ():
        spellings = (key, key.replace(":", "/").rpartition("/")[2])
        if header_key(tag) in map(header_key, spellings):
            listed = given if isinstance(given, list) else [given]
            values |= {tidy(str(one)) for one in listed if type(one) in (str, int)}
    return values - {""}


def _resource(
    text: str, source_system: str | None, names: Names, before: Link | None
) -> Resource | Problem:
    found = names.resources_called(text, source_system)
    if len(found) == 1:
        return found[0]
    if before and before.resource_id in names.resources:
        return names.resources[before.resource_id]
    if found:
        which = enumerate_some(sorted(map(_resource_name, found)))
        return Problem(Cause.AMBIGUOUS_RESOURCE, f"{text!r} fits several resources: {which}")
    within = f" of {source_system}" if source_system else ""
    return Problem(Cause.UNKNOWN_RESOURCE, f"no resource{within} is called {text!r}")


def _account(text: str, names: Names, before: Link | None) -> AccountRecord | Problem:
    found = names.accounts_called(text)
    survivors = {one.survivor_id for one in found}
    earlier = names.accounts.get(before.record_id) if before else None
    if earlier and (len(survivors) != 1 or earlier.survivor_id in survivors):
        return earlier
    if len(survivors) == 1:
        return found[0]
    if found:
        which = enumerate_some(
            sorted(f"{one.name} ({one.source_system} {one.source_id})" for one in found)
        )
        return Problem(Cause.AMBIGUOUS_ACCOUNT, f"{text!r} fits several accounts: {which}")
    return Problem(Cause.UNKNOWN_ACCOUNT, f"no account is called {text!r}")


def _resource_name(resource: Resource) -> str:
    return f"{resource.source_id} in {resource.source_system}"
