"""Short ways to declare described fields, arguments and enums."""

from collections.abc import Callable
from datetime import datetime
from enum import Enum
from typing import Annotated, Any, TypeVar, cast

import strawberry
from strawberry.types.field import StrawberryField

from domain.findings.findings import MOST_AT_ONCE
from domain.registry.model import Domain, Kind
from domain.severity import Severity

F = TypeVar("F", bound=Callable[..., Any])


class StoredField(StrawberryField):
    """Read on demand, without the cost of a resolver or of a constructor argument."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.init = self.repr = self.compare = False

    def get_result(self, source: Any, info: Any, args: Any, kwargs: Any) -> Any:
        return getattr(source.record, self.python_name)


def stored(description: str, *, name: str | None = None) -> Any:
    """A field that is the attribute of the same name on the object's `record`."""
    return StoredField(description=description, graphql_name=name)


def resolver(description: str) -> Callable[[F], F]:
    """A field that a method computes."""
    return cast(Callable[[F], F], strawberry.field(description=description))


def subscription(description: str) -> Callable[[F], F]:
    return cast(Callable[[F], F], strawberry.subscription(description=description))


def given(description: str) -> Any:
    """A field whose value is passed to the constructor."""
    return strawberry.field(description=description)


def option(description: str, default: Any = None) -> Any:
    """An input field that may be left out."""
    return strawberry.field(description=description, default=default)


def about(description: str) -> Any:
    """Describes an argument, inside `Annotated`."""
    return strawberry.argument(description=description)


def expose(enum: type[Enum], description: str, *, name: str | None = None, **values: str) -> None:
    """Offer one of the domain's enums in the schema, with a description of each value."""
    definition = strawberry.enum(enum, name=name, description=description).__strawberry_definition__  # type: ignore[attr-defined]
    for value in definition.values:
        value.description = values[value.name]


Id = Annotated[strawberry.ID, about("Its id. Another tenant's is like one that does not exist.")]
AsOf = Annotated[datetime | None, about("Read it as Spine knew it at this time, and not now.")]
FindingIds = Annotated[
    list[strawberry.ID], about(f"Findings, or whole groups: up to {MOST_AT_ONCE:,} findings.")
]
FILTER = about("Keeps what matches every field that is given.")
ORDER = about("The order of the list.")


@strawberry.interface(description="Anything that `node` can fetch by its id.")
class Node:
    id: strawberry.ID = stored("Opaque, and never reused.")


expose(
    Severity,
    "How much a finding or a signal matters.",
    INFO="For the record.",
    LOW="Worth a look when convenient.",
    MEDIUM="Worth planning for.",
    HIGH="Needs attention soon.",
    CRITICAL="Needs attention now.",
)
expose(
    Domain,
    "A department's part of the workspace.",
    CUSTOMER_SUCCESS="Accounts, contacts, and the work of keeping them.",
    SALES="Deals, activities, orders and products.",
    REVOPS="Forecasts and quotas.",
    MARKETING="Campaigns and leads.",
    PRODUCT_ENGINEERING="Features, bugs and sprints.",
    FINANCE="Invoices, payments, subscriptions and budgets.",
    SERVICE="Tickets and articles.",
    PROCUREMENT="Vendors, purchase orders and contracts.",
    STUDENT_TEACHER="Students, courses and assignments.",
    IT_ADMIN="The access graph.",
    PERSONAL="A member's own tasks, notes and events.",
    BIZOPS="Everything that is not personal.",
)
expose(
    Kind,
    "What a field holds, and how it appears in `fields`.",
    name="FieldKind",
    TEXT="A string.",
    KEYWORD="A string in lower case.",
    EMAIL="An email address, in lower case.",
    HOST="A host name in lower case, without scheme, path or `www.`.",
    INTEGER="A whole number.",
    NUMBER="Any number.",
    MONEY='Such as `{"amount": "12.5", "currency": "EUR"}`.',
    DATE="Such as `2026-03-01`.",
    TIMESTAMP="Such as `2026-03-01T04:00:00+00:00`, in UTC.",
    BOOLEAN="True or false.",
    TEXT_LIST="A list of strings.",
    JSON="Any JSON.",
)
