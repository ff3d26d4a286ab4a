"""Draws workloads, with the roles that they run as and the hosts that they call."""

from collections.abc import Mapping

from domain.registry.graph import EdgeType
from domain.sources.aws.arn import Key
from domain.sources.aws.canvas import AwsCanvas
from domain.sources.aws.objects import Object
from domain.sources.scan import Ref

_KINDS = ("Function", "Service", "Instance", "PodIdentityAssociation")


class Workloads:
    def __init__(self, canvas: AwsCanvas, objects: Mapping[Key, Object]) -> None:
        self.canvas = canvas
        self.objects = objects
        self.roles = {
            profile: role.key
            for role in objects.values()
            for profile in (role.rights.instance_profiles if role.rights else ())
        }

    def draw(self) -> None:
        for key, item in self.objects.items():
            if key.kind in _KINDS:
                label = (item.tags or {}).get("Name") if key.kind == "Instance" else None
                name = f"{label} ({key.name})" if label else key.name
                ref = self.canvas.stored("workload", item, name=name, namespace=key.within)
                self._link(ref, item)
        self._task_definitions()

    def _task_definitions(self) -> None:
        """Revisions pile up, so a family is one workload, and only if no service runs it."""
        used = {_family(item.runs_as) for item in self.objects.values() if item.runs_as}
        definitions = [item for item in self.objects.values() if item.key.kind == "TaskDefinition"]
        latest = {}
        for item in sorted(definitions, key=lambda item: (len(item.key.name), item.key)):
            self.canvas.stored("resource", item, namespace=item.key.within)
            latest[_family(item.key)] = item
        for family in latest.keys() - used:
            task = family._replace(kind="Task")
            ref = self.canvas.node(
                "workload",
                task.ref(self.canvas.source),
                name=task.name,
                subtype=task.kind,
                namespace=task.within,
                status="disabled" if latest[family].disabled else "active",
            )
            self._link(ref, latest[family])

    def _link(self, workload: Ref, item: Object) -> None:
        settings = item
        if item.runs_as and item.runs_as.kind == "TaskDefinition":
            if item.runs_as not in self.objects:
                self.canvas.warnings.add(f"{item.key} runs {item.runs_as}, which is not imported")
            settings = self.objects.get(item.runs_as) or Object(key=item.runs_as)
        self.canvas.owners(workload, item, settings)
        if settings.runs_as:
            identity = self.roles.get(settings.runs_as, settings.runs_as)
            self.canvas.edge(EdgeType.RUNS_AS, workload, self._identity(identity, item.key))
        for host in settings.hosts:
            self.canvas.edge(EdgeType.CALLS, workload, self.canvas.connection(host))

    def _identity(self, identity: Key, workload: Key) -> Ref:
        if identity.account != workload.account and identity not in self.objects:
            return identity.agreed_ref
        return self.canvas.referred("identity", identity)


def _family(definition: Key) -> Key:
    return definition._replace(name=definition.name.partition(":")[0])
