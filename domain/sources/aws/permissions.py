"""Draws who holds which policy, and what that comes to."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from domain.authority.overlap import contains
from domain.authority.wording import enumerate_some
from domain.ids import digest
from domain.registry.graph import EdgeType
from domain.sources.aws.access import UNSEEN
from domain.sources.aws.arn import AWS_MANAGED, Key
from domain.sources.aws.canvas import AwsCanvas
from domain.sources.aws.context import Context
from domain.sources.aws.evaluation import Caller
from domain.sources.aws.grants import Grant, Limits, grants_of
from domain.sources.aws.rules import Attachment, Directory, Entitlements, Rule
from domain.sources.aws.selection import EVERYTHING
from domain.sources.scan import Ref

_MODEL_ACTIONS = (
    "bedrock:invokemodel",
    "bedrock:invokemodelwithresponsestream",
    "bedrock:invokeagent",
)
_MODEL_HOST = "bedrock-runtime.amazonaws.com"
_UNKNOWN_BOUNDARY = (Rule(True, EVERYTHING, EVERYTHING, False, "", ""),)


class _Held(NamedTuple):
    holder: Key
    policy: Key
    grants: tuple[Grant, ...]


class Permissions:
    def __init__(self, canvas: AwsCanvas, directory: Directory) -> None:
        self.canvas = canvas
        self.directory = directory
        self._worked_out: dict[tuple[tuple[Rule, ...], Limits], tuple[Grant, ...]] = {}
        self._of_groups: dict[Key, list[_Held]] = {}
        self._unlimited: dict[Key, tuple[Grant, ...]] = {}
        self._granting: set[Ref] = set()

    def draw(self, caller: Caller) -> None:
        """A group must be drawn before its members."""
        key, rights = caller.principal.key, caller.principal.rights
        identity, limits = key.ref(self.canvas.source), _limits(caller.entitlements)
        held = [self._held(one, limits) for one in caller.entitlements.attachments]
        if key.kind == "Group":
            self._of_groups[key] = held
        joined = set()
        for group in rights.groups if rights else ():
            # Membership hands on all of a group's grants, so a member who has others gets copies.
            if [one for one in held if one.holder == group] == self._of_groups.get(group, []):
                joined.add(group)
                self.canvas.edge(
                    EdgeType.MEMBER_OF, identity, self.canvas.referred("identity", group)
                )
        for one in held:
            if one.holder not in joined:
                self.canvas.edge(EdgeType.HAS_ROLE, identity, self._role(key, one))
        if key.kind != "Group" and any(_invokes_models(g) for one in held for g in one.grants):
            self.canvas.edge(EdgeType.USES, identity, self.canvas.connection(_MODEL_HOST, "llm"))

    def _held(self, attachment: Attachment, limits: Limits) -> _Held:
        return _Held(attachment.holder, attachment.policy, self._grants(attachment.rules, limits))

    def _grants(self, rules: tuple[Rule, ...], limits: Limits) -> tuple[Grant, ...]:
        grants = self._worked_out.get((rules, limits))
        if grants is None:
            grants = self._worked_out[rules, limits] = grants_of(rules, limits)
        return grants

    def _role(self, principal: Key, held: _Held) -> Ref:
        """The policy's own node if it stands for these grants, else one for this principal."""
        canvas, policy = self.canvas, held.policy
        if policy.kind == "InlinePolicy" and held.holder == principal:
            ref, name = policy.ref(canvas.source), f"{policy.name} of {principal}"
            return self._grant(canvas.node("role", ref, name=name, subtype=policy.kind), held)
        unlimited = self._unlimited_grants(policy, principal.account)
        if held.holder == principal and held.grants == unlimited:
            return self._grant(canvas.referred("role", policy), held)
        is_own = held.holder == principal
        names = (one.ref(canvas.source).source_id for one in (principal, held.holder, policy))
        ref = Ref(canvas.source, "/".join(("Attachment", *dict.fromkeys(names))))
        canvas.node(
            "role",
            ref,
            name=f"{policy.name} for {principal}"
            if is_own
            else f"{held.holder.name} ({policy.name})",
            subtype="PolicyAttachment" if is_own else "GroupMembership",
            assigns=str(policy),
        )
        return self._grant(ref, held)

    def _unlimited_grants(self, policy: Key, account: str) -> tuple[Grant, ...]:
        """What a managed policy grants by itself, in the first account that uses it."""
        if policy not in self._unlimited:
            rules = self.directory.managed(policy, Context.of_anyone_in(account)) or ()
            limits = Limits(tuple(rule for rule in rules if not rule.allows))
            self._unlimited[policy] = self._grants(rules, limits)
        return self._unlimited[policy]

    def _grant(self, role: Ref, held: _Held) -> Ref:
        if role not in self._granting:
            self._granting.add(role)
            policy = held.policy.ref(self.canvas.source)
            numbers: Counter[str] = Counter()
            for grant in held.grants:
                numbers[grant.label] += 1
                # Principals that are limited alike share permissions, which go by their content.
                part = numbers[grant.label] if role == policy else _content_id(grant)
                ref = Ref(
                    policy.source_system, f"Permission/{policy.source_id}/{grant.label}/{part}"
                )
                if ref not in self.canvas.nodes:
                    self._permission(ref, grant, held.policy)
                self.canvas.edge(EdgeType.GRANTS, role, ref)
        return role

    def _permission(self, ref: Ref, grant: Grant, policy: Key) -> None:
        names = [resource.name for resource in grant.resources]
        self.canvas.node(
            "permission",
            ref,
            name=f"{enumerate_some(grant.actions)} on {enumerate_some(names, most=2)}",
            description=f"Statement {grant.label} of {policy}",
            actions=list(grant.actions),
            effect="allow",
            conditional=grant.conditional,
            exceptions=[region.as_exception() for region in grant.exceptions],
            caveat=UNSEEN,
            platform_managed=policy.account == AWS_MANAGED,
        )
        for resource in grant.resources:
            target = Ref(self.canvas.source, resource.source_id)
            if target not in self.canvas.nodes:
                self.canvas.node("resource", target, **resource.properties())
            self.canvas.edge(EdgeType.APPLIES_TO, ref, target)


def _limits(entitlements: Entitlements) -> Limits:
    boundary: Sequence[Rule] | None = entitlements.boundary
    if entitlements.lacks_boundary:
        boundary = _UNKNOWN_BOUNDARY
    caps = None if boundary is None else tuple(rule for rule in boundary if rule.allows)
    return Limits(tuple(entitlements.denies), caps)


def _content_id(grant: Grant) -> str:
    resources = [resource.source_id for resource in grant.resources]
    exceptions = [region.as_exception() for region in grant.exceptions]
    return digest(grant.actions, resources, exceptions, grant.conditional)


def _invokes_models(grant: Grant) -> bool:
    """Only a grant that names the service: an administrator is not thereby a caller of models."""
    return any(
        contains(action.lower(), invoking)
        for action in grant.actions
        if action[:8].lower() == "bedrock:"
        for invoking in _MODEL_ACTIONS
    )
