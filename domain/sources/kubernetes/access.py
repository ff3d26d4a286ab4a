"""Whether a service account may make a request, as the API server's RBAC would answer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from domain.authority.patterns import matches
from domain.errors import Invalid
from domain.sources.decision import Decision, Verdict
from domain.sources.kubernetes.objects import Key, Object
from domain.sources.kubernetes.rbac import groups_of, identities_of, role_of
from domain.sources.kubernetes.roles import Roles
from domain.sources.kubernetes.targets import resource_target, url_target


@dataclass(frozen=True)
class Request:
    """A request for a resource, or else for a `path`. Empty text and None mean the same."""

    service_account: str  # "namespace/name"
    verb: str
    api_group: str | None = None
    resource: str | None = None
    subresource: str | None = None
    name: str | None = None
    namespace: str | None = None
    path: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^/\s]+/[^/\s]+", self.service_account):
            raise _invalid("serviceAccount", "expected namespace/name, such as shop/web")
        if not re.fullmatch(r"\S+", self.verb):
            raise _invalid("verb", "expected one verb, such as get")
        if self.path:
            if any((self.api_group, self.resource, self.subresource, self.name, self.namespace)):
                raise _invalid("path", "ask about a path or about a resource, not both")
            if not self.path.startswith("/"):
                raise _invalid("path", "expected a path that starts with /, such as /healthz")
        elif not self.resource:
            raise _invalid("resource", "give a resource, such as secrets, or else a path")
        elif "/" in self.resource:
            raise _invalid("resource", "give what follows the / as subresource or name")

    @property
    def account(self) -> Key:
        return Key("ServiceAccount", *self.service_account.split("/"))

    @property
    def target(self) -> str:
        if self.path:
            return url_target(self.path)
        parts = (self.api_group, self.resource, self.subresource, self.name, self.namespace)
        return resource_target(*(part or "" for part in parts))


class Access:
    def __init__(self, documents: Iterable[Mapping[str, Any]]) -> None:
        objects = sorted(map(Object.model_validate, documents), key=lambda item: item.key)
        self._roles = Roles(objects)
        self._bindings: defaultdict[Key, list[Object]] = defaultdict(list)
        for binding in (item for item in objects if item.role_ref):
            for identity in identities_of(binding):
                self._bindings[identity].append(binding)

    def decide(self, request: Request) -> Decision:
        if not self._bindings:
            return Decision(Verdict.UNKNOWN, ["No role binding has been imported."])
        target = request.target
        allowed, unknown, notes = [], [], []
        for holder, binding in self._bindings_for(request):
            role = role_of(binding)
            gives = f"{_named(binding.key)} gives {_named(role)} to {_named(holder)}"
            caveat = self._roles.caveat(role)
            if self._allows(binding, request.verb, target):
                allowed.append(f"{gives}. {caveat}." if caveat else f"{gives}.")
            elif caveat:
                notes.append(f"{caveat}.")
            elif role in self._roles:
                continue
            elif self._roles.would_be_known(role):
                notes.append(f"{gives}, but the cluster has no such role, so it grants nothing.")
            else:
                unknown.append(f"{gives}, but that role has not been imported.")
        if allowed:
            return Decision(Verdict.ALLOW, allowed)
        if unknown:
            return Decision(Verdict.UNKNOWN, unknown)
        if request.verb != request.verb.lower():
            notes.append("Verbs are case-sensitive, and those of Kubernetes are lower case.")
        denial = f"No binding lets {_named(request.account)} {request.verb} {target}."
        return Decision(Verdict.IMPLICIT_DENY, [denial, *dict.fromkeys(notes)])

    def _bindings_for(self, request: Request) -> Iterator[tuple[Key, Object]]:
        for holder in (request.account, *groups_of(request.account)):
            for binding in self._bindings.get(holder, ()):
                if binding.namespace in ("", request.namespace):
                    yield holder, binding

    def _allows(self, binding: Object, verb: str, target: str) -> bool:
        return any(
            (verb in verbs or "*" in verbs) and matches(pattern.targets, target)
            for pattern, verbs in self._roles.granted_by(binding).items()
        )


def _named(key: Key) -> str:
    return key.source_id.replace("/", " ", 1)


def _invalid(field: str, cause: str) -> Invalid:
    return Invalid(f"{field}: {cause}", field=field)
