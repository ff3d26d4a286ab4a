"""A tenant's objects, joined up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from domain.sources.entra.objects import (
    Application,
    AppRoleAssignment,
    AzureResource,
    Container,
    DelegatedGrant,
    DenyAssignment,
    Held,
    Item,
    Link,
    MemberList,
    Principal,
    Profile,
    RoleAssignment,
)
from domain.sources.entra.scopes import Tree, reachable
from domain.sources.entra.shapes import GROUP, SERVICE_PRINCIPAL, USER, ZERO_ID

MANAGED_IDENTITY = "ManagedIdentity"
_T = TypeVar("_T")


class Tenant:
    def __init__(self, objects: Sequence[Item]) -> None:
        self.objects = objects
        self.listed = {item.id: item for item in self.all(Principal)}
        self.applications = {item.id: item for item in self.all(Application)}
        self.resources = {item.id: item for item in self.all(AzureResource)}
        self.containers = {item.id: item for item in self.all(Container)}
        self.tree = Tree({item.id: item.inside for item in self.all(Container) if item.inside})
        self.profiles = self._profiles()
        self._by_client_id = {p.app_id: p for p in self.profiles.values() if p.app_id}
        self._by_resource_id = {
            identity.resource_id: self.profiles[identity.principal_id]
            for resource in self.resources.values()
            for identity in resource.identities
            if identity.principal_id
        }
        self._member_lists = {(item.parent, item.id) for item in self.all(MemberList)}
        self.members = defaultdict[str, list[str]](list)
        self._groups = defaultdict[str, list[str]](list)
        for link in self.all(Link):
            if link.kind == "Member":
                self.members[link.parent].append(link.id)
                self._groups[link.id].append(link.parent)

    def all(self, shape: type[_T]) -> Iterator[_T]:
        return (item for item in self.objects if isinstance(item, shape))

    def find(self, reference: str) -> Profile | None:
        """By object id or client id, or by the id of its application or Azure resource."""
        application = self.applications.get(reference)
        return (
            self.profiles.get(reference)
            or self._by_client_id.get(application.app_id if application else reference)
            or self._by_resource_id.get(reference)
        )

    def name_of(self, principal_id: str) -> str:
        profile = self.profiles[principal_id]
        return profile.display_name or profile.user_principal_name or profile.mail or profile.id

    def is_group(self, principal_id: str) -> bool:
        return principal_id in self.profiles and self.profiles[principal_id].type == GROUP

    def with_groups(self, principal_id: str) -> list[str]:
        return reachable(principal_id, lambda member: self._groups.get(member, ()))

    def with_members(self, principal_id: str) -> list[str]:
        return reachable(principal_id, lambda group: self.members.get(group, ()))

    def might_hold(self, group: str, principal: Profile, *, nested: bool = True) -> bool:
        """Whether it could be among members of the group that were not imported."""
        types = [principal.type] if principal.type else [USER, SERVICE_PRINCIPAL]
        return any(
            (inner, kind.lower()) not in self._member_lists
            for inner in (self.with_members(group) if nested else [group])
            if self.is_group(inner)
            for kind in (*types, *[GROUP] * nested)
        )

    def _profiles(self) -> dict[str, Profile]:
        """Each principal's own entry, with gaps filled from the objects that mention it."""
        known = defaultdict[str, dict[str, Any]](dict)
        for item in (*self.objects, *self.listed.values()):
            for mention in _mentions(item):
                stated = {name: value for name, value in mention.items() if value not in ("", None)}
                known[mention["id"]].update(stated)
        return {key: Profile.model_validate(known[key]) for key in sorted(known)}


def _fields(profile: Profile) -> dict[str, Any]:
    return {name: getattr(profile, name) for name in Profile.model_fields}


def _mentions(item: Item) -> Iterator[dict[str, Any]]:
    if isinstance(item, Held):
        name = item.principal_name
        yield {"id": item.principal_id, "type": item.principal_type, "display_name": name}
    if isinstance(item, MemberList) or item.kind == "Member":
        yield {"id": item.parent, "type": GROUP}
    match item:
        case Principal():
            yield _fields(item) | {"type": item.kind}
        case Link():
            yield _fields(item)
        case RoleAssignment(principal=Profile() as principal):
            yield _fields(principal)
        case AppRoleAssignment():
            name = item.resource_display_name
            yield {"id": item.resource_id, "type": SERVICE_PRINCIPAL, "display_name": name}
        case DelegatedGrant():
            yield {"id": item.client_id, "type": SERVICE_PRINCIPAL}
            yield {"id": item.resource_id, "type": SERVICE_PRINCIPAL}
        case DenyAssignment():
            named = (*item.principals, *item.exclude_principals)
            yield from (_fields(profile) for profile in named if profile.id != ZERO_ID)
        case AzureResource():
            yield from _managed_identities(item)


def _managed_identities(resource: AzureResource) -> Iterator[dict[str, Any]]:
    for identity in resource.identities:
        if identity.principal_id:
            is_own = identity.resource_id == resource.id
            yield {
                "id": identity.principal_id,
                "type": SERVICE_PRINCIPAL,
                "service_principal_type": MANAGED_IDENTITY,
                "display_name": resource.name if is_own else identity.resource_id.split("/")[-1],
                "app_id": identity.client_id,
            }
