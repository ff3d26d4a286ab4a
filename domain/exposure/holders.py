"""Which linked resources a reach gets at. Grants are on patterns, so it is seldom just its own."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from typing import Any, NamedTuple

from domain.authority.overlap import outline, overlap
from domain.authority.patterns import exceptions_of, is_excepted
from domain.authority.reach import Grant, Reach
from domain.exposure.contents import Content, contents_of, targets_of
from domain.ids import digest
from domain.store.entity import Entity

Parts = tuple[str, ...]
Holding = frozenset[str]  # the ids of linked resources


class _Place(NamedTuple):
    parts: Parts
    content: Content
    holder_id: str


class Holders:
    """The resources that hold some account's data."""

    def __init__(self, resources: Iterable[Entity]) -> None:
        self.ids: set[str] = set()
        self._by_head: defaultdict[str, list[_Place]] = defaultdict(list)
        for resource in resources:
            self.ids.add(resource.id)
            for content in contents_of(resource):
                parts = _parts(content.target)
                self._by_head[_head(resource, parts)].append(_Place(parts, content, resource.id))
        self._heads = sorted(self._by_head)
        self._near: dict[str, Mapping[Parts, list[_Place]]] = {}
        self._answers: dict[object, Holding] = {}

    def reached_by(self, reach: Reach) -> Holding:
        resource = reach.resource
        key = (resource.id, frozenset(map(_terms, reach.grants)))
        if key not in self._answers:
            found = self.ids & {resource.id}
            for actions, places in self._overlapping(resource).items():
                for grant in reach.grants:
                    found.update(_allowed(grant, actions, places))
            self._answers[key] = frozenset(found)
        return self._answers[key]

    def _overlapping(self, resource: Entity) -> Mapping[Parts, list[_Place]]:
        """The linked places that the resource overlaps, by the actions that read or write them."""
        if resource.id not in self._near:
            found = self._near[resource.id] = defaultdict[Parts, list[_Place]](list)
            for parts in map(_parts, targets_of(resource)):
                for place in self._starting_like(_head(resource, parts)):
                    if _overlaps(parts, place.parts):
                        found[place.content.actions].append(place)
        return self._near[resource.id]

    def _starting_like(self, head: str) -> Iterator[_Place]:
        """Two patterns overlap only if one's literal start begins the other's."""
        start = bisect_left(self._heads, head)
        following = (self._heads[at] for at in range(start, len(self._heads)))
        longer = takewhile(lambda one: one.startswith(head), following)
        for key in (*(head[:end] for end in range(len(head))), *longer):
            yield from self._by_head.get(key, ())


def _terms(grant: Grant) -> tuple[frozenset[str], str]:
    exceptions = exceptions_of(grant.permission.fields)
    return grant.actions, digest(exceptions) if exceptions else ""


def _allowed(grant: Grant, actions: Parts, places: Iterable[_Place]) -> Iterator[str]:
    granted = [one.lower() for one in grant.actions]
    # Of two actions that overlap, the narrower is what an exception would have to name.
    usable = {
        action if outline(action).is_literal else one
        for action in actions
        for one in granted
        if overlap(one, action)
    }
    fields: Mapping[str, Any] = grant.permission.fields
    for _, content, holder_id in places if usable else ():
        if not all(is_excepted(fields, action, content.target) for action in usable):
            yield holder_id


def _parts(pattern: str) -> Parts:
    """The parts that a `*` cannot reach across, the most selective first."""
    if pattern.startswith("k8s:") and pattern.count("/") == 3:
        namespace, group, kind, name = pattern.removeprefix("k8s:").split("/")
        return "k8s", group, kind, namespace, name
    if pattern.startswith("arn:") and (pattern.count(":") >= 5 or pattern.endswith("*")):
        padded = (*pattern.split(":", 5), *"*****")
        _, partition, service, region, account, name = islice(padded, 6)
        return "arn", service, name, region, account, partition
    return (pattern,)


def _overlaps(one: Parts, other: Parts) -> bool:
    if len(one) != len(other):
        return ("*",) in (one, other)
    return all(map(overlap, one, other))


def _head(resource: Entity, parts: Parts) -> str:
    """A pattern means something only within its own source."""
    return f"{resource.source_system}:{outline(' '.join(parts)).head}"
