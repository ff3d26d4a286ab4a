"""What a model may look up. Each tool is one operation of the public API, in `graphql/tools`.

A tool's docstring is its description, and its fields are the operation's variables.
"""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from domain.actions.action import Action
from domain.errors import Invalid
from domain.search.hits import LONGEST_TEXT
from domain.tenancy.visibility import Visibility

Level = Annotated[
    Literal["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"] | None,
    Field(description="Only this severity or worse."),
]
Most = Annotated[int, Field(ge=1, le=25, description="How many to return.")]


class Tool(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    name: ClassVar[str]

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        described = ("title", "description")
        return {key: one for key, one in cls.model_json_schema().items() if key not in described}

    @classmethod
    def read(cls, arguments: object) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            raise Invalid.of(error, field="arguments") from None

    def variables(self, visibility: Visibility) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Search(Tool, frozen=True):
    """Find records, notes and documents by name or by what they say. It gives their ids."""

    name = "search"

    text: str = Field(max_length=LONGEST_TEXT, description="A name, some words or a question.")
    types: list[str] | None = Field(None, description="Only these types, such as `account`.")
    first: Most = 8


class Overview(Tool, frozen=True):
    """One customer, person, deal or workload: its fields, signals, findings, notes, documents,
    memories, goals and relations."""

    name = "entity360"

    id: str = Field(description="The entity's id, from another tool.")


class Accounts(Tool, frozen=True):
    """List customers by revenue (ARR), health or renewal date."""

    name = "accounts"

    order: Literal["ARR_DESC", "HEALTH_SCORE", "RENEWAL_DATE", "NAME"] | None = None
    renews_within_days: int | None = Field(None, ge=0, le=3_650)
    mine: bool = Field(False, description="Only those that the caller owns.")
    first: Most = 10

    def variables(self, visibility: Visibility) -> dict[str, Any]:
        days = self.renews_within_days
        return super().variables(visibility) | {
            "order": self.order or ("ARR_DESC" if visibility.sees("account", "arr") else "NAME"),
            "renewal": None if days is None else {"withinDays": days},
        }


class Signals(Tool, frozen=True):
    """Open signals, the most urgent first: falling health, renewals, overdue invoices, failed
    syncs and the like."""

    name = "signals"

    account_id: str | None = Field(None, description="Only those about this account.")
    min_severity: Level = None
    first: Most = 10


class Findings(Tool, frozen=True):
    """Active security findings about which automations can reach what, the worst first."""

    name = "findings"

    entity_id: str | None = Field(None, description="Only those about this workload or identity.")
    order: Literal["RANK", "EXPOSURE"] = Field("RANK", description="By severity, or by revenue.")
    min_severity: Level = None
    first: Most = 10


class Exposures(Tool, frozen=True):
    """Which automations can reach which customers' data, and how much revenue (ARR) that is."""

    name = "exposures"

    automation_id: str | None = Field(None, description="Only this workload or identity.")
    ownerless: bool | None = Field(None, description="Whether it has no active owner.")
    calls_model: bool | None = Field(None, description="Whether it calls a language model.")
    first: Most = 10


class Memories(Tool, frozen=True):
    """What people have asked Spine to remember, the newest first."""

    name = "memories"

    text: str | None = Field(None, description="A word or two that they must contain.")
    kinds: list[Literal["DECISION", "PREFERENCE", "INSIGHT", "RULE", "FACT"]] | None = None
    first: Most = 10


LOOKUPS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (Search, Overview, Accounts, Signals, Findings, Exposures, Memories)
}


def spell_actions(actions: Iterable[type[Action]]) -> str:
    """As `create_task(title, body?)`, which costs a model far less than their schemas."""

    def spelt(action: type[Action]) -> str:
        fields = action.model_fields.items()
        names = (name if one.is_required() else f"{name}?" for name, one in fields)
        return f"{action.name}({', '.join(names)})"

    return f"One of these, each with its parameters: {'; '.join(map(spelt, actions))}."
