"""Finding the accounts and resources that a claim could mean. Nothing here picks among several."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

from sqlalchemy import func, select

from domain.registry.columns import header_key
from domain.registry.text import read_host
from models.base import valid
from models.database import Transaction
from models.spine import assertions, entities

EVERY_ACCOUNT = "*"
_FOR_EVERY_ACCOUNT = {"all", "allaccounts", "allcustomers", "everyaccount", "everycustomer"}


class AccountRecord(NamedTuple):
    id: str
    survivor_id: str
    source_system: str
    source_id: str
    name: str
    domain: str | None


class Resource(NamedTuple):
    id: str
    source_system: str
    source_id: str
    name: str
    tags: Any  # JSON, which a graph may give in any shape


_EVERYONE = AccountRecord(EVERY_ACCOUNT, EVERY_ACCOUNT, "", "", "", None)


class Names:
    def __init__(
        self,
        accounts: Iterable[AccountRecord],
        resources: Iterable[Resource],
        outvoted: Iterable[AccountRecord] = (),
    ) -> None:
        """`outvoted` has survivors' names in their own sources, which a merge may overrule."""
        self.accounts = {one.id: one for one in (*accounts, _EVERYONE)}
        self.resources = {one.id: one for one in resources}
        self._called = [*self.accounts.values(), *(it for it in outvoted if it.id in self.accounts)]

    @classmethod
    async def load(cls, tx: Transaction) -> Self:
        column, survivor = entities.c, entities.alias("survivor")
        leads_to = func.coalesce(column.merged_into, column.id)
        named = column["source_system", "source_id", "name"]
        # A source that merges two records deletes one, whose old id still leads to the survivor.
        accounts = (
            select(column.id, survivor.c.id, *named, column.natural_key)
            .join_from(entities, survivor, (survivor.c.id == leads_to) & valid(survivor))
            .where(valid(entities), column.type == "account", survivor.c.removed_at.is_(None))
        )
        resources = select(column.id, *named, column.fields["tags"]).where(
            valid(entities), column.type == "resource", column.removed_at.is_(None)
        )
        said = assertions.c
        own_words = select(
            said.entity_id,
            said.entity_id.label("survivor_id"),
            *said["source_system", "source_id"],
            *(said.fields[name].astext for name in ("name", "domain")),
        ).where(
            valid(assertions),
            said.type == "account",
            said.entity_id.in_(
                select(column.merged_into).where(valid(entities), column.merged_into.is_not(None))
            ),
        )
        return cls(
            map(AccountRecord._make, await tx.all(accounts)),
            map(Resource._make, await tx.all(resources)),
            map(AccountRecord._make, await tx.all(own_words)),
        )

    def accounts_called(self, text: str) -> list[AccountRecord]:
        """By id; else by source id, domain or name; else by a name as a label would spell it."""
        if text in self.accounts:
            return [self.accounts[text]]
        keys = {_caseless(text)}
        if "." in text and "@" not in text:
            with suppress(ValueError):
                keys.add(read_host(text))
        found = {key for one in keys for key in self._accounts_by_name.get(one, ())}
        if not found and header_key(text) in _FOR_EVERY_ACCOUNT:
            return [_EVERYONE]
        found = found or self._accounts_by_label.get(header_key(text), set())
        return [self.accounts[key] for key in sorted(found)]

    def resources_called(self, text: str, source_system: str | None) -> list[Resource]:
        """By id; else by source id or name; else by a source id without the kind that leads it."""
        wanted = _caseless(text).strip("/")
        for ids in (
            self.resources.keys() & {text},
            self._resources_by_name.get(wanted, ()),
            self._resources_by_path.get(wanted, ()),
        ):
            found = (self.resources[key] for key in sorted(ids))
            if within := [one for one in found if is_within(one, source_system)]:
                return within
        return []

    @cached_property
    def _accounts_by_name(self) -> Mapping[str, set[str]]:
        return _index(self._called, ("source_id", "domain", "name"), _caseless)

    @cached_property
    def _accounts_by_label(self) -> Mapping[str, set[str]]:
        return _index(self._called, ("name",), header_key)

    @cached_property
    def _resources_by_name(self) -> Mapping[str, set[str]]:
        return _index(
            self.resources.values(), ("source_id", "name"), lambda it: _caseless(it).strip("/")
        )

    @cached_property
    def _resources_by_path(self) -> Mapping[str, set[str]]:
        return _index(
            self.resources.values(), ("source_id",), lambda it: _caseless(it).partition("/")[2]
        )


def is_within(resource: Resource, source_system: str | None) -> bool:
    return source_system is None or _caseless(source_system) == _caseless(resource.source_system)


def _caseless(text: str) -> str:
    return " ".join(text.casefold().split())


def _index(
    items: Iterable[AccountRecord | Resource],
    attributes: Collection[str],
    spell: Callable[[str], str],
) -> Mapping[str, set[str]]:
    index = defaultdict(set)
    for item in items:
        for attribute in attributes:
            if name := spell(getattr(item, attribute) or ""):
                index[name].add(item.id)
    return index
