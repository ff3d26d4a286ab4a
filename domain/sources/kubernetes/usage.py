"""Evidence of use: the requests in audit logs, and the times at which workloads ran."""

from collections.abc import Iterable, Iterator, Mapping

from domain.sources.kubernetes.audit import AuditLog
from domain.sources.kubernetes.inventory import top_owner
from domain.sources.kubernetes.objects import Key, Object
from domain.sources.scan import Coverage, Execution, Ref


def requests_in(source: str, logs: Iterable[AuditLog]) -> Iterator[Execution]:
    uses = {use.id: use for use in sorted(use for log in logs for use in log.uses)}
    for use_id, actor, verb, target, outcome, at in uses.values():
        yield Execution(Ref(source, use_id), Ref(source, actor), None, verb, outcome, at, target)


def coverage_of(source: str, logs: Iterable[AuditLog]) -> list[Coverage]:
    """A period for each file, since the time between two files may not have been logged."""
    return sorted({Coverage(source, *log.period) for log in logs if log.period})


def runs_of(
    source: str, exported: Iterable[Object], by_key: Mapping[Key, Object]
) -> Iterator[Execution]:
    """Workloads' runs. They show that one ran, not that it used any right."""
    runs = {(top_owner(item.key, by_key), item.ran_at) for item in exported if item.ran_at}
    for workload, at in sorted(runs):
        run = Ref(source, f"Run/{workload.source_id}/{at.isoformat()}")
        yield Execution(run, Ref(source, workload.source_id), None, "run", "success", at)
