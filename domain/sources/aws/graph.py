"""An account's objects as nodes and edges of the access graph."""

from collections.abc import Mapping
from typing import Any

from domain.authority.wording import enumerate_some
from domain.registry.graph import EdgeType
from domain.sources.aws import tagged_resources
from domain.sources.aws.arn import Key
from domain.sources.aws.canvas import AwsCanvas
from domain.sources.aws.chains import Chains
from domain.sources.aws.context import Context
from domain.sources.aws.evaluation import Caller
from domain.sources.aws.objects import Object
from domain.sources.aws.permissions import Permissions
from domain.sources.aws.rules import Directory
from domain.sources.aws.trust import trusted_outsiders
from domain.sources.aws.workloads import Workloads
from domain.sources.scan import Scan


def build_graph(source: str, objects: Mapping[Key, Object], account: str | None) -> Scan:
    """`objects` come sorted by key. `account` is the source's, if it has just one."""
    canvas = AwsCanvas(source)
    for item in objects.values():
        if item.key.kind == "Policy":
            canvas.stored("role", item)
        elif item.key.kind == "AccessKey":
            _access_key(canvas, item, account)
        elif item.key.kind == tagged_resources.KIND:
            tagged_resources.draw_resource(canvas, item, account)
    _principals(canvas, objects)
    Workloads(canvas, objects).draw()
    return canvas.scan()


def _principals(canvas: AwsCanvas, objects: Mapping[Key, Object]) -> None:
    directory = Directory(objects)
    permissions = Permissions(canvas, directory)
    callers, missing = [], set()
    for item in objects.values():
        if item.key.kind in ("Group", "Role", "User"):
            _identity(canvas, item)
            context = Context.of(item)
            caller = Caller(item, context, directory.entitlements(item, context))
            permissions.draw(caller)
            missing.update(caller.entitlements.missing)
            if item.key.kind != "Group":
                callers.append(caller)
    Chains(canvas, callers).draw()
    if missing:
        names = enumerate_some(sorted(missing), most=5)
        canvas.warnings.add(f"Access is known only in part, since these are not imported: {names}")


def _identity(canvas: AwsCanvas, item: Object) -> None:
    certain, conditional = trusted_outsiders(item)
    trust: dict[str, Any] = {
        "trusted_subjects": certain,
        "conditionally_trusted_subjects": conditional,
    }
    ref = canvas.stored("identity", item, **trust)
    canvas.owners(ref, item)
    if (certain or conditional) and (alias := item.key.agreed_ref) != ref:
        canvas.node(
            "identity", alias, name=item.key.name, subtype="Role", platform_managed=True, **trust
        )
        canvas.edge(EdgeType.CAN_ASSUME, alias, ref)


def _access_key(canvas: AwsCanvas, item: Object, account: str | None) -> None:
    user = item.key.within
    ref = canvas.stored("credential", item, name=f"{user}'s key ending in {item.key.name}")
    if account:
        canvas.edge(EdgeType.USES, canvas.referred("identity", Key("User", account, user)), ref)
    else:
        canvas.warnings.add("Access keys name no account; import them as the source aws/ACCOUNT")
