"""A finding's subject, ready to draw."""

from datetime import datetime

import strawberry

from domain.authority.wording import kind_of
from domain.findings.authority_tree import Hop, load_trees
from domain.registry.graph import EdgeType
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_reach
from resolvers.fields import expose, given, resolver, stored

expose(
    EdgeType,
    "How one entity of the access graph stands to another.",
    name="AccessRelation",
    RUNS_AS="A workload runs as an identity.",
    HAS_ROLE="An identity has a role.",
    GRANTS="A role grants a permission, and by it access to a resource.",
    APPLIES_TO="A permission applies to a resource.",
    OWNED_BY="An owner answers for it.",
    MEMBER_OF="An identity is in a group.",
    CAN_ASSUME="An identity can become another.",
    CALLS="It calls a workload or a host.",
    INVOKES="It starts a workload or a call.",
    USES="It uses a credential or a connection.",
    AUTHENTICATES_AS="A credential proves an identity.",
    AUTHENTICATES_TO="It signs in as an identity of another system.",
    HOLDS_DATA_OF="A resource holds an account's data.",
)


@strawberry.type(description="One entity in a tree, and how the step before leads to it.")
class AuthorityStep:
    record: strawberry.Private[Hop]
    as_of: strawberry.Private[datetime | None]

    parent: int | None = given("The place in `steps` of the step before, from 0.")
    is_cause: bool = given("Whether it is the root cause that the finding's group shares.")
    relation: EdgeType | None = stored("How the step before leads to it.")
    detail: str | None = stored("In words: the actions granted, the role assigned, or the host.")
    warning: str | None = stored("What is of concern, in a few words, such as `Restricted`.")
    conditional: bool = stored("Whether the grant that ends here holds only under a condition.")

    @resolver("The entity. It may be at several steps.")
    def entity(self) -> Entity:
        return entity_object(self.record.entity, self.as_of)

    @resolver("What its platform calls it, such as `RoleBinding`, or else its type.")
    def kind(self) -> str:
        return kind_of(self.record.entity)

    @resolver(f"The customers that the workload's path reaches now, if one ends here. {HIDDEN}")
    async def exposure(self, info: Info) -> Exposure | None:
        path_id = self.record.path_id
        return await exposure_of_reach(info, path_id) if path_id and not self.as_of else None


@strawberry.type(description="How a finding's subject comes by its access, its calls and owners.")
class AuthorityTree:
    steps: list[AuthorityStep] = given("Depth first, from the subject.")
    omitted_count: int = given("Branches left out. `entity360` lists them all.")
    as_of: datetime | None = given("The moment that it shows, unless that is now.")


async def tree_of_finding(info: Info, id: str) -> AuthorityTree | None:
    tree = await info.context.load(load_trees, id)
    if tree is None:
        return None
    steps = [
        AuthorityStep(record=hop, as_of=tree.as_of, parent=parent, is_cause=is_cause)
        for hop, parent, is_cause in tree.steps
    ]
    return AuthorityTree(steps=steps, omitted_count=tree.omitted_count, as_of=tree.as_of)
