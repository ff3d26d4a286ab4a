"""Reading what has become of proposed actions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, NotRequired, TypedDict

from sqlalchemy import select, update

from domain.hitl.items import UNDECIDED, HitlFilter, HitlStatus, Item, list_items
from domain.paging import EACH_PARENT, Listing
from domain.tenancy.visibility import Visibility
from models.actions import action_approvals, actions
from models.bulk import select_among
from models.database import Transaction
from models.hitl import hitl_items


class ActionState(StrEnum):
    PROPOSED = "PROPOSED"
    READY = "READY"
    RUNNING = "RUNNING"
    EXECUTED = "EXECUTED"
    CONFIRMED = "CONFIRMED"
    FAILED = "FAILED"
    DROPPED = "DROPPED"  # never stored: it follows from the item


class Destination(TypedDict):
    connector_id: str
    vendor: str
    account_id: str | None
    settings: str  # a digest, since they can say where a write goes
    source_id: str | None  # of the record there


class Quotation(TypedDict):
    source_id: str
    quote: str
    was_private: bool
    stated_at: str


class Preview(TypedDict):
    """All that is approved. A token is bound to the whole of it."""

    action: str
    parameters: dict[str, Any]
    reason: str
    entity_id: str | None
    signal_id: str | None
    finding_id: str | None
    citation: Quotation | None
    destination: Destination | None  # None for the workspace
    before: Any  # the value that it would replace


class Effect(TypedDict):
    """What a connector will say of an entity, once the action has had its effect."""

    connector_id: str
    entity_id: str
    fields: dict[str, Any]
    sync_id: NotRequired[str]  # in the workspace: the sync that makes the change


class Run(NamedTuple):
    id: str
    state: str
    finding_id: str | None
    token_expires_at: datetime | None
    executed_by: str | None
    started_at: datetime | None
    attempted_at: datetime | None
    setbacks: int
    done_at: datetime | None
    effect: Effect | None
    url: str | None
    error: str | None
    confirmed_at: datetime | None
    confirmed_by: str | None
    entered_at: datetime | None
    unvouched: Sequence[str]  # the syncs that ended its finding, until a healthy one vouches

    def state_with(self, item: Item) -> ActionState:
        if self.state not in (ActionState.PROPOSED, ActionState.READY):
            return ActionState(self.state)
        is_open = item.status in (*UNDECIDED, HitlStatus.APPROVED) and not item.has_lapsed
        return ActionState(self.state) if is_open else ActionState.DROPPED


class Approval(NamedTuple):
    user_id: str
    approved_at: datetime
    comment: str | None


RUNS = select(*actions.c[Run._fields])


def list_each_findings_proposals(visibility: Visibility) -> Listing[Item]:
    citing = select(actions.c.id).where(actions.c.finding_id == EACH_PARENT)
    every = list_items(visibility, HitlFilter(statuses=list(HitlStatus)))
    return every.where(hitl_items.c.id.in_(citing))


async def load_runs(tx: Transaction, _: Visibility, ids: Iterable[str]) -> dict[str, Run]:
    """For items that the caller has been shown."""
    return {row.id: Run._make(row) for row in await select_among(tx, RUNS, actions.c.id, ids)}


async def load_approvals(
    tx: Transaction, _: Visibility, ids: Iterable[str]
) -> dict[str, list[Approval]]:
    """Of each item's present revision, the earliest first."""
    given = action_approvals.c
    is_current = (hitl_items.c.id == given.action_id) & (hitl_items.c.revision == given.revision)
    statement = (
        select(given.action_id, *given[Approval._fields])
        .join(hitl_items, is_current)
        .order_by(given.approved_at)
    )
    approvals = defaultdict(list)
    for action_id, *approval in await select_among(tx, statement, given.action_id, ids):
        approvals[action_id].append(Approval._make(approval))
    return approvals


async def change_run(tx: Transaction, action_id: str, **values: Any) -> None:
    await tx.execute(update(actions).filter_by(id=action_id).values(values))
