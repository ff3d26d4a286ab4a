"""Draws an account's objects as nodes."""

from typing import Any

from domain.sources.aws.arn import AWS_MANAGED, Key
from domain.sources.aws.objects import Object
from domain.sources.platforms.canvas import Canvas
from domain.sources.platforms.hosts import egress
from domain.sources.platforms.owners import owners_named
from domain.sources.scan import Ref
from domain.sources.upload import Limits

_RESERVED_PATHS = (":role/aws-service-role/", ":role/aws-reserved/")


class AwsCanvas(Canvas):
    most_edges = Limits().records

    def stored(self, type: str, item: Object, **particular: Any) -> Ref:
        """The node that carries an object's document."""
        common = {
            "name": item.key.name,
            "subtype": item.key.kind,
            "status": "disabled" if item.disabled else "active",
            "created_at": item.created_at,
            "platform_managed": _is_platform_managed(item),
        }
        ref = item.key.ref(self.source)
        return self.stored_node(type, ref, item.document(), **common | particular)

    def referred(self, type: str, key: Key) -> Ref:
        """An object's node, which is a placeholder until the object is drawn."""
        ref = key.ref(self.source)
        return self.node(type, ref, placeholder=True, name=key.name, subtype=key.kind)

    def owners(self, owned: Ref, *nearest_first: Object) -> None:
        """Draw those of the first object whose tags name any."""
        named = (owners_named(str(item.key), tag=item.tags or {}) for item in nearest_first)
        self.owned_by(owned, next(filter(None, named), []))

    def connection(self, host: str, kind: str | None = None) -> Ref:
        ref = Ref(self.source, f"Host/{host}")
        return self.node("connection", ref, name=host, host=host, egress=kind or _egress(host))


def _is_platform_managed(item: Object) -> bool:
    return item.key.account == AWS_MANAGED or any(path in item.arn for path in _RESERVED_PATHS)


def _egress(host: str) -> str:
    """The account's own databases and queues have public names."""
    kind = egress(host, namespaces=())
    is_own = host.endswith((".rds.amazonaws.com", ".cache.amazonaws.com")) or (
        host.startswith("sqs.") and host.endswith(".amazonaws.com")
    )
    return "internal" if is_own else kind
