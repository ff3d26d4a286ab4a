"""Where each kind of workload keeps its Pod spec, and what is read from it."""

from typing import Any

from domain.sources.kubernetes.metadata import Item
from domain.sources.kubernetes.objects import RunsAs
from domain.sources.platforms.hosts import hosts_in
from domain.sources.platforms.shapes import Moment, Shape, Text


class _Setting(Shape):
    value: Any = None


class _Container(Shape):
    env: tuple[_Setting, ...] = ()


class _PodSpec(Shape):
    service_account_name: Text = ""
    service_account: Text = ""
    automount_service_account_token: bool | None = None
    containers: tuple[_Container, ...] = ()
    init_containers: tuple[_Container, ...] = ()


class _Status(Shape):
    start_time: Moment | None = None
    last_schedule_time: Moment | None = None


class Pod(Item):
    spec: _PodSpec
    status: _Status = _Status()

    def kept(self) -> dict[str, Any]:
        return _workload(self.spec) | {"ran_at": self.status.start_time}


class _Template(Shape):
    spec: _PodSpec


class _ControllerSpec(Shape):
    template: _Template
    replicas: Any = None
    suspend: bool = False


class Templated(Item):
    spec: _ControllerSpec

    def kept(self) -> dict[str, Any]:
        return _workload(self.spec.template.spec) | {"suspended": self.spec.suspend}


class _JobTemplate(Shape):
    spec: _ControllerSpec


class _CronJobSpec(Shape):
    job_template: _JobTemplate
    suspend: bool = False


class CronJob(Item):
    spec: _CronJobSpec
    status: _Status = _Status()

    def kept(self) -> dict[str, Any]:
        pod = self.spec.job_template.spec.template.spec
        ran_at = self.status.last_schedule_time
        return _workload(pod) | {"suspended": self.spec.suspend, "ran_at": ran_at}


def _workload(pod: _PodSpec) -> dict[str, Any]:
    account = pod.service_account_name or pod.service_account or "default"
    hosts = {
        host
        for container in pod.containers + pod.init_containers
        for setting in container.env
        if isinstance(setting.value, str)
        for host in hosts_in(setting.value)
    }
    runs_as = RunsAs(account=account, mounts_token=pod.automount_service_account_token)
    return {"runs_as": (runs_as,), "hosts": sorted(hosts)}
