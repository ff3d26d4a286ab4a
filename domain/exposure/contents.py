"""What a grant must cover to get at the data in a resource. Each platform has its own answer."""

from collections.abc import Iterator
from typing import NamedTuple

from domain.authority.patterns import quote
from domain.store.entity import Entity

_ANY = ("*",)
_READS = ("get", "list", "watch")
_IN_A_NAMESPACE = {
    "secrets": _READS,
    "configmaps": _READS,
    "pods:log": ("get",),
    "pods:exec": ("get", "create"),
    "pods:attach": ("get", "create"),
    "pods:portforward": ("get", "create"),
    "pods": ("create",),  # a new Pod can mount any volume or Secret there
}
# Auditors' policies describe and list everything, which gives them none of its data.
_AWS_ACTIONS = {
    "s3": "GetObject GetObjectVersion PutObject DeleteObject",
    "dynamodb": "GetItem BatchGetItem Query Scan PartiQLSelect GetRecords ExportTableToPointInTime"
    " PutItem UpdateItem DeleteItem BatchWriteItem",
    "secretsmanager": "GetSecretValue PutSecretValue",
    "ssm": "GetParameter GetParameters GetParametersByPath PutParameter",
    "sqs": "ReceiveMessage SendMessage",
    "kinesis": "GetRecords SubscribeToShard PutRecord PutRecords",
    "logs": "GetLogEvents FilterLogEvents StartQuery",
}


class Content(NamedTuple):
    target: str  # a pattern
    actions: tuple[str, ...] = _ANY  # patterns, in lower case


def targets_of(resource: Entity) -> list[str]:
    """Its patterns, with AWS's `*` for one service narrowed to that service."""
    patterns: list[str] = resource.fields.get("patterns", [])
    service = resource.fields.get("subtype")
    if patterns == ["*"] and resource.source_id == f"Resources/{service}":
        return [f"arn:*:{service}:*:*:*"]
    return patterns


def contents_of(resource: Entity) -> Iterator[Content]:
    targets = targets_of(resource)
    if resource.fields.get("subtype") == "Namespace" and "".join(targets).startswith("k8s:"):
        for kind, verbs in _IN_A_NAMESPACE.items():
            yield Content(f"k8s:{quote(resource.name)}/core/{kind}/*", verbs)
        return
    for target in targets:
        if target.startswith("arn:") and target.count(":") >= 5:
            yield from _in_aws(target)
        elif target.startswith(("/subscriptions/", "data:/")):
            yield from _in_azure(target.removeprefix("data:"))
        else:
            yield Content(target)


def _in_aws(arn: str) -> Iterator[Content]:
    service = arn.split(":")[2]
    names = _AWS_ACTIONS.get(service, "*").split()
    actions = tuple(f"{service}:{name}".lower() for name in names)
    yield Content(arn, actions)
    if not arn.endswith("*"):  # a bucket's objects, a table's indexes, a log group's streams
        yield Content(arn + (":*" if service == "logs" else "/*"), actions)


def _in_azure(scope: str) -> Iterator[Content]:
    """Its provider's data actions, or the keys that stand in for them."""
    _, is_one, within = scope.rpartition("/providers/")
    provider = within.partition("/")[0] if is_one else ""
    yield Content(f"data:{scope}", (f"{provider}/*",) if provider else _ANY)
    keys = (
        "microsoft.storage/storageaccounts/listkeys/action",
        "microsoft.documentdb/databaseaccounts/listkeys/action",
        "microsoft.keyvault/vaults/accesspolicies/write",
    )
    if fitting := tuple(one for one in keys if one.startswith(provider)):
        yield Content(scope, fitting)
