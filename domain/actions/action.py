"""What every action has. Its fields are its parameters."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, Field

from domain.errors import Invalid
from domain.hitl.actions import Effect
from domain.registry.text import storable, tidy
from domain.store.entity import Entity
from domain.tenancy.members import Member
from domain.vendors.writes import WriteKind
from models.database import Transaction

LONGEST_LINE = 200
LONGEST_PASSAGE = 4_000


def _line(text: str) -> str:
    if line := tidy(text):
        return line
    raise ValueError("it is blank")


def _passage(text: str) -> str:
    if passage := storable(text).strip():
        return passage
    raise ValueError("it is blank")


Line = Annotated[str, Field(min_length=1, max_length=LONGEST_LINE), AfterValidator(_line)]
Passage = Annotated[str, Field(min_length=1, max_length=LONGEST_PASSAGE), AfterValidator(_passage)]


class Occasion(NamedTuple):
    tx: Transaction
    member: Member  # the proposer
    entity: Entity | None

    @property
    def subject(self) -> Entity:
        if self.entity is None:
            raise Invalid("this action needs an entity", field="entityId")
        return self.entity


class Action(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    """A subclass's docstring is its description in the API."""

    name: ClassVar[str]
    kind: ClassVar[WriteKind]

    @property
    def changed_field(self) -> str | None:
        return None

    @abstractmethod
    def headline(self, entity: Entity | None) -> str: ...

    @abstractmethod
    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        """The fields of a `Write` that come from this action's parameters."""

    async def settled(self, occasion: Occasion) -> Self:
        """Checked against the workspace, and in the form in which it would be done."""
        return self


class RecordAction(Action, frozen=True):
    """Done at the record's source if that has a live connector, and otherwise in the workspace."""

    @classmethod
    def check_workspace(cls, member: Member, entity: Entity | None) -> None:
        """Raises if `apply` could not do it for this member."""

    @abstractmethod
    async def apply(self, occasion: Occasion) -> Effect: ...


class VendorAction(Action, frozen=True):
    """Done at one vendor, whatever it is about."""

    vendor: ClassVar[str]

    connector: Line | None = Field(None, description="Needed if the tenant has several that could.")
