"""What each role grants: its own rules, those that it aggregates, and Kubernetes' defaults."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import product

from domain.sources.kubernetes.census import Census
from domain.sources.kubernetes.defaults import DEFAULT_ROLES, VERSION
from domain.sources.kubernetes.objects import ROLE_KINDS, Key, Object, Rule, Selector
from domain.sources.kubernetes.rbac import role_of
from domain.sources.kubernetes.targets import Pattern, ResourcePattern, UrlPattern

Grants = Mapping[Pattern, tuple[str, ...]]  # the verbs on each


class Roles:
    def __init__(self, objects: Collection[Object]) -> None:
        self._roles = {item.key: item for item in objects if item.kind in ROLE_KINDS}
        self._census = Census.remembered_by(objects)
        self._assumed = {
            role.key: role
            for role in DEFAULT_ROLES
            if role.key not in self._roles
            and not self._census.reach("ClusterRole", "")
            and not self.would_be_known(role.key)
        }
        self._roles |= self._assumed
        cluster_roles = [role for role in self._roles.values() if role.kind == "ClusterRole"]
        self._selected = {
            role.key: [
                other.key
                for other in cluster_roles
                if any(_selects(selector, other.labels) for selector in role.aggregates)
            ]
            for role in cluster_roles
            if role.aggregates
        }
        self._parts: dict[Key, set[Key]] = {}
        self._grants: dict[Key, Grants] = {}

    def __contains__(self, role: Key) -> bool:
        return role in self._roles

    def would_be_known(self, role: Key) -> bool:
        """Whether the cluster gave a complete list that would hold it, if it existed."""
        return self._census.reach(role.kind, role.namespace) is not None

    def caveat(self, role: Key) -> str | None:
        """What is assumed about it, if anything."""
        if self._assumed.keys().isdisjoint(self._parts_of(role)):
            return None
        how = "is not imported" if role in self._assumed else "aggregates roles not imported"
        return f"{role.kind} {role.name} {how}, so the defaults of Kubernetes {VERSION} are assumed"

    def grants_of(self, role: Key) -> Grants:
        """Empty if the role is missing."""
        if role not in self._grants:
            parts = (self._roles[part] for part in self._parts_of(role))
            self._grants[role] = _grants(rule for part in parts for rule in part.rules)
        return self._grants[role]

    def granted_by(self, binding: Object) -> Grants:
        """A RoleBinding confines even cluster-admin to its namespace, and grants no URL."""
        grants = self.grants_of(role_of(binding))
        if not binding.namespace:
            return grants
        return {
            pattern._replace(namespace=binding.namespace): verbs
            for pattern, verbs in grants.items()
            if isinstance(pattern, ResourcePattern)
        }

    def _parts_of(self, role: Key) -> set[Key]:
        if role not in self._parts:
            waiting = [role] if role in self._roles else []
            seen = self._parts[role] = set(waiting)
            while waiting:
                unseen = set(self._selected.get(waiting.pop(), ())) - seen
                seen |= unseen
                waiting += unseen
        return self._parts[role]


def _selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return selector.match_labels.items() <= labels.items() and all(
        (labels.get(term.key) in term.values) == (term.operator == "In")
        if term.operator in ("In", "NotIn")
        else (term.key in labels) == (term.operator == "Exists")
        for term in selector.match_expressions
    )


def _grants(rules: Iterable[Rule]) -> Grants:
    granted: defaultdict[Pattern, set[str]] = defaultdict(set)
    for rule in rules:
        for pattern in _patterns(rule):
            granted[pattern].update(rule.verbs)
    return {
        pattern: ("*",) if "*" in verbs else tuple(sorted(verbs))
        for pattern, verbs in granted.items()
    }


def _patterns(rule: Rule) -> Iterable[Pattern]:
    yield from map(UrlPattern, rule.non_resource_urls)
    names = rule.resource_names or (None,)
    for api_group, resource, name in product(rule.api_groups, rule.resources, names):
        if not resource.endswith("/*"):  # it looks like a wildcard, but matches nothing
            yield ResourcePattern(api_group, resource, name)
