"""The resource nodes that stand for a policy's patterns."""

from typing import Any, NamedTuple

from domain.authority.overlap import contains, outline, overlap
from domain.sources.aws.arn import split_arn

_LEVELS = {
    "secretsmanager": ("restricted", "Secrets Manager secrets"),
    "kms": ("restricted", "KMS keys"),
    "iam": ("restricted", "IAM identities and policies"),
    "acm-pca": ("restricted", "private certificate authorities"),
    "cloudhsm": ("restricted", "CloudHSM keys"),
    "sso": ("restricted", "Identity Center assignments"),
    "identitystore": ("restricted", "Identity Center users and groups"),
    "organizations": ("restricted", "the organization's accounts and policies"),
    "ssm": ("confidential", "Systems Manager parameters, which can hold secrets"),
}
SENSITIVE_SERVICES = frozenset(_LEVELS)
# A default trail leaves out their reads and writes of data.
_DATA_SERVICES = frozenset(
    {"s3", "dynamodb", "lambda", "sqs", "sns", "kinesis", "firehose", "logs", "cloudwatch", "xray"}
    | {"execute-api", "rds-db", "es", "ses", "ssmmessages", "ec2messages", "kafka-cluster", "iot"}
)

OTHER_SERVICES = "(other)"


class Resource(NamedTuple):
    pattern: str
    service: str | None = None  # for `*`: the one service that the actions belong to

    @property
    def source_id(self) -> str:
        return f"Resources/{self.service}" if self.service else f"Resource/{self.pattern}"

    @property
    def name(self) -> str:
        if self.pattern != "*":
            return self.pattern
        if self.service == OTHER_SERVICES:
            return "all resources of many services"
        return f"all {self.service} resources" if self.service else "all resources"

    def properties(self) -> dict[str, Any]:
        arn = split_arn(self.pattern)
        service = self.service or (arn.service if arn else "*")
        level, reason = self._sensitivity(service)
        if self.pattern == "*":
            breadth = 3 if self.service else 4
            unlogged = service in _DATA_SERVICES
        else:
            breadth = 3 if not arn or not outline(service).is_literal else _breadth(arn.resource)
            # Most events do not give the resource's ARN. A secret's may lack its random ending.
            is_named = service == "kms" or (
                service == "secretsmanager" and self.pattern[-1] in "*?"
            )
            unlogged = not is_named
        return {
            "name": self.name,
            "subtype": service if service != OTHER_SERVICES and "*" not in service else None,
            "patterns": [self.pattern],
            "breadth": breadth,
            "sensitivity": level,
            "sensitivity_reason": reason,
            "unlogged": unlogged,
        }

    def _sensitivity(self, service: str) -> tuple[str, str | None]:
        arn = split_arn(self.pattern)
        for name in [service] if outline(service).is_literal else _LEVELS:
            if name not in _LEVELS or not contains(service, name):
                continue
            if name != "ssm" or not arn or overlap(arn.resource, "parameter/*"):
                level, what = _LEVELS[name]
                return level, f"it covers {what}"
        return "internal", None


def _breadth(resource: str) -> int:
    """0 for one object, 1 for some of a service's objects, and 2 for all of them."""
    return 0 if outline(resource).is_literal else 1 if outline(resource).head else 2
