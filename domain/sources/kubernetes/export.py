"""Finds the objects in a file, and says what their absence from it would mean."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from domain.errors import UnreadableFile
from domain.sources.kubernetes.audit import AuditLog
from domain.sources.kubernetes.objects import CLUSTER_KINDS, READ_KINDS, Object, qualified_kind
from domain.sources.kubernetes.stripping import is_live, strip
from domain.sources.platforms.places import misshapen, placed
from domain.sources.upload import Upload

_API_VERSION = re.compile(r"([a-z0-9.-]{1,253}/)?v[0-9]+((alpha|beta)[0-9]+)?")
_KIND = re.compile(r"[A-Z][A-Za-z0-9]{0,62}")


class Listing(BaseModel):
    """What one `kubectl get` asked for, as far as its answer shows."""

    kinds: list[str]
    namespace: str | None  # None: all of them
    live: bool = False  # a cluster's own answer, and not said to be partial


class Export(BaseModel):
    """One file, stripped: the form in which it is stored."""

    objects: list[Object] = []
    listings: list[Listing] = []
    live: bool = False  # nothing but lists from a cluster
    log: AuditLog | None = None
    errors: list[str] = []
    warnings: list[str] = []


class _Entry(NamedTuple):
    place: str
    kind: str
    raw: dict[str, Any]


def is_kubernetes(documents: Sequence[Any]) -> bool:
    return any(isinstance(raw, dict) and _is_object(raw) for _, raw in placed(documents))


def _is_object(raw: dict[str, Any]) -> bool:
    kind, api_version = str(raw.get("kind")), str(raw.get("apiVersion"))
    if kind in READ_KINDS and "metadata" in raw:
        return True
    is_log = api_version.startswith("audit.k8s.io/")
    return bool("kind" in raw and _API_VERSION.fullmatch(api_version)) and not is_log


class ExportReader:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.export = Export()
        self.skipped: Counter[str] = Counter()
        self.records = 0

    def read(self, documents: Sequence[Any], *, partial: bool) -> Export:
        live_lists: list[list[Object]] = []
        written: list[Object] = []
        self.export.live = True
        for place, raw in placed(documents):
            entries = list(self._entries(place, raw, parent=None))
            objects = [item for entry in entries if (item := self._object(entry))]
            if _is_list(raw) and all(is_live(entry.raw) for entry in entries):
                live_lists.append(objects)
            else:
                written += objects
                self.export.live = False
        for objects in (*live_lists, written):
            located = self._with_namespaces(objects)
            self.export.objects += located
            self.export.listings.append(_listing(located, objects is not written and not partial))
        if self.skipped:
            kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(self.skipped.items()))
            self._warn(f"skipped kinds that Spine does not read: {kinds}")
        if not self.export.objects:
            self._warn("there is no account, role, binding or workload in it")
        return self.export

    def _entries(self, place: str, raw: Any, parent: dict[str, Any] | None) -> Iterator[_Entry]:
        if not isinstance(raw, dict):
            raise self._refusal(place, "expected a Kubernetes object")
        if parent and parent["kind"] != "List":  # the API leaves these out of a typed list's items
            kind = parent["kind"].removesuffix("List")
            raw = {"apiVersion": parent["apiVersion"], "kind": kind} | raw
        if not _KIND.fullmatch(str(raw.get("kind") or "")) or not isinstance(raw["kind"], str):
            raise self._refusal(f"{place}kind", "expected a kind, such as Role")
        if not _API_VERSION.fullmatch(str(raw.get("apiVersion"))):
            raise self._refusal(f"{place}apiVersion", "expected a version, such as apps/v1")
        kind = qualified_kind(raw["apiVersion"], raw["kind"])
        if kind == "Status":
            raise self._refusal(place, _api_failure(raw))
        if not _is_list(raw):
            yield _Entry(place, kind, raw)
            return
        items, metadata = raw.get("items", "absent"), raw.get("metadata")
        if not isinstance(items, list | None):
            raise self._refusal(f"{place}items", "expected a list")
        if isinstance(metadata, dict) and metadata.get("continue"):
            cause = "this is one page of a longer list (metadata.continue is set)"
            self.export.errors.append(f"{self.upload.name}: {cause}")
        for index, item in enumerate(items or ()):
            yield from self._entries(f"{place}items[{index}].", item, parent=raw)

    def _object(self, entry: _Entry) -> Object | None:
        if entry.kind not in READ_KINDS:
            self.skipped[entry.kind] += 1
            return None
        try:
            item = strip(entry.kind, entry.raw)
        except ValidationError as error:
            raise misshapen(self.upload.name, entry.place, error) from None
        self.records += 1 + sum(rule.pattern_count for rule in item.rules) if item else 1
        self.upload.check_record_count(self.records)
        return item

    def _with_namespaces(self, objects: list[Object]) -> list[Object]:
        """Manifests often leave it to `kubectl apply -n`, yet their bindings have to name it."""
        unplaced = [item for item in objects if _lacks_namespace(item)]
        if not unplaced:
            return objects
        accounts = {item.name for item in unplaced if item.kind == "ServiceAccount"}
        named = {
            subject.namespace
            for item in objects
            for subject in item.subjects
            if subject.kind == "ServiceAccount" and subject.name in accounts and subject.namespace
        } or {item.name for item in objects if item.kind == "Namespace"}
        namespace = named.pop() if len(named) == 1 else "default"
        self._warn(f"objects that name no namespace ({len(unplaced)}) were put in {namespace}")
        return [
            item.model_copy(update={"namespace": namespace}) if _lacks_namespace(item) else item
            for item in objects
        ]

    def _warn(self, message: str) -> None:
        self.export.warnings.append(f"{self.upload.name}: {message}")

    def _refusal(self, place: str, cause: str) -> UnreadableFile:
        return UnreadableFile(self.upload.name, cause, place=place.rstrip("., "))


def _is_list(raw: dict[str, Any]) -> bool:
    return bool(raw["kind"] == "List" or (raw["kind"].endswith("List") and "items" in raw))


def _lacks_namespace(item: Object) -> bool:
    return not item.namespace and item.kind not in CLUSTER_KINDS


def _listing(objects: list[Object], live: bool) -> Listing:
    namespaces = {item.namespace for item in objects if item.namespace}
    return Listing(
        kinds=sorted({item.kind for item in objects}),
        namespace=namespaces.pop() if len(namespaces) == 1 else None,
        live=live,
    )


def _api_failure(status: dict[str, Any]) -> str:
    """Its code and reason only: the message can quote the request."""
    words = (str(status.get(field, "")) for field in ("code", "reason"))
    cause = " ".join(word for word in words if re.fullmatch(r"\w{1,40}", word))
    return f"this is an error from the Kubernetes API ({cause or 'no reason given'}), not an export"
