"""The automations that can reach customers' data."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from domain.exposure.affected import AUDIENCE, REACHED, together
from domain.exposure.claims import of_exposure
from domain.exposure.links import holds_data_of
from domain.exposure.ranking import figures
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.visibility import Visibility
from models.bulk import among_few
from models.database import Transaction
from models.exposure import data_links, exposing_automations, holder_set_members, reached_sets
from models.spine import entities

_automation, _member = exposing_automations.c, holder_set_members.c


class Traits(NamedTuple):
    id: str
    ownerless: bool
    calls_model: bool
    calls_outside: bool
    platform_managed: bool


class Automation(NamedTuple):
    id: str
    ownerless: bool
    calls_model: bool
    calls_outside: bool
    platform_managed: bool
    set_id: str
    audience: str


@dataclass(frozen=True)
class AutomationFilter:
    automation_id: str | None = None
    ownerless: bool | None = None
    calls_model: bool | None = None
    calls_outside: bool | None = None
    include_platform_managed: bool = False


def list_automations(visibility: Visibility, wanted: AutomationFilter) -> Listing[Automation]:
    """The most exposed first."""
    statement = (
        select(*_automation[Traits._fields], reached_sets.c.set_id, AUDIENCE)
        .select_from(REACHED.join(exposing_automations, _automation.id == reached_sets.c.id))
        .where(of_exposure(visibility))
    )
    for name in ("ownerless", "calls_model", "calls_outside"):
        if (value := getattr(wanted, name)) is not None:
            statement = statement.where(_automation[name] == value)
    if wanted.automation_id is not None:
        statement = statement.where(_automation.id == wanted.automation_id)
    elif not wanted.include_platform_managed:
        statement = statement.where(~_automation.platform_managed)
    ordering = Ordering((*figures(visibility), _automation.id), descending=True)
    return Listing(
        statement, ordering, lambda row: Automation._make(row[: len(Automation._fields)])
    )


def list_reaching(visibility: Visibility, wanted: AutomationFilter) -> Listing[Automation]:
    """Those that reach the data of `EACH_PARENT`."""
    holding = select(_member.set_id).where(_holds_data_of(EACH_PARENT)).distinct()
    return list_automations(visibility, wanted).where(among_few(reached_sets.c.set_id, holding))


async def audience_of_all(tx: Transaction, visibility: Visibility, wanted: AutomationFilter) -> str:
    statement = list_automations(visibility, wanted).statement
    return together(await tx.scalars(statement.with_only_columns(AUDIENCE).distinct()))


def list_holders(visibility: Visibility, of_one_account: bool) -> Listing[Entity]:
    """`EACH_PARENT` is a holder set's id, or with `of_one_account`, "SET_ID ACCOUNT_ID"."""
    set_id, account_id = (func.split_part(EACH_PARENT, " ", part) for part in (1, 2))
    members = select(_member.resource_id).where(_member.set_id == set_id, of_exposure(visibility))
    if of_one_account:
        members = members.where(_holds_data_of(account_id))
    return list_entities(visibility, EntityFilter()).where(among_few(entities.c.id, members))


def _holds_data_of(account_id: ColumnElement[str]) -> ColumnElement[bool]:
    linked = select(data_links.c.resource_id).where(holds_data_of(account_id))
    return among_few(_member.resource_id, linked)
