"""Checks one object as Kubernetes writes it, and strips it to an `Object`."""

from collections.abc import Mapping
from typing import Any, Literal

from domain.sources.kubernetes.managed import MANAGED_LABELS
from domain.sources.kubernetes.metadata import Item
from domain.sources.kubernetes.objects import (
    CLUSTER_KINDS,
    WORKLOAD_KINDS,
    Object,
    RoleRef,
    Rule,
    Selector,
    Subject,
)
from domain.sources.kubernetes.workloads import CronJob, Pod, Templated
from domain.sources.platforms.customer_tags import names_customer
from domain.sources.platforms.owners import names_owner
from domain.sources.platforms.shapes import Shape

_FOLDED_KINDS = ("Pod", "ReplicaSet", "Job")


def is_live(item: Mapping[str, Any]) -> bool:
    """Whether a cluster returned it, rather than someone wrote it."""
    metadata = item.get("metadata")
    return isinstance(metadata, dict) and bool(
        metadata.get("uid") or metadata.get("resourceVersion")
    )


class _ServiceAccount(Item):
    automount_service_account_token: bool = True

    def kept(self) -> dict[str, Any]:
        return {"mounts_token": self.automount_service_account_token}


class _Role(Item):
    rules: tuple[Rule, ...] = ()

    def kept(self) -> dict[str, Any]:
        return {"rules": self.rules}


class _AggregationRule(Shape):
    cluster_role_selectors: tuple[Selector, ...] = ()


class _ClusterRole(_Role):
    aggregation_rule: _AggregationRule = _AggregationRule()

    def kept(self) -> dict[str, Any]:
        return {
            "rules": self.rules,
            "aggregates": self.aggregation_rule.cluster_role_selectors,
            "labels": self.metadata.labels,  # a later file may select by any of them
        }


class _RoleBinding(Item):
    role_ref: RoleRef
    subjects: tuple[Subject, ...] = ()

    def kept(self) -> dict[str, Any]:
        return {"role_ref": self.role_ref.model_dump(), "subjects": self.subjects}


class _ClusterRoleRef(RoleRef):
    kind: Literal["ClusterRole"]


class _ClusterRoleBinding(_RoleBinding):
    role_ref: _ClusterRoleRef


_SHAPES: dict[str, type[Item]] = {
    "Namespace": Item,
    "ServiceAccount": _ServiceAccount,
    "Role": _Role,
    "ClusterRole": _ClusterRole,
    "RoleBinding": _RoleBinding,
    "ClusterRoleBinding": _ClusterRoleBinding,
    "Pod": Pod,
    "CronJob": CronJob,
}


def strip(kind: str, raw: Mapping[str, Any]) -> Object | None:
    """None for a static Pod or a past revision. A wrong shape raises `ValidationError`."""
    item = _SHAPES.get(kind, Templated).model_validate(raw)
    metadata, kept = item.metadata, item.kept()
    controller = metadata.controller() if kind in _FOLDED_KINDS else None
    if controller and (controller.kind == "Node" or _is_past_revision(kind, item)):
        return None
    if controller and controller.kind not in WORKLOAD_KINDS and "." not in controller.kind:
        controller = None  # a ConfigMap, say, which runs nothing
    if kept.get("aggregates") and not is_live(raw):
        kept["rules"] = ()  # the cluster will overwrite them
    created = metadata.creation_timestamp
    common = {
        "kind": kind,
        "name": metadata.name,
        "namespace": "" if kind in CLUSTER_KINDS else metadata.namespace,
        "created_at": created.isoformat() if created else None,
        "labels": {
            key: value
            for key, value in metadata.labels.items()
            if names_owner(key)
            or key in MANAGED_LABELS
            or (kind == "Namespace" and names_customer(key))
        },
        "annotations": metadata.annotations,
        "controller": controller,
    }
    return Object.model_validate(common | kept)


def _is_past_revision(kind: str, item: Item) -> bool:
    return kind == "ReplicaSet" and isinstance(item, Templated) and item.spec.replicas == 0
