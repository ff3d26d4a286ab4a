"""The objects that a source holds after an import: the stored ones, updated by the new ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from domain.sources.entra.objects import ITEM, Application, Item, Link, RoleDefinition
from domain.sources.platforms.shapes import fullness


class Listing(BaseModel):
    """What one list holds all of: the objects of a kind that have these values."""

    kind: str
    where: dict[str, str]


def listings_of(items: Iterable[Item], *, unfiltered: bool) -> Iterator[Listing]:
    """A list does not show its filter, so whatever all its entries share is taken for one."""
    shared: dict[str, set[tuple[str, str]]] = {}
    regions = set()
    for item in items:
        facets = set(item.facets().items())
        shared[item.kind] = shared.get(item.kind, facets) & facets
        regions.add((item.kind, tuple(item.region().items())))
    for kind, region in sorted(regions):
        # No request lists the app role assignments of a whole tenant.
        filters = [] if unfiltered and kind != "AppRoleAssignment" else sorted(shared[kind])
        if kind != "AppRole" and (filters or kind != "AppRoleAssignment"):
            yield Listing(kind=kind, where=dict((*region, *filters)))


def stored_in(documents: Iterable[Mapping[str, Any]]) -> list[Item]:
    return [ITEM.validate_python(raw) for document in documents for raw in document["objects"]]


def merge(
    stored: Sequence[Item], incoming: Sequence[Item], complete: Sequence[Listing]
) -> list[Item]:
    """Stored objects that a `complete` listing should have held are gone, with what is theirs."""
    arriving = {item.key for item in incoming}
    absent = [item for item in _listed(stored, complete) if item.key not in arriving]
    gone = {item.key for item in absent}
    gone_ids = {item.id for item in absent if not item.parent}
    gone_ids |= {item.app_id for item in absent if isinstance(item, Application) and item.app_id}
    objects = {
        item.key: item
        for item in stored
        if item.key not in gone
        and item.parent not in gone_ids
        and not (isinstance(item, Link) and item.id in gone_ids)
    }
    for item in sorted(incoming, key=lambda one: fullness(one.document())):
        known = objects.get(item.key)
        # `$select` and delta pages leave fields out, which keep their values.
        given = {name: getattr(item, name) for name in item.model_fields_set}
        objects[item.key] = known.model_copy(update=given) if known else item
    return [objects[key] for key in sorted(objects)]


def _listed(stored: Sequence[Item], complete: Sequence[Listing]) -> Iterator[Item]:
    values = defaultdict[str, dict[tuple[str, ...], set[tuple[str, ...]]]](dict)
    for listing in complete:
        names = tuple(listing.where)
        values[listing.kind].setdefault(names, set()).add(tuple(listing.where.values()))
    for item in stored:
        if isinstance(item, RoleDefinition) and item.is_built_in:
            continue  # nobody can delete one, so its absence shows a filter
        own = item.region() | item.facets()
        listed = values[item.kind].items()
        if any(tuple(own[name] for name in names) in wanted for names, wanted in listed):
            yield item
