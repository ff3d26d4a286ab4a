"""A member's menu. It only arranges what they may already see, and so grants nothing."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from domain.errors import Invalid
from domain.registry.model import Domain
from domain.registry.modules import PERSONAL, Module, Product
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.workspace.configuration import products_of
from domain.workspace.density import shown_types
from domain.workspace.onboarding import Onboarding


class NavigationBasis(StrEnum):
    VIEW = "VIEW"
    GRANT = "GRANT"
    TENANT = "TENANT"
    DOMAIN = "DOMAIN"


class Place(StrEnum):
    ONBOARDING = "ONBOARDING"
    DASHBOARD = "DASHBOARD"
    PERSONAL_SPACE = "PERSONAL_SPACE"
    WORK_SPACE = "WORK_SPACE"
    TEAM_SPACE = "TEAM_SPACE"
    SIGNALS = "SIGNALS"
    FINDINGS = "FINDINGS"
    REVIEW_QUEUE = "REVIEW_QUEUE"
    IMPORTS = "IMPORTS"
    API_KEYS = "API_KEYS"
    MEMBERS = "MEMBERS"
    AUDIT_LOG = "AUDIT_LOG"
    SETTINGS = "SETTINGS"


_NEEDS = {
    Place.REVIEW_QUEUE: Ability.REVIEW,
    Place.IMPORTS: Ability.IMPORT,
    Place.API_KEYS: Ability.SELF_SERVE,
    Place.MEMBERS: Ability.ADMINISTER,
    Place.AUDIT_LOG: Ability.AUDIT,
    Place.SETTINGS: Ability.OPERATE,
}
_NEED_WHOLE_VIEW = (Place.MEMBERS, Place.AUDIT_LOG)


class Navigation(NamedTuple):
    domain: Domain
    basis: NavigationBasis
    modules: list[Module]
    places: list[Place]
    domains: list[Domain]


def read_view_context(header: str) -> Domain | None:
    name = header.strip().upper().replace("-", "_")
    if name and name not in Domain.__members__:
        raise Invalid(f"x-view-context must be one of {', '.join(Domain)}")
    return Domain(name) if name else None


def navigation_of(member: Member, onboarding: Onboarding, view: Domain | None) -> Navigation:
    grant, schema = member.membership.grant, member.schema
    domain = view or grant.department or onboarding.department or Domain.BIZOPS
    seen = [one for one in grant.modules_in(schema) if shown_types(member.visibility, one)]
    if view:
        basis, modules = NavigationBasis.VIEW, _in_products(seen, products_of(view))
    elif grant.names_modules:
        basis, modules = NavigationBasis.GRANT, seen
    elif member.tenant.products is not None:
        basis, modules = NavigationBasis.TENANT, _in_products(seen, member.tenant.products)
    else:
        basis, modules = NavigationBasis.DOMAIN, _in_products(seen, products_of(domain))

    own = {one.name for one in schema.types_of(domain)}
    modules.sort(key=lambda one: (own.isdisjoint(one.types), one.id == PERSONAL))
    domains = [
        one for one in Domain if any(member.visibility.sees(t.name) for t in schema.types_of(one))
    ]
    places = [place for place in Place if _may_enter(member, onboarding, place)]
    return Navigation(domain, basis, modules, places, domains)


def _in_products(modules: list[Module], products: Collection[Product]) -> list[Module]:
    """A module that is in no product, as the personal one is, goes with any."""
    return [one for one in modules if not one.products or one.products.intersection(products)]


def _may_enter(member: Member, onboarding: Onboarding, place: Place) -> bool:
    if place is Place.ONBOARDING:
        return onboarding.awaits(member)
    if place in _NEED_WHOLE_VIEW and member.visibility.hidden:
        return False
    if place is Place.FINDINGS and not member.visibility.sees_graph:
        return False
    return _NEEDS.get(place, Ability.READ) in member.abilities
