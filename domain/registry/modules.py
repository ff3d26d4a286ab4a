"""Modules are the groups of types that a member is granted. Products bundle them."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from domain.registry.catalogue import TYPES
from domain.registry.graph import GRAPH_TYPES
from domain.registry.model import Domain
from domain.registry.schema import Schema
from domain.registry.titles import as_title, spoken_plural

PERSONAL = "personal"  # which every member has


class Product(StrEnum):
    CUSTOMERS = "CUSTOMERS"
    SALES = "SALES"
    MARKETING = "MARKETING"
    FINANCE = "FINANCE"
    ENGINEERING = "ENGINEERING"
    PROCUREMENT = "PROCUREMENT"
    EDUCATION = "EDUCATION"
    ACCESS = "ACCESS"


class Module(NamedTuple):
    id: str
    title: str
    types: tuple[str, ...]
    products: frozenset[Product]


PRODUCT_OF = {
    Domain.CUSTOMER_SUCCESS: Product.CUSTOMERS,
    Domain.SERVICE: Product.CUSTOMERS,
    Domain.SALES: Product.SALES,
    Domain.REVOPS: Product.SALES,
    Domain.MARKETING: Product.MARKETING,
    Domain.FINANCE: Product.FINANCE,
    Domain.PRODUCT_ENGINEERING: Product.ENGINEERING,
    Domain.PROCUREMENT: Product.PROCUREMENT,
    Domain.STUDENT_TEACHER: Product.EDUCATION,
    Domain.IT_ADMIN: Product.ACCESS,
}


def _module(id: str, title: str, types: str, *also_in: Product) -> Module:
    names = tuple(types.split())
    own = (PRODUCT_OF.get(TYPES[name].domain) for name in names)
    return Module(id, title, names, frozenset({*filter(None, own), *also_in}))


_BUILT_IN = (
    _module("accounts", "Accounts", "account", Product.SALES, Product.MARKETING, Product.FINANCE),
    _module("contacts", "Contacts", "contact", Product.SALES, Product.MARKETING),
    _module("success", "Plans, risks and goals", "success_plan risk engagement goal"),
    _module("support", "Support", "ticket article"),
    _module("deals", "Deals", "opportunity"),
    _module("activities", "Activities", "activity", Product.CUSTOMERS),
    _module("orders", "Orders and products", "order product"),
    _module("team", "Sales team", "team_member"),
    _module("forecasts", "Forecasts and quotas", "forecast quota"),
    _module("leads", "Leads", "lead", Product.SALES),
    _module("campaigns", "Campaigns", "campaign attribution"),
    _module("billing", "Billing", "invoice payment subscription"),
    _module("budgets", "Budgets", "budget"),
    _module("roadmap", "Roadmap", "feature bug sprint"),
    _module("procurement", "Vendors and contracts", "vendor purchase_order contract"),
    _module("teaching", "Students and courses", "student course assignment"),
    _module("access", "Access and findings", " ".join(one.name for one in GRAPH_TYPES)),
    _module(PERSONAL, "Tasks and notes", "task note calendar_event"),
)


@lru_cache(256)
def modules_of(schema: Schema) -> dict[str, Module]:
    """Each of a tenant's own types is a module, in the product of its domain."""
    own = (
        Module(
            f"custom_{name}",
            as_title(spoken_plural(name)),
            (name,),
            frozenset(filter(None, [PRODUCT_OF.get(entity_type.domain)])),
        )
        for name, entity_type in schema.types.items()
        if name not in TYPES
    )
    return {module.id: module for module in (*_BUILT_IN, *own)}
