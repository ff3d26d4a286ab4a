"""A cluster's objects as nodes and edges of the access graph."""

from collections.abc import Mapping
from typing import Any

from domain.authority.patterns import quote
from domain.errors import TooLarge
from domain.registry.graph import EdgeType
from domain.sources.kubernetes import rbac
from domain.sources.kubernetes.cloud import CLOUD_ANNOTATIONS, claims_of
from domain.sources.kubernetes.managed import platform_managed
from domain.sources.kubernetes.objects import BINDING_KINDS, ROLE_KINDS, Key, Object
from domain.sources.kubernetes.resources import Resource, resources_of
from domain.sources.kubernetes.roles import Roles
from domain.sources.kubernetes.targets import resource_target
from domain.sources.platforms.canvas import Canvas
from domain.sources.platforms.customer_tags import customer_tags
from domain.sources.platforms.hosts import egress
from domain.sources.platforms.owners import owners_named
from domain.sources.scan import Node, Ref, Scan
from domain.sources.upload import Limits

_NODE_TYPES = {
    "Namespace": "resource",
    **dict.fromkeys(("ServiceAccount", "User", "Group"), "identity"),
    **dict.fromkeys(ROLE_KINDS | BINDING_KINDS, "role"),
}
_MOST_PERMISSIONS = Limits().records


class GraphBuilder:
    def __init__(self, source: str, objects: Mapping[Key, Object]) -> None:
        self.source = source
        self.objects = objects
        self.roles = Roles(objects.values())
        self.managed = platform_managed(objects.values())
        self.namespaces = {
            key.name if key.kind == "Namespace" else key.namespace for key in objects
        }
        self.canvas = Canvas(source)

    def build(self) -> Scan:
        bindings = [item for item in self.objects.values() if item.role_ref]
        self._check_size(bindings)
        for item in self.objects.values():
            if item.role_ref:
                self._binding(item)
            elif item.runs_as:
                self._workload(item)
            elif item.kind == "ServiceAccount":
                self._account(item)
            elif item.kind == "Namespace":
                self._namespace(item)
            else:
                self._object(item.key)
        self._identities()
        self._bound_roles(bindings)
        return self.canvas.scan()

    def _check_size(self, bindings: list[Object]) -> None:
        """Bindings multiply rules, so a small file can describe a huge graph."""
        permissions = 0
        for binding in bindings:
            permissions += len(self.roles.grants_of(rbac.role_of(binding)))
            if permissions > _MOST_PERMISSIONS:
                raise TooLarge(
                    f"{self.source}: over the limit of {_MOST_PERMISSIONS:,} permissions"
                )

    def _namespace(self, item: Object) -> None:
        # The API server puts a request for a Namespace inside that namespace.
        targets = (resource_target("", "namespaces", "", item.name, at) for at in (item.name, ""))
        self._object(item.key, patterns=list(map(quote, targets)), tags=customer_tags(item.labels))

    def _account(self, item: Object) -> None:
        account = self._object(item.key)
        for annotation, claimed in claims_of(item):
            if claimed:
                origin = f"annotation {annotation} on {item.kind} {item.name}"
                properties = {"subject": rbac.username_of(item.key), "from": origin}
                self.canvas.edge(EdgeType.AUTHENTICATES_TO, account, claimed, **properties)
            else:
                self.canvas.warnings.add(f"{account.source_id}: {annotation} is malformed")

    def _workload(self, item: Object) -> None:
        workload = self._object(
            item.key,
            status="disabled" if item.suspended else "active",
            token_mounted=self._mounts_token(item),
            description="Known only from what it controls" if item.inferred else None,
        )
        for account in rbac.identities_of(item):
            self.canvas.edge(EdgeType.RUNS_AS, workload, self._ref(account))
        for host in item.hosts:
            where = egress(host, self.namespaces)
            connection = self._node(
                "connection", f"Host/{host}", name=host, host=host, egress=where
            )
            self.canvas.edge(EdgeType.CALLS, workload, connection)

    def _mounts_token(self, workload: Object) -> bool:
        for run in workload.runs_as:
            account = self.objects.get(Key("ServiceAccount", workload.namespace, run.account))
            by_default = account is None or account.mounts_token
            if by_default if run.mounts_token is None else run.mounts_token:
                return True
        return False

    def _binding(self, item: Object) -> None:
        role = rbac.role_of(item)
        binding = self._object(item.key, assigns=f"{role.kind} {role.name}")
        for identity in rbac.identities_of(item):
            self.canvas.edge(EdgeType.HAS_ROLE, self._ref(identity), binding)
        if not item.namespace and any(
            subject.kind == "ServiceAccount" and not subject.namespace for subject in item.subjects
        ):
            cause = "a ServiceAccount subject has no namespace, so it names nobody"
            self.canvas.warnings.add(f"{item.key.source_id}: {cause}")
        for pattern, verbs in self.roles.granted_by(item).items():
            # No request has the verb "GET" or " get", yet paths would take them for "get".
            effective = [verb for verb in verbs if verb.split() == [verb.lower()]]
            for resource, its_verbs in resources_of(pattern, effective):
                self._permission(item, self._resource(resource), its_verbs)

    def _permission(self, binding: Object, resource: Node, verbs: list[str]) -> None:
        permission = self._node(
            "permission",
            f"Permission/{binding.key.source_id}/{resource.ref.source_id}",
            name=f"{', '.join(verbs)} on {resource.properties['name']}",
            namespace=binding.namespace,
            actions=[verb if verb == "*" else quote(verb) for verb in verbs],
            effect="allow",
            caveat=self.roles.caveat(rbac.role_of(binding)),
            platform_managed=binding.key in self.managed,
        )
        self.canvas.edge(EdgeType.GRANTS, self._ref(binding.key), permission)
        self.canvas.edge(EdgeType.APPLIES_TO, permission, resource.ref)

    def _resource(self, resource: Resource) -> Node:
        ref = Ref(self.source, resource.source_id)
        if ref not in self.canvas.nodes:
            self.canvas.node("resource", ref, **resource.properties())
        return self.canvas.nodes[ref]

    def _identities(self) -> None:
        named = {key for item in self.objects.values() for key in rbac.identities_of(item)}
        for identity in sorted(named - self.objects.keys()):
            self._object(identity)
        for identity in named | {key for key in self.objects if key.kind == "ServiceAccount"}:
            for group in named.intersection(rbac.groups_of(identity)):
                self.canvas.edge(EdgeType.MEMBER_OF, self._ref(identity), self._ref(group))

    def _bound_roles(self, bindings: list[Object]) -> None:
        for role in sorted({rbac.role_of(item) for item in bindings}):
            if role not in self.objects:
                self._object(role)
            if caveat := self.roles.caveat(role):
                self.canvas.warnings.add(caveat)
            elif role not in self.roles:
                cause = (
                    "does not exist, so it grants nothing"
                    if self.roles.would_be_known(role)
                    else "not imported, so what it grants is unknown"
                )
                self.canvas.warnings.add(f"{role.source_id} is bound but {cause}")

    def _object(self, key: Key, **particular: Any) -> Ref:
        """The node of an object, or a placeholder if it is only referred to."""
        item = self.objects.get(key)
        annotations = item.annotations if item else {}
        ref = self._ref(key)
        claims = {name: annotations[name] for name in CLOUD_ANNOTATIONS if name in annotations}
        common: dict[str, Any] = {
            "name": key.name,
            "subtype": key.kind,
            "namespace": key.namespace,
            "created_at": item and item.created_at,
            "platform_managed": key in self.managed,
            "tags": claims,
        }
        node_type = _NODE_TYPES.get(key.kind, "workload")
        if item:
            self.canvas.stored_node(node_type, ref, item.document(), **common | particular)
        else:
            self.canvas.node(node_type, ref, placeholder=True, **common)
        self._owners(ref, item, self.objects.get(Key("Namespace", "", key.namespace)))
        return ref

    def _owners(self, owned: Ref, *nearest_first: Object | None) -> None:
        """Draw those of the first object that names any."""
        named = (
            owners_named(f"{one.kind} {one.name}", label=one.labels, annotation=one.annotations)
            for one in filter(None, nearest_first)
        )
        self.canvas.owned_by(owned, next(filter(None, named), []))

    def _node(self, type: str, source_id: str, **properties: Any) -> Ref:
        return self.canvas.node(type, Ref(self.source, source_id), **properties)

    def _ref(self, key: Key) -> Ref:
        return Ref(self.source, key.source_id)
