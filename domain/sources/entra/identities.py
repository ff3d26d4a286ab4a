"""Draws who there is: principals, workloads, their credentials and their owners."""

from collections import Counter, defaultdict
from typing import Any

from domain.authority.patterns import quote
from domain.registry.graph import EdgeType
from domain.sources.entra.canvas import EntraCanvas
from domain.sources.entra.objects import (
    Application,
    AzureResource,
    Container,
    FederatedCredential,
    LastSignIn,
    Link,
    MemberList,
    Principal,
    Profile,
    Registered,
)
from domain.sources.entra.scopes import Plane, resource_group_of
from domain.sources.entra.shapes import GROUP, SERVICE_PRINCIPAL
from domain.sources.entra.stripping import USER_ASSIGNED
from domain.sources.entra.tenant import MANAGED_IDENTITY, Tenant
from domain.sources.platforms.owners import owners_named, primary_among
from domain.sources.scan import Ref

CLIENTS = "entra-clients"
# The tenants that own Microsoft's first-party applications.
_MICROSOFT = ("f8cdef31-a31e-4b4a-93e4-5f571e91255a", "72f988bf-86f1-41af-91ab-2d7cd011db47")
_WORKLOAD_TYPES = (
    "microsoft.compute/virtualmachines",
    "microsoft.automation/automationaccounts",
    "microsoft.web/sites",
)


class IdentityGraph:
    def __init__(self, tenant: Tenant, canvas: EntraCanvas) -> None:
        self.tenant = tenant
        self.canvas = canvas
        self.by_email = {
            email: profile
            for profile in tenant.profiles.values()
            for email in (profile.mail, profile.user_principal_name)
            if email
        }
        self.by_client_id = {app.app_id: app for app in tenant.applications.values()}
        self.owners = defaultdict[Ref, dict[str, str]](dict)
        self.federated = defaultdict[str, list[FederatedCredential]](list)

    def draw(self) -> None:
        for profile in self.tenant.profiles.values():
            self._principal(profile)
        for item in self.tenant.objects:
            match item:
                case Principal() | Application():
                    self._registered(item)
                case Link(kind="Owner"):
                    self._ownership(item)
                case Link() | MemberList():
                    self._membership(item)
                case FederatedCredential():
                    self._federated(item)
                case AzureResource():
                    self._resource(item)
                case Container():
                    self.canvas.object("resource", item, patterns=self._patterns(item))
                case LastSignIn() if not self.tenant.find(item.id):
                    self.canvas.kept[self._holder(item.id)].append(item)
        self._owner_edges()
        self._clients()

    def _principal(self, profile: Profile) -> None:
        is_managed = profile.service_principal_type == MANAGED_IDENTITY
        self.canvas.node(
            "identity",
            self.canvas.identity(profile),
            placeholder=profile.id not in self.tenant.listed and not is_managed,
            name=self.tenant.name_of(profile.id),
            subtype=MANAGED_IDENTITY if is_managed else profile.type or "DirectoryObject",
            status=_status(profile),
            created_at=profile.created_at,
            tags={"appId": profile.app_id} if profile.app_id else None,
            platform_managed=profile.app_owner_organization_id in _MICROSOFT,
        )

    def _holder(self, reference: str) -> Ref:
        """The principal that acts for something, or a stand-in until that is imported."""
        if profile := self.tenant.find(reference):
            return self.canvas.identity(profile)
        app = self.tenant.applications.get(reference) or self.by_client_id.get(reference)
        ref = self.canvas.ref(f"Unresolved/{(app and app.app_id) or reference}")
        name = (app and app.display_name) or reference
        return self.canvas.node("identity", ref, placeholder=True, name=name, subtype="Application")

    def _registered(self, item: Registered) -> None:
        holder = self._holder(item.id)
        if isinstance(item, Principal):
            self.canvas.kept[holder].append(item)
        else:
            self.canvas.object("resource", item)
        is_managed = isinstance(item, Principal) and item.service_principal_type == MANAGED_IDENTITY
        for subtype, credentials in (
            ("PasswordCredential", item.password_credentials),
            ("KeyCredential", item.key_credentials),
        ):
            for credential in credentials:
                ref = self.canvas.node(
                    "credential",
                    self.canvas.ref(f"{subtype}/{item.id}/{credential.key_id}"),
                    name=credential.display_name or credential.key_id,
                    subtype=subtype,
                    created_at=credential.start_date_time,
                    expires_at=credential.end_date_time,
                    platform_managed=is_managed,
                )
                self.canvas.edge(EdgeType.USES, holder, ref)

    def _membership(self, item: Link | MemberList) -> None:
        group = self.canvas.identity(self.tenant.profiles[item.parent])
        self.canvas.kept[group].append(item)
        if isinstance(item, Link):
            member = self.canvas.identity(self.tenant.profiles[item.id])
            self.canvas.edge(EdgeType.MEMBER_OF, member, group)

    def _federated(self, item: FederatedCredential) -> None:
        ref = self.canvas.object(
            "credential",
            item,
            name=item.name or item.id,
            description=f"Trusts {item.subject or 'matching claims'} from {item.issuer}",
        )
        self.canvas.edge(EdgeType.USES, self._holder(item.parent), ref)
        known = self.tenant.applications.get(item.parent) or self.tenant.find(item.parent)
        if known and known.app_id:
            self.federated[known.app_id].append(item)
        elif item.parent in self.by_client_id:
            self.federated[item.parent].append(item)

    def _clients(self) -> None:
        for client_id, credentials in self.federated.items():
            holder, subjects = self._holder(client_id), {item.subject for item in credentials}
            client = self.canvas.node(
                "identity",
                Ref(CLIENTS, f"Client/{client_id}"),
                name=self.canvas.nodes[holder].properties["name"],
                subtype="Client",
                trusted_subjects=sorted(map(quote, subjects - {""})),
                conditionally_trusted_subjects=["*"] if "" in subjects else None,
            )
            self.canvas.edge(EdgeType.CAN_ASSUME, client, holder)

    def _resource(self, item: AzureResource) -> None:
        always_runs = item.type.lower() in _WORKLOAD_TYPES
        named: dict[str, Any] = {"name": item.name, "subtype": item.type, "tags": item.tags}
        named["namespace"] = resource_group_of(item.id).rpartition("/")[2]
        if always_runs:
            ref = self.canvas.object("workload", item, **named)
        else:
            ref = self.canvas.object("resource", item, patterns=self._patterns(item), **named)
        is_identity = item.type.lower() == USER_ASSIGNED
        if item.identities and not (always_runs or is_identity):
            ref = self.canvas.ref(f"Workload{item.id}")
            self.canvas.node("workload", ref, created_at=item.created_at, **named)
        self._tagged_owners(ref, item)
        for identity in item.identities:
            holder = self._holder(identity.principal_id or identity.resource_id)
            if not is_identity:
                self.canvas.edge(EdgeType.RUNS_AS, ref, holder)
            if identity.resource_id == item.id:
                self._tagged_owners(holder, item)

    def _patterns(self, item: AzureResource | Container) -> list[str]:
        return self.tenant.tree.patterns(Plane.CONTROL, item.id)

    def _tagged_owners(self, owned: Ref, item: AzureResource) -> None:
        owners = owners_named(f"resource {item.name}", tag=item.tags)
        if not owners and (group := self.tenant.resources.get(resource_group_of(item.id))):
            owners = owners_named(f"resource group {group.name}", tag=group.tags)
        for owner in owners:
            if profile := self.by_email.get(owner.email or ""):
                ref = self._owner(profile)
            else:
                ref = self.canvas.ref(owner.source_id)
                self.canvas.node("owner", ref, name=owner.name, kind=owner.kind, email=owner.email)
            stated = {"primary": owner is primary_among(owners), "from": owner.origin}
            self.canvas.edge(EdgeType.OWNED_BY, owned, ref, **stated)

    def _ownership(self, link: Link) -> None:
        self.canvas.kept[self._owner(self.tenant.profiles[link.id])].append(link)
        of_application = link.parent in self.tenant.applications or link.parent in self.by_client_id
        origin = f"owners of {'application ' * of_application}{link.parent}"
        self.owners[self._holder(link.parent)].setdefault(link.id, origin)

    def _owner_edges(self) -> None:
        for owned, origins in self.owners.items():
            profiles = [self.tenant.profiles[owner_id] for owner_id in origins]
            kinds = Counter(map(_owner_kind, profiles))
            for profile in profiles:
                is_only_person = _owner_kind(profile) == "person" and kinds["person"] == 1
                stated = {"primary": is_only_person, "from": origins[profile.id]}
                self.canvas.edge(EdgeType.OWNED_BY, owned, self._owner(profile), **stated)

    def _owner(self, profile: Profile) -> Ref:
        return self.canvas.node(
            "owner",
            self.canvas.ref(f"Owner/{profile.id}"),
            name=self.tenant.name_of(profile.id),
            subtype=profile.type,
            kind=_owner_kind(profile),
            email=profile.mail,
            status=_status(profile),
        )


def _owner_kind(profile: Profile) -> str:
    """A service principal counts as a group: it is no person, and it answers for nothing."""
    return "group" if profile.type in (GROUP, SERVICE_PRINCIPAL) else "person"


def _status(profile: Profile) -> str:
    return "disabled" if profile.account_enabled is False else "active"
