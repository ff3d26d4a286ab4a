"""What the Lambda, ECS, EC2 and EKS commands print. Of settings, only hosts are kept."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from domain.sources.aws.arn import Key
from domain.sources.aws.objects import Export, Object
from domain.sources.aws.shapes import (
    AccountId,
    PascalShape,
    ProfileArn,
    RegionalArn,
    RoleArn,
    key_of,
    parts_of,
)
from domain.sources.aws.tags import Tags
from domain.sources.platforms.hosts import hosts_in
from domain.sources.platforms.shapes import Moment, Name, Shape, Text

_REGION = re.compile(r"[a-z]+(-[a-z]+)+-[0-9]+")


def _hosts(settings: Iterable[Any]) -> tuple[str, ...]:
    return tuple(sorted({host for setting in settings for host in hosts_in(str(setting))}))


def _key(kind: str, checked_arn: str, name: str | None = None) -> Key:
    """Unless given, the name is what follows the type: `service/shop/web` is `shop/web`."""
    arn = parts_of(checked_arn)
    name = name or re.split("[:/]", arn.resource, maxsplit=1)[-1]
    return Key(kind, arn.account, name, arn.region)


class _Environment(PascalShape):
    variables: dict[str, Any] = Field(default_factory=dict)


class Function(PascalShape):
    function_arn: RegionalArn
    role: RoleArn
    environment: _Environment | None = None

    def add_to(self, export: Export, tags: dict[str, str] | None = None) -> None:
        key = _key("Function", self.function_arn.removesuffix(":$LATEST"))
        hosts = _hosts(self.environment.variables.values()) if self.environment else ()
        export.objects.append(Object(key=key, runs_as=key_of(self.role), hosts=hosts, tags=tags))


class TaggedFunction(PascalShape):
    configuration: Function
    tags: Tags = Field(default_factory=dict)

    def add_to(self, export: Export) -> None:
        self.configuration.add_to(export, self.tags)


class Service(Shape):
    service_arn: RegionalArn
    service_name: Name
    cluster_arn: RegionalArn
    task_definition: RegionalArn | None = None  # absent under an external deployment controller
    status: Text = "ACTIVE"
    desired_count: int | None = None
    created_at: Moment | None = None
    tags: Tags | None = None

    def add_to(self, export: Export) -> None:
        cluster, definition = _key("Cluster", self.cluster_arn), self.task_definition
        service = Object(
            key=_key("Service", self.service_arn, f"{cluster.name}/{self.service_name}"),
            created_at=self.created_at,
            disabled=self.status == "INACTIVE" or self.desired_count == 0,
            tags=self.tags,
            runs_as=_key("TaskDefinition", definition) if definition else None,
        )
        export.objects.append(service)


class _Setting(Shape):
    value: Any = ""


class _Container(Shape):
    environment: tuple[_Setting, ...] = ()


class _Definition(Shape):
    task_definition_arn: RegionalArn
    task_role_arn: RoleArn | None = None  # executionRoleArn is the agent's, not the code's
    container_definitions: tuple[_Container, ...] = ()
    status: Text = "ACTIVE"
    registered_at: Moment | None = None


class TaskDefinition(Shape):
    task_definition: _Definition
    tags: Tags | None = None

    def add_to(self, export: Export) -> None:
        task = self.task_definition
        settings = (s.value for c in task.container_definitions for s in c.environment)
        definition = Object(
            key=_key("TaskDefinition", task.task_definition_arn),
            created_at=task.registered_at,
            disabled=task.status in ("INACTIVE", "DELETE_IN_PROGRESS"),
            tags=self.tags or None,
            runs_as=key_of(task.task_role_arn) if task.task_role_arn else None,
            hosts=_hosts(settings),
        )
        export.objects.append(definition)


class _Placement(PascalShape):
    availability_zone: Name


class _State(PascalShape):
    name: Text = "running"


class _Profile(PascalShape):
    arn: ProfileArn


class _Instance(PascalShape):
    instance_id: Name
    placement: _Placement
    state: _State = _State()
    iam_instance_profile: _Profile | None = None
    tags: Tags = Field(default_factory=dict)


class Reservation(PascalShape):
    owner_id: AccountId
    instances: tuple[_Instance, ...]

    def add_to(self, export: Export) -> None:
        for instance in self.instances:
            zone, profile = instance.placement.availability_zone, instance.iam_instance_profile
            region = found[0] if (found := _REGION.match(zone)) else zone
            machine = Object(
                key=Key("Instance", self.owner_id, instance.instance_id, region),
                disabled=instance.state.name in ("stopped", "terminated"),
                tags=instance.tags,
                runs_as=key_of(profile.arn) if profile else None,
            )
            export.objects.append(machine)


class PodIdentity(Shape):
    association_arn: RegionalArn
    cluster_name: Name
    namespace: Name
    service_account: Name
    role_arn: RoleArn
    target_role_arn: RoleArn | None = None  # EKS assumes it for the pod
    created_at: Moment | None = None
    tags: Tags = Field(default_factory=dict)

    def add_to(self, export: Export) -> None:
        name = f"{self.cluster_name}/{self.namespace}/{self.service_account}"
        association = Object(
            key=_key("PodIdentityAssociation", self.association_arn, name),
            created_at=self.created_at,
            tags=self.tags,
            runs_as=key_of(self.target_role_arn or self.role_arn),
        )
        export.objects.append(association)
