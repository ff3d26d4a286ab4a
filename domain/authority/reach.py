"""What an identity can reach, and by which roles."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, reduce
from typing import NamedTuple

from domain.authority.actions import any_elevated
from domain.authority.patterns import any_matches, covers_action, is_excepted
from domain.registry.graph import EdgeType
from domain.store.edges import Properties
from domain.store.entity import Entity
from domain.store.graph import Graph
from domain.store.usage import Use

MAX_HOPS = 10
_BECOMES = (EdgeType.CAN_ASSUME, EdgeType.AUTHENTICATES_TO)


class Grant(NamedTuple):
    via: tuple[Entity, ...]  # the groups and assumed identities between the identity and the role
    principal: Entity  # the identity whose rights these are: the first, or the last one assumed
    role: Entity
    permission: Entity
    actions: frozenset[str]
    conditional: bool

    def covers(self, action: str, target: str) -> bool:
        return covers_action(self.actions, action) and not is_excepted(
            self.permission.fields, action, target
        )

    def less(self, denial: "Grant") -> "Grant":
        denied = self.actions if "*" in denial.actions else self.actions & denial.actions
        if denial.permission.fields.get("conditional"):
            return self._replace(conditional=self.conditional or bool(denied))
        return self._replace(actions=self.actions - denied)


class _Holder(NamedTuple):
    identity: Entity
    via: tuple[Entity, ...] = ()
    conditional: bool = False
    is_group: bool = False


@dataclass(frozen=True)
class Reach:
    identity: Entity
    resource: Entity
    grants: Sequence[Grant]

    @cached_property
    def actions(self) -> list[str]:
        return sorted({action for grant in self.grants for action in grant.actions})

    @cached_property
    def role_ids(self) -> list[str]:
        return sorted({grant.role.id for grant in self.grants})

    @cached_property
    def principals(self) -> list[Entity]:
        """Whom a log would name: the identity, or one that it became on the way."""
        return list({grant.principal.id: grant.principal for grant in self.grants}.values())

    def shows(self, use: Use) -> bool:
        """Whether a log entry is a use of this reach."""
        if use.target is None:
            return use.resource_id == self.resource.id
        return any_matches(self.resource.fields.get("patterns", ()), use.target) and any(
            grant.covers(use.action, use.target) for grant in self.grants
        )

    @cached_property
    def is_elevated(self) -> bool:
        return any_elevated(self.actions)

    @property
    def is_conditional(self) -> bool:
        return all(grant.conditional for grant in self.grants)

    @property
    def sensitivity(self) -> str | None:
        return self.resource.fields.get("sensitivity")

    @property
    def is_sensitive(self) -> bool:
        return self.sensitivity in ("confidential", "restricted")


class _Trust(Enum):
    CERTAIN = auto()
    CONDITIONAL = auto()


def _trust(target: Entity, edge: Properties) -> _Trust | None:
    """An edge that names a subject is only a claim, until its target trusts that subject."""
    subject, fields = edge.get("subject"), target.fields
    if subject is None or any_matches(fields.get("trusted_subjects", ()), subject):
        return _Trust.CONDITIONAL if edge.get("conditional") else _Trust.CERTAIN
    if any_matches(fields.get("conditionally_trusted_subjects", ()), subject):
        return _Trust.CONDITIONAL
    return None


class Authority:
    """Answers from a loaded graph, working each identity out once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._reaches: dict[str, list[Reach]] = {}

    def identities_of(self, workload: Entity) -> list[Entity]:
        return [identity for identity, _ in self._graph.follow(workload, EdgeType.RUNS_AS)]

    def reaches_of(self, identity: Entity) -> list[Reach]:
        if identity.id not in self._reaches:
            resources: dict[str, Entity] = {}
            grants = defaultdict(list)
            for holders in self._principals(identity):
                for resource, grant in self._allowed(holders):
                    resources[resource.id] = resource
                    grants[resource.id].append(grant)
            self._reaches[identity.id] = [
                Reach(identity, resources[key], grants[key]) for key in sorted(resources)
            ]
        return self._reaches[identity.id]

    def _principals(self, identity: Entity) -> Iterator[list[_Holder]]:
        """The identity and each one that it can become, together with their groups."""
        for principal in self._walk(_Holder(identity), (EdgeType.MEMBER_OF, *_BECOMES)):
            if not principal.is_group:
                yield list(self._walk(principal, (EdgeType.MEMBER_OF,)))

    def _walk(self, start: _Holder, types: Sequence[EdgeType]) -> Iterator[_Holder]:
        """Each identity once, by its shortest certain way, else its shortest conditional one."""
        certain, conditional = deque([start]), deque[_Holder]()
        seen = set()
        while certain or conditional:
            holder = (certain or conditional).popleft()
            if holder.identity.id in seen:
                continue
            seen.add(holder.identity.id)
            yield holder
            for edge_type in types if len(holder.via) < MAX_HOPS else ():
                for target, properties in self._graph.follow(holder.identity, edge_type):
                    if target.type == "identity" and (trust := _trust(target, properties)):
                        unsure = holder.conditional or trust is _Trust.CONDITIONAL
                        joined = edge_type is EdgeType.MEMBER_OF
                        step = _Holder(target, (*holder.via, target), unsure, joined)
                        (conditional if unsure else certain).append(step)

    def _allowed(self, holders: Sequence[_Holder]) -> Iterator[tuple[Entity, Grant]]:
        """A principal's grants, less what any of its own roles denies on the same resource."""
        allows = []
        denials = defaultdict(list)
        for resource, grant in self._grants(holders):
            if grant.permission.fields.get("effect") == "deny":
                denials[resource.id].append(grant)
            else:
                allows.append((resource, grant))
        for resource, grant in allows:
            left = reduce(Grant.less, denials.get(resource.id, ()), grant)
            if left.actions:
                yield resource, left

    def _grants(self, holders: Sequence[_Holder]) -> Iterator[tuple[Entity, Grant]]:
        for holder in holders:
            for role, assignment in self._graph.follow(holder.identity, EdgeType.HAS_ROLE):
                for permission, _ in self._graph.follow(role, EdgeType.GRANTS):
                    conditional = bool(
                        holder.conditional
                        or assignment.get("conditional")
                        or permission.fields.get("conditional")
                    )
                    actions = frozenset(permission.fields.get("actions", ()))
                    grant = Grant(
                        holder.via, holders[0].identity, role, permission, actions, conditional
                    )
                    for resource, _ in self._graph.follow(permission, EdgeType.APPLIES_TO):
                        yield resource, grant
