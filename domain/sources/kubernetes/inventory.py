"""The objects that a source holds after an import: the stored ones, updated by the new ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from domain.sources.kubernetes.census import Census
from domain.sources.kubernetes.export import Listing
from domain.sources.kubernetes.objects import CLUSTER_KINDS, Key, Object
from domain.sources.platforms.shapes import fullness

# A CronJob names each Job after the minute since 1970. A date, such as 20260301, is smaller.
_SCHEDULED_JOB = re.compile(r"(.+)-(2[6-9]|[3-9][0-9])[0-9]{6}")


def distinct(objects: Iterable[Object]) -> tuple[dict[Key, Object], set[Key]]:
    """One object per key, whatever the order, and the keys that had differing ones."""
    chosen: dict[Key, Object] = {}
    differing = set()
    for exported in objects:
        item = exported.model_copy(update={"ran_at": None}) if exported.ran_at else exported
        rival = chosen.setdefault(item.key, item)
        if rival is not item and rival != item:
            differing.add(item.key)
            chosen[item.key] = max(rival, item, key=lambda one: fullness(one.document()))
    return chosen, differing


def merge(
    stored: Iterable[Object],
    incoming: Mapping[Key, Object],
    listings: Sequence[Listing],
    *,
    removes: bool,
) -> dict[Key, Object]:
    """If it `removes`, stored objects that one of the listings should have held are gone."""
    complete = listings if removes else []
    listed = _reach(complete)
    namespaces = _all_namespaces(incoming, complete)
    objects = {
        item.key: item
        for item in stored
        if not _would_be_in(listed, item) and (namespaces is None or item.namespace in namespaces)
    }
    from_cluster = _reach(listing for listing in listings if listing.live)
    census = Census(Census.remembered_by(objects.values()).lists | from_cluster)
    for item in _folded(incoming):
        known = objects.get(item.key)
        if known is None or known.inferred or not item.inferred:
            objects[item.key] = item
    return {key: census.noted_on(objects[key]) for key in sorted(objects)}


def _reach(listings: Iterable[Listing]) -> set[tuple[str, str | None]]:
    return {
        (kind, None if kind in CLUSTER_KINDS else listing.namespace)
        for listing in listings
        for kind in listing.kinds
    }


def _all_namespaces(incoming: Iterable[Key], complete: Sequence[Listing]) -> set[str] | None:
    """Known from an export of Namespaces with their contents. Even with -n it lists them all."""
    kinds = {kind for listing in complete if listing.live for kind in listing.kinds}
    if "Namespace" not in kinds or kinds <= CLUSTER_KINDS:
        return None
    return {"", *(key.name if key.kind == "Namespace" else key.namespace for key in incoming)}


def _would_be_in(listed: set[tuple[str, str | None]], item: Object) -> bool:
    kinds = (item.kind, "Pod") if item.inferred else (item.kind,)
    return any((kind, where) in listed for kind in kinds for where in (None, item.namespace))


def _folded(objects: Mapping[Key, Object]) -> list[Object]:
    """Controlled Pods, ReplicaSets and Jobs come and go, so only their top owner is kept."""
    tops = {key: item for key, item in objects.items() if not item.controller}
    controlled = defaultdict(list)
    for key, item in sorted(objects.items()):
        if item.controller and (top := top_owner(key, objects)) not in tops:
            controlled[top].append(item)
    return [*tops.values(), *(_inferred(top, members) for top, members in controlled.items())]


def top_owner(key: Key, objects: Mapping[Key, Object]) -> Key:
    revision = ""
    for _ in range(3):  # Pod, Job, CronJob: anything longer is a loop
        controller = objects[key].controller if key in objects else None
        if controller:
            key = Key(controller.kind, key.namespace, controller.name)
            revision = controller.revision
    if key in objects:
        return key
    # The file lacks the link in between, but its name shows who made it.
    if key.kind == "ReplicaSet" and revision and key.name.endswith(f"-{revision}"):
        return Key("Deployment", key.namespace, key.name.removesuffix(f"-{revision}"))
    if key.kind == "Job" and (scheduled := _SCHEDULED_JOB.fullmatch(key.name)):
        return Key("CronJob", key.namespace, scheduled[1])
    return key


def _inferred(key: Key, members: list[Object]) -> Object:
    return Object(
        kind=key.kind,
        namespace=key.namespace,
        name=key.name,
        labels=dict(sorted(label for item in members for label in item.labels.items())),
        annotations=dict(sorted(note for item in members for note in item.annotations.items())),
        runs_as=tuple(sorted({run for item in members for run in item.runs_as}, key=repr)),
        hosts=tuple(sorted({host for item in members for host in item.hosts})),
        inferred=True,
    )
