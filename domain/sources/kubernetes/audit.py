"""API audit logs, stripped to who asked for what, when, and how it ended."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from domain.errors import UnreadableFile
from domain.sources.kubernetes.objects import Key
from domain.sources.kubernetes.rbac import groups_of, identity_of_user
from domain.sources.kubernetes.targets import resource_target, url_target
from domain.sources.platforms.places import misshapen, placed
from domain.sources.platforms.shapes import Moment, Shape
from domain.sources.upload import Upload

_COMPLETED = ("ResponseComplete", "Panic")

# Any caller chooses these, so an odd one must not make the whole log unreadable.
_Sent = Annotated[str, AfterValidator(lambda text: text[:512].replace("\0", "%00"))]


class Use(NamedTuple):
    id: str
    actor: str  # a source id
    verb: str
    target: str
    outcome: str
    at: datetime


class AuditLog(BaseModel):
    uses: list[Use]
    period: tuple[datetime, datetime] | None


class _User(Shape):
    username: _Sent = ""
    groups: tuple[_Sent, ...] = ()


class _ObjectRef(Shape):
    api_group: _Sent = ""
    resource: _Sent = ""
    subresource: _Sent = ""
    name: _Sent = ""
    namespace: _Sent = ""


class _Status(Shape):
    code: int = 200


class _Annotations(Shape):
    decision: str = Field("", alias="authorization.k8s.io/decision")


class _Event(Shape):
    kind: Literal["Event"] = "Event"
    audit_id: _Sent = Field(alias="auditID")
    stage: Literal["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"]
    verb: _Sent
    request_uri: _Sent = Field("", alias="requestURI")
    user: _User
    impersonated_user: _User = _User()
    object_ref: _ObjectRef = _ObjectRef()
    response_status: _Status = _Status()
    annotations: _Annotations = _Annotations()
    request_received_timestamp: Moment
    stage_timestamp: Moment | None = None

    @property
    def target(self) -> str:
        asked = self.object_ref
        if not asked.resource:
            return url_target(self.request_uri.partition("?")[0])
        # The log adds the name of a new object, which the authorizer never saw.
        name = "" if self.verb == "create" and not asked.subresource else asked.name
        return resource_target(
            asked.api_group, asked.resource, asked.subresource, name, asked.namespace
        )

    @property
    def outcome(self) -> str:
        code, decision = self.response_status.code, self.annotations.decision
        if decision == "forbid" or (code in (401, 403) and decision != "allow"):
            return "denied"
        return "failure" if code >= 400 or self.stage == "Panic" else "success"


def is_audit_log(documents: Sequence[Any]) -> bool:
    return any(
        isinstance(raw, dict)
        and raw.get("kind") in ("Event", "EventList", None)
        and (
            str(raw.get("apiVersion")).startswith("audit.k8s.io/")
            or raw.keys() >= {"auditID", "stage"}  # the items of an EventList name no kind
        )
        for _, raw in placed(documents)
    )


def read_audit_log(upload: Upload, documents: Sequence[Any]) -> AuditLog:
    uses: set[Use] = set()
    written = []
    for count, (place, raw) in enumerate(_entries(upload, documents), start=1):
        upload.check_record_count(count)
        try:
            event = _Event.model_validate(raw)
        except ValidationError as error:
            raise misshapen(upload.name, place, error) from None
        if event.stage in _COMPLETED:
            uses.update(_uses(event))
            # A long watch may have begun before the log did.
            written.append(event.stage_timestamp or event.request_received_timestamp)
    return AuditLog(uses=sorted(uses), period=(min(written), max(written)) if written else None)


def _entries(upload: Upload, documents: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for place, raw in placed(documents):
        if not isinstance(raw, dict) or raw.get("kind") != "EventList":
            yield place, raw
        elif isinstance(items := raw.get("items") or [], list):
            yield from ((f"{place}items[{index}].", item) for index, item in enumerate(items))
        else:
            raise UnreadableFile(upload.name, "expected a list", place=f"{place}items")


def _uses(event: _Event) -> Iterator[Use]:
    """Under impersonation the request uses the other's rights, and the caller's to impersonate."""
    if not event.user.username:  # it failed to authenticate
        return
    at = event.request_received_timestamp
    use_id = f"Audit/{event.audit_id}/{at.isoformat()}"  # a caller may choose, and reuse, the id
    actor = caller = identity_of_user(event.user.username)
    if event.impersonated_user.username:
        actor = identity_of_user(event.impersonated_user.username)
        for number, target in enumerate(_impersonated(actor, event.impersonated_user.groups)):
            yield Use(f"{use_id}/{number}", caller.source_id, "impersonate", target, "success", at)
    yield Use(use_id, actor.source_id, event.verb, event.target, event.outcome, at)


def _impersonated(identity: Key, groups: Sequence[str]) -> Iterator[str]:
    resource = "users" if identity.kind == "User" else "serviceaccounts"
    yield resource_target("", resource, name=identity.name, namespace=identity.namespace)
    automatic = {group.name for group in groups_of(identity)}
    for group in sorted(set(groups) - automatic):
        yield resource_target("", "groups", name=group)
