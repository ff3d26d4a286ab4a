"""Tasks and notes."""

from dataclasses import replace
from datetime import date
from typing import Any, Self

from pydantic import Field

from domain.actions.action import Line, Occasion, Passage, RecordAction
from domain.errors import Forbidden, Invalid
from domain.hitl.actions import Effect
from domain.pipeline.edits import create_record
from domain.store.assertions import PEOPLE
from domain.store.entity import Entity
from domain.tenancy.members import Member, find_member
from domain.tenancy.roles import Ability
from domain.vendors.writes import WriteKind
from models.database import Transaction


class CreateTask(RecordAction, frozen=True):
    """Create a task. In the workspace it is the proposer's, unless it is assigned."""

    name = "create_task"
    kind = WriteKind.TASK

    title: Line = Field(description="What is to be done.")
    body: Passage | None = Field(None, description="Any details.")
    due_date: date | None = Field(None, description="By when.")
    assignee: Line | None = Field(None, description="A member's user id.")

    def headline(self, entity: Entity | None) -> str:
        return f"Create the task “{self.title}”" + (f" for {entity.name}" if entity else "")

    async def settled(self, occasion: Occasion) -> Self:
        await self._assigned(occasion.tx)
        return self

    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        assigned = await self._assigned(tx)
        address = assigned and (assigned.membership.email or assigned.user_id)
        return {
            "title": self.title,
            "body": self.body,
            "due_on": self.due_date,
            "assignee": address,
        }

    @classmethod
    def check_workspace(cls, member: Member, entity: Entity | None) -> None:
        _check_kept(member, "task")

    async def apply(self, occasion: Occasion) -> Effect:
        owner = await self._assigned(occasion.tx) or occasion.member
        due = self.due_date and self.due_date.isoformat()
        fields = {"name": self.title, "description": self.body, "due_date": due, "status": "open"}
        return await _create(occasion._replace(member=owner), "task", fields)

    async def _assigned(self, tx: Transaction) -> Member | None:
        if self.assignee is None:
            return None
        if member := await find_member(tx, self.assignee):
            return member
        raise Invalid("assignee: there is no such member", field="parameters")


class AddNote(RecordAction, frozen=True):
    """Add a note to a record, for colleagues and not for the customer."""

    name = "add_note"
    kind = WriteKind.NOTE

    body: Passage = Field(description="The note.")

    def headline(self, entity: Entity | None) -> str:
        return f"Add a note to {entity and entity.name}"

    async def settled(self, occasion: Occasion) -> Self:
        if occasion.member.schema.types[occasion.subject.type].is_graph:
            raise Invalid("notes are for business records", field="entityId")
        return self

    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        return {"body": self.body}

    @classmethod
    def check_workspace(cls, member: Member, entity: Entity | None) -> None:
        _check_kept(member, "note")
        if entity and not _link(member, entity, "note"):
            raise Invalid(f"a note cannot refer to a {entity.type}", field="entityId")

    async def apply(self, occasion: Occasion) -> Effect:
        fields = {"name": self.body.splitlines()[0][:80], "body": self.body, "shared": True}
        return await _create(occasion, "note", fields)


def _check_kept(member: Member, type_: str) -> None:
    if why_not := member.schema.why_not_kept(member.schema.types[type_]):
        raise Invalid(why_not, field="action")
    if not member.visibility.sees(type_):
        raise Forbidden(f"the type {type_} is hidden from you", field="action")


def _link(member: Member, entity: Entity | None, type_: str) -> dict[str, str]:
    references = member.schema.types[type_].references
    return {one.fields[0]: entity.id for one in references if entity and one.target == entity.type}


async def _create(occasion: Occasion, type_: str, fields: dict[str, Any]) -> Effect:
    """The approval is the authority, so the task may be a viewer's."""
    owner = replace(occasion.member, abilities=frozenset({Ability.EDIT}))
    link = _link(owner, occasion.entity, type_)
    made = await create_record(occasion.tx, owner, type_, fields | link)
    return Effect(connector_id=PEOPLE, entity_id=made.entity_id, fields={}, sync_id=made.sync.id)
