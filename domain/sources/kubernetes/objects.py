"""All that is kept of a Kubernetes object. A field that is not declared here is never stored."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import (
    Field,
)

from domain.sources.platforms.shapes import Name, Shape, Text

ROLE_KINDS = frozenset({"Role", "ClusterRole"})
BINDING_KINDS = frozenset({"RoleBinding", "ClusterRoleBinding"})
CLUSTER_KINDS = frozenset({"Namespace", "ClusterRole", "ClusterRoleBinding"})

_API_GROUPS = {
    "": ("Namespace", "ServiceAccount", "Pod", "ReplicationController"),
    "apps": ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"),
    "extensions": ("Deployment", "DaemonSet", "ReplicaSet"),
    "batch": ("Job", "CronJob"),
    "rbac.authorization.k8s.io": (*ROLE_KINDS, *BINDING_KINDS),
}
READ_KINDS = frozenset(kind for kinds in _API_GROUPS.values() for kind in kinds)
WORKLOAD_KINDS = READ_KINDS - ROLE_KINDS - BINDING_KINDS - {"Namespace", "ServiceAccount"}


def qualified_kind(api_version: str, kind: str) -> str:
    """A custom resource may call itself Role or Job, so other kinds carry their API group."""
    group = api_version.rpartition("/")[0]
    return f"{kind}.{group}" if group and kind not in _API_GROUPS.get(group, ()) else kind


ListedAcross = Literal["cluster", "namespace"]


class Key(NamedTuple):
    kind: str
    namespace: str  # empty for what is cluster-wide
    name: str

    @property
    def source_id(self) -> str:
        return "/".join(filter(None, self))


class Rule(Shape):
    verbs: tuple[Text, ...]
    api_groups: tuple[Text, ...] = ()
    resources: tuple[Text, ...] = ()
    resource_names: tuple[Text, ...] = ()
    non_resource_urls: tuple[Text, ...] = Field((), alias="nonResourceURLs")

    @property
    def pattern_count(self) -> int:
        names = len(self.resource_names) or 1
        return len(self.api_groups) * len(self.resources) * names + len(self.non_resource_urls)


class Requirement(Shape):
    key: Name
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: tuple[Text, ...] = ()


class Selector(Shape):
    match_labels: dict[Text, Text] = Field({})
    match_expressions: tuple[Requirement, ...] = ()


class RoleRef(Shape):
    kind: Literal["Role", "ClusterRole"]
    name: Name


class Subject(Shape):
    kind: Literal["ServiceAccount", "User", "Group"]
    name: Name
    namespace: Text = ""


class RunsAs(Shape):
    account: Name
    mounts_token: bool | None = None  # None leaves it to the account


class Controller(Shape):
    kind: str
    name: str
    revision: str = ""  # the suffix that a Deployment gave to the ReplicaSet's name


class Object(Shape):
    kind: str
    name: str
    namespace: str = ""
    created_at: str | None = None
    labels: dict[str, str] = Field({})
    annotations: dict[str, str] = Field({})
    # Roles
    rules: tuple[Rule, ...] = ()
    aggregates: tuple[Selector, ...] = ()
    listed_across: ListedAcross | None = None  # where all roles of its kind are known
    # Bindings
    role_ref: RoleRef | None = None
    subjects: tuple[Subject, ...] = ()
    # Service accounts
    mounts_token: bool = True
    # Workloads
    runs_as: tuple[RunsAs, ...] = ()
    hosts: tuple[str, ...] = ()
    suspended: bool = False
    ran_at: datetime | None = None  # becomes evidence, and is no part of the inventory
    controller: Controller | None = None  # what it is folded into
    inferred: bool = False  # known only from the Pods, ReplicaSets or Jobs that it controls

    @property
    def key(self) -> Key:
        return Key(self.kind, self.namespace, self.name)

    def document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
