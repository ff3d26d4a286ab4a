"""All that is kept of a tenant's objects. A field that is not declared here is never stored."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from domain.sources.entra.scopes import is_management_group, resource_group_of, top_of
from domain.sources.entra.shapes import (
    Id,
    LastSegment,
    Lower,
    Moment,
    Name,
    Present,
    PrincipalType,
    ScopePath,
    Shape,
    Text,
)


class Stored(Shape):
    kind: str
    id: Id
    parent: Lower = ""  # whose it is, for what cannot exist alone
    display_name: Text = ""
    created_at: Moment | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.parent, self.id

    def region(self) -> dict[str, str]:
        """Where it is listed. A list with no entry in a region removes nothing there."""
        return {"parent": self.parent}

    def facets(self) -> dict[str, str]:
        """What its list is commonly filtered by."""
        return {}

    def document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


class Profile(Shape):
    """What some object says of a principal. One that could not be read has only a type and id."""

    id: Id
    type: PrincipalType = ""
    display_name: Text = ""
    created_at: Moment | None = None
    mail: Lower = ""
    user_principal_name: Lower = ""
    account_enabled: bool | None = None
    app_id: Lower = ""
    service_principal_type: Text = ""
    app_owner_organization_id: Lower = ""


class Credential(Shape):
    key_id: Id
    display_name: Text = ""
    start_date_time: Moment | None = None
    end_date_time: Moment | None = None


class DeclaredRole(Shape):
    id: Id
    value: Text = ""
    display_name: Text = ""


class Registered(Stored):
    app_id: Lower = ""
    password_credentials: tuple[Credential, ...] = ()
    key_credentials: tuple[Credential, ...] = ()
    app_roles: tuple[DeclaredRole, ...] = ()


class Principal(Registered, Profile):
    kind: Literal["User", "Group", "ServicePrincipal"]

    def facets(self) -> dict[str, str]:
        return {"type": self.service_principal_type}


class Application(Registered):
    kind: Literal["Application"]


class Link(Stored, Profile):
    """An owner or a direct member of `parent`."""

    kind: Literal["Owner", "Member"]

    def region(self) -> dict[str, str]:
        return {"parent": self.parent, "type": self.type}


class MemberList(Stored):
    """Says that all of a group's members of one type were imported. The type is its id."""

    kind: Literal["MemberList"]


class FederatedCredential(Stored):
    kind: Literal["FederatedCredential"]
    name: Text = ""
    issuer: Name
    subject: Text = ""  # empty when an expression over claims stands in for it


class AppRole(Stored, DeclaredRole):
    """From a list that does not say which application declares it."""

    kind: Literal["AppRole"]


class Held(Stored):
    principal_id: Id
    principal_type: PrincipalType = ""
    principal_name: Text = ""


class AppRoleAssignment(Held):
    kind: Literal["AppRoleAssignment"]
    id: Name  # base64, so its case counts
    app_role_id: Id
    resource_id: Id
    resource_display_name: Text = ""

    def facets(self) -> dict[str, str]:
        return {"principal": self.principal_id, "resource": self.resource_id}


class DelegatedGrant(Stored):
    kind: Literal["DelegatedGrant"]
    id: Name
    client_id: Id  # the object id of a service principal, despite its name
    resource_id: Id
    principal_id: Lower = ""  # the one user who consented, if not everybody
    scope: Annotated[str, Field(pattern=r"^[^\x00]*$")] = ""

    def facets(self) -> dict[str, str]:
        return {"principal": self.client_id, "resource": self.resource_id}


class Block(Shape):
    actions: tuple[Text, ...] = ()
    not_actions: tuple[Text, ...] = ()
    data_actions: tuple[Text, ...] = ()
    not_data_actions: tuple[Text, ...] = ()
    condition: Present = False


class RoleDefinition(Stored):
    kind: Literal["AzureRoleDefinition", "DirectoryRoleDefinition"]
    id: LastSegment
    template_id: Lower = ""
    is_built_in: bool = False
    assignable_scopes: tuple[ScopePath, ...] = ()
    permissions: tuple[Block, ...]
    inherits_permissions_from: tuple[DeclaredRole, ...] = ()

    def region(self) -> dict[str, str]:
        return {"scopes": " ".join(sorted(set(map(top_of, self.assignable_scopes))))}


class RoleAssignment(Held):
    kind: Literal["AzureRoleAssignment", "DirectoryRoleAssignment"]
    id: Name
    role_definition_id: LastSegment
    role_definition_name: Text = ""
    scope: ScopePath
    condition: Present = False
    eligible: bool = False  # through Privileged Identity Management, and not active
    principal: Profile | None = None

    def region(self) -> dict[str, str]:
        top = top_of(self.scope) if self.kind == "AzureRoleAssignment" else ""
        return {"top": top, "eligible": str(self.eligible)}

    def facets(self) -> dict[str, str]:
        return {
            "principal": self.principal_id,
            "role": self.role_definition_id,
            "group": resource_group_of(self.scope),
            "scope": self.scope,
        }


class DenyAssignment(Stored):
    kind: Literal["DenyAssignment"]
    scope: ScopePath
    permissions: tuple[Block, ...]
    principals: tuple[Profile, ...]
    exclude_principals: tuple[Profile, ...] = ()
    do_not_apply_to_child_scopes: bool = False
    condition: Present = False
    deny_assignment_effect: Lower = ""
    is_system_protected: bool = False

    def region(self) -> dict[str, str]:
        return {"top": top_of(self.scope)}


class Container(Stored):
    """A management group or subscription. `inside` is / for the root, and None if not stated."""

    kind: Literal["Container"]
    id: ScopePath
    inside: ScopePath | None = None

    def region(self) -> dict[str, str]:
        return {"is_group": str(is_management_group(self.id))}


class ManagedIdentity(Shape):
    resource_id: ScopePath
    principal_id: Lower = ""
    client_id: Lower = ""


class AzureResource(Stored):
    kind: Literal["AzureResource"]
    id: ScopePath
    name: Name
    type: Name
    tags: dict[Text, Text] = Field({})
    identities: tuple[ManagedIdentity, ...] = ()

    def region(self) -> dict[str, str]:
        return {"top": top_of(self.id), "type": self.type.lower()}

    def facets(self) -> dict[str, str]:
        return {"group": resource_group_of(self.id)}


class LastSignIn(Stored):
    """Known by client id alone, so it is kept until its service principal is imported."""

    kind: Literal["LastSignIn"]
    at: Moment
    reported_until: Moment | None = None


Item = Annotated[
    Principal
    | Application
    | Link
    | MemberList
    | FederatedCredential
    | AppRole
    | AppRoleAssignment
    | DelegatedGrant
    | RoleDefinition
    | RoleAssignment
    | DenyAssignment
    | Container
    | AzureResource
    | LastSignIn,
    Field(discriminator="kind"),
]
ITEM: TypeAdapter[Item] = TypeAdapter(Item)
