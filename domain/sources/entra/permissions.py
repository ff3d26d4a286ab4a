"""Draws who may do what: assignments, their permissions, and the scopes that those apply to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from domain.ids import digest
from domain.registry.graph import EdgeType
from domain.sources.entra.canvas import EntraCanvas
from domain.sources.entra.denials import Denial, Denials
from domain.sources.entra.grants import Grant, Rule, grants_of
from domain.sources.entra.objects import AppRole, DenyAssignment, RoleDefinition
from domain.sources.entra.resources import Pattern, Resources, level_of, provider_of
from domain.sources.entra.scopes import Plane, is_management_group
from domain.sources.entra.shapes import SERVICE_PRINCIPAL
from domain.sources.entra.tenant import Tenant
from domain.sources.scan import Ref

_MODEL_HOST = "openai.azure.com"
_MODEL_CALLS = (
    "Microsoft.CognitiveServices/accounts/OpenAI/deployments/chat/completions/action",
    "Microsoft.CognitiveServices/accounts/OpenAI/deployments/completions/action",
    "Microsoft.CognitiveServices/accounts/OpenAI/responses/write",
)
_AZURE_CAVEAT = "Azure Policy, resource locks and network rules may still stop it."
_CAVEATS = {
    Plane.CONTROL: _AZURE_CAVEAT,
    Plane.DATA: _AZURE_CAVEAT,
    Plane.DIRECTORY: "Entra shields some users and groups even from holders of this role.",
    Plane.API: "The API itself may narrow it, as Exchange does with access policies.",
}


class PermissionGraph:
    def __init__(self, tenant: Tenant, canvas: EntraCanvas) -> None:
        self.tenant = tenant
        self.canvas = canvas
        self.denials = Denials(tenant)
        self.resources = Resources(tenant)

    def draw(self) -> None:
        for item in self.tenant.objects:
            match item:
                case RoleDefinition():
                    self.canvas.object("role", item, platform_managed=item.is_built_in)
                case DenyAssignment():
                    self.canvas.object("role", item, platform_managed=item.is_system_protected)
                case AppRole():
                    self.canvas.object("role", item, name=item.value or item.id)
        for grant in grants_of(self.tenant):
            self._grant(grant)

    def _grant(self, grant: Grant) -> None:
        name = f"{grant.role} on {self.resources.place(grant.plane, grant.scope)[0]}"
        holders = grant.holders(self.tenant)
        if holders != [grant.principal_id]:
            name += f" through group {self.tenant.name_of(grant.principal_id)}"
        role = self.canvas.object("role", grant.item, name=name, assigns=grant.role)
        if grant.missing:
            self.canvas.warnings.add(f"{grant.missing} is not imported, so its grants are unknown")
        if is_management_group(grant.scope) and grant.scope not in self.tenant.containers:
            cause = "is not imported, so the subscriptions in it are unknown"
            self.canvas.warnings.add(f"management group {grant.scope.split('/')[-1]} {cause}")
        cohorts = self._cohorts(grant)
        strictest = sorted({denial for denials in cohorts for denial in denials}, key=_id)
        self._role(role, grant, holders, strictest)
        # A group can hold only what is true of all in it. Members who are denied less hold the
        # assignment a second time, themselves.
        for denials, members in cohorts.items():
            if len(denials) < len(strictest):
                spared = self.canvas.node(
                    "role",
                    self.canvas.ref(f"{role.source_id}/{digest(list(map(_id, denials)))}"),
                    name=f"{name} through group {self.tenant.name_of(grant.principal_id)}",
                    subtype=grant.item.kind,
                    assigns=grant.role,
                )
                self._role(spared, grant, members, denials)

    def _cohorts(self, grant: Grant) -> dict[tuple[Denial, ...], list[str]]:
        """Those who have the grant, by the deny assignments that bind them."""
        touching = self.denials.touching(grant.scope) if grant.plane.is_azure else []
        if not touching:
            return {}
        touching.sort(key=_id)
        everyone = self.tenant.with_members(grant.principal_id)
        cohorts = defaultdict(list)
        for member in [m for m in everyone if not self.tenant.is_group(m)] or everyone[:1]:
            groups = self.tenant.with_groups(member)
            cohorts[tuple(denial for denial in touching if denial.binds(groups))].append(member)
        return cohorts

    def _role(
        self, role: Ref, grant: Grant, holders: Sequence[str], denials: Sequence[Denial]
    ) -> None:
        for holder in holders:
            identity = self.canvas.identity(self.tenant.profiles[holder])
            self.canvas.edge(EdgeType.HAS_ROLE, identity, role)
        for number, rule in enumerate(grant.rules):
            denied = [(d, r) for d in denials for r in d.rules if r.plane is rule.plane]
            certain = [(denial, part) for denial, part in denied if not part.conditional]
            if rule.conditional or grant.condition:
                self._permissions(role, f"{number}/conditional", grant, rule, certain, True)
                continue
            self._permissions(role, f"{number}", grant, rule, denied, False)
            if len(certain) < len(denied):  # what a conditional denial covers may yet be allowed
                self._permissions(role, f"{number}/conditional", grant, rule, certain, True)
        if _calls_models(grant, denials, self.denials):
            self._model_egress(holders)

    def _permissions(
        self,
        role: Ref,
        key: str,
        grant: Grant,
        rule: Rule,
        denied: Sequence[tuple[Denial, Rule]],
        conditional: bool,
    ) -> None:
        over = set(self.denials.over(grant.scope)) if denied else set()
        cuts = [part for denial, part in denied if denial in over and denial.is_inherited]
        cuts.append(Rule(rule.plane, rule.not_actions))
        provider = provider_of(grant.scope) if rule.plane.is_azure else ""
        by_level = defaultdict(list)
        for action in rule.actions:
            if not any(_removes_all(cut, action) for cut in cuts):
                by_level[level_of(rule.plane, action, rule.not_actions, provider)].append(action)
        for level, actions in by_level.items():
            resource = self._resource(Pattern(rule.plane, grant.scope, level))
            permission = self.canvas.node(
                "permission",
                self.canvas.ref(f"Permission/{role.source_id}/{key}/{level}"),
                name=f"{grant.role} on {self.canvas.nodes[resource].properties['name']}",
                description=grant.condition and f"Applies only {grant.condition}",
                actions=actions,
                effect="allow",
                conditional=conditional,
                exceptions=list(self._exceptions(rule, denied)),
                caveat=_CAVEATS[rule.plane],
            )
            self.canvas.edge(EdgeType.GRANTS, role, permission)
            self.canvas.edge(EdgeType.APPLIES_TO, permission, resource)

    def _exceptions(
        self, rule: Rule, denied: Sequence[tuple[Denial, Rule]]
    ) -> Iterator[dict[str, Any]]:
        if rule.not_actions:
            yield {"actions": list(rule.not_actions)}
        for denial, part in denied:
            scope, inherited = denial.item.scope, denial.is_inherited
            yield {
                "actions": list(part.actions),
                "not_actions": list(part.not_actions),
                "targets": self.tenant.tree.patterns(part.plane, scope, inherited=inherited),
            }

    def _resource(self, pattern: Pattern) -> Ref:
        ref = self.canvas.ref(pattern.source_id)
        if ref not in self.canvas.nodes:
            self.canvas.node("resource", ref, **self.resources.properties(pattern))
        return ref

    def _model_egress(self, holders: Sequence[str]) -> None:
        for member in (member for one in holders for member in self.tenant.with_members(one)):
            if (profile := self.tenant.profiles[member]).type == SERVICE_PRINCIPAL:
                ref = self.canvas.ref(f"Host/{_MODEL_HOST}")
                self.canvas.node(
                    "connection", ref, name="Azure OpenAI", host=_MODEL_HOST, egress="llm"
                )
                self.canvas.edge(EdgeType.USES, self.canvas.identity(profile), ref)


def _id(denial: Denial) -> str:
    return denial.item.id


def _removes_all(cut: Rule, pattern: str) -> bool:
    """Whether the cut covers the whole pattern. A star in it is matched only by a star."""
    return cut.covers(cut.plane, pattern) and not ("*" in pattern and cut.not_actions)


def _calls_models(grant: Grant, binding: Sequence[Denial], denials: Denials) -> bool:
    calls = [c for c in _MODEL_CALLS if any(rule.covers(Plane.DATA, c) for rule in grant.rules)]
    if not calls or provider_of(grant.scope) not in ("", "microsoft.cognitiveservices"):
        return False
    cuts = [
        rule
        for denial in denials.over(grant.scope)
        if denial in binding and denial.is_inherited
        for rule in denial.rules
        if not rule.conditional
    ]
    return any(not any(cut.covers(Plane.DATA, call) for cut in cuts) for call in calls)
