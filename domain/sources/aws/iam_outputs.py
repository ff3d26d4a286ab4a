"""What `aws iam` commands print."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from domain.sources.aws.arn import AWS_MANAGED, Key, iam_key
from domain.sources.aws.objects import Export, Object, Rights, Tracked, Use
from domain.sources.aws.policy import IdentityPolicy, TrustPolicy
from domain.sources.aws.shapes import (
    OneOrMany,
    PascalShape,
    PolicyArn,
    ProfileArn,
    RoleArn,
    arn_of,
    key_of,
)
from domain.sources.aws.tags import Tags
from domain.sources.platforms.shapes import Moment, Name, Text


class _Inline(PascalShape):
    policy_name: Name
    policy_document: IdentityPolicy


class _Attached(PascalShape):
    policy_arn: PolicyArn


class _Boundary(PascalShape):
    permissions_boundary_arn: PolicyArn


class _Profile(PascalShape):
    arn: ProfileArn


class _LastUsed(PascalShape):
    last_used_date: Moment | None = None


class _Holder(PascalShape):
    create_date: Moment | None = None
    tags: Tags = Field(default_factory=dict)
    attached_managed_policies: OneOrMany[_Attached] = ()
    permissions_boundary: _Boundary | None = None

    def _rights(
        self, inline: Sequence[_Inline], groups: Sequence[Key] = (), profiles: Sequence[Key] = ()
    ) -> Rights:
        attached = {key_of(policy.policy_arn) for policy in self.attached_managed_policies}
        boundary = self.permissions_boundary
        return Rights(
            inline={policy.policy_name: policy.policy_document for policy in inline},
            attached=tuple(sorted(attached)),
            groups=tuple(sorted(set(groups))),
            boundary=key_of(boundary.permissions_boundary_arn) if boundary else None,
            instance_profiles=tuple(sorted(profiles)),
        )

    def _object(self, arn: str, rights: Rights, trust: TrustPolicy | None = None) -> Object:
        return Object(
            key=key_of(arn),
            arn=arn,
            created_at=self.create_date,
            tags=self.tags,
            rights=rights,
            policy=trust,
        )


class User(_Holder):
    arn: Annotated[Name, arn_of("User")]
    user_policy_list: OneOrMany[_Inline] = ()
    group_list: OneOrMany[Name] = ()

    def add_to(self, export: Export) -> None:
        groups = [Key("Group", key_of(self.arn).account, name) for name in self.group_list]
        export.objects.append(self._object(self.arn, self._rights(self.user_policy_list, groups)))


class Group(_Holder):
    arn: Annotated[Name, arn_of("Group")]
    group_policy_list: OneOrMany[_Inline] = ()

    def add_to(self, export: Export) -> None:
        export.objects.append(self._object(self.arn, self._rights(self.group_policy_list)))


class ListedRole(PascalShape):
    """`list-roles` and `get-role` show whom a role trusts, but not what it may do."""

    arn: RoleArn
    create_date: Moment | None = None
    assume_role_policy_document: TrustPolicy | None = None
    role_last_used: _LastUsed | None = None

    def add_to(self, export: Export) -> None:
        role = self._role()
        export.objects.append(role)
        if self.role_last_used:
            export.tracked.append(Tracked(role.key, since=self.create_date))
            if used_at := self.role_last_used.last_used_date:
                export.uses.append(Use("", role.key, "RoleLastUsed", used_at))

    def _role(self) -> Object:
        trust = self.assume_role_policy_document
        return Object(key=key_of(self.arn), arn=self.arn, created_at=self.create_date, policy=trust)


class Role(ListedRole, _Holder):
    role_policy_list: OneOrMany[_Inline] = ()
    instance_profile_list: OneOrMany[_Profile] = ()

    def _role(self) -> Object:
        profiles = [key_of(profile.arn) for profile in self.instance_profile_list]
        rights = self._rights(self.role_policy_list, profiles=profiles)
        return self._object(self.arn, rights, self.assume_role_policy_document)


class _Version(PascalShape):
    version_id: Text = ""
    is_default_version: bool = False
    document: IdentityPolicy


class Policy(PascalShape):
    arn: PolicyArn
    create_date: Moment | None = None
    default_version_id: Text | None = None
    policy_version_list: OneOrMany[_Version]

    def _defaults(self) -> list[_Version]:
        versions = self.policy_version_list
        named = [version for version in versions if version.version_id == self.default_version_id]
        return named or [version for version in versions if version.is_default_version]

    @model_validator(mode="after")
    def _has_a_default(self) -> Self:
        if not self._defaults():
            raise PydanticCustomError("policy", "PolicyVersionList lacks the default version")
        return self

    def add_to(self, export: Export) -> None:
        key, document = key_of(self.arn), self._defaults()[0].document
        export.objects.append(
            Object(key=key, arn=self.arn, created_at=self.create_date, policy=document)
        )


class CataloguedPolicy(PascalShape):
    """A line of a catalogue of the policies that AWS manages."""

    policy_name: Name
    document: IdentityPolicy

    def add_to(self, export: Export) -> None:
        key = Key("Policy", AWS_MANAGED, self.policy_name)
        export.objects.append(Object(key=key, policy=self.document))


class AccessKey(PascalShape):
    user_name: Name
    access_key_id: Name
    status: Text = "Active"
    create_date: Moment | None = None

    def add_to(self, export: Export) -> None:
        key = Key("AccessKey", "", self.access_key_id[-4:], within=self.user_name)
        disabled = self.status in ("Inactive", "Expired")
        export.objects.append(Object(key=key, created_at=self.create_date, disabled=disabled))


class AccessKeyUse(PascalShape):
    """It covers no period: the user may have another key, or a password."""

    user_name: Name
    access_key_last_used: _LastUsed

    def add_to(self, export: Export) -> None:
        if used_at := self.access_key_last_used.last_used_date:
            user = Key("User", "", self.user_name)
            export.uses.append(Use("", user, "AccessKeyLastUsed", used_at))


class _ServiceUse(PascalShape):
    service_namespace: Name
    last_authenticated: Moment | None = None
    last_authenticated_entity: Text = ""


class ServiceReport(PascalShape):
    job_completion_date: Moment | None = None
    services_last_accessed: tuple[_ServiceUse, ...]

    def add_to(self, export: Export) -> None:
        uses = [
            Use("", actor, f"{service.service_namespace}:*", service.last_authenticated)
            for service in self.services_last_accessed
            if service.last_authenticated and (actor := iam_key(service.last_authenticated_entity))
        ]
        export.uses += uses
        # The report does not say whose it is. With several callers it is a group's or a policy's.
        if len({use.actor for use in uses}) == 1:
            export.tracked.append(Tracked(uses[0].actor, until=self.job_completion_date))
        elif not uses:
            export.warnings.append("this report shows no use, so it does not tell whose it is")
