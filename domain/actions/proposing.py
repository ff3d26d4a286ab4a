"""Proposing an action, and changing or withdrawing it before it runs."""

from dataclasses import dataclass
from typing import cast

from sqlalchemy import insert

from domain.actions.action import Occasion
from domain.actions.catalogue import read_action
from domain.actions.policies import policy_allowing
from domain.actions.routing import destination_of
from domain.audit import log as audit
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.findings.findings import load_findings
from domain.hitl.actions import ActionState, Preview, change_run, load_runs
from domain.hitl.decisions import check_reason
from domain.hitl.items import HitlChange, HitlKind, HitlStatus, Item, lock_items
from domain.hitl.lifecycle import PROPOSAL_LIFETIME, Content, change_item, open_item, revise_item
from domain.memories.citations import Quote, cite
from domain.registry.graph import GRAPH_TYPE_NAMES
from domain.signals.signals import load_signals, reveals_of
from domain.store.entities import load_survivors
from domain.store.entity import Entity
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import GRAPH
from models.actions import actions
from models.database import Transaction

NO_TOKEN = {"token_hash": None, "token_expires_at": None}
_OF_GRAPH = {GRAPH, *GRAPH_TYPE_NAMES}  # all that every reader of a pack may see


@dataclass(frozen=True)
class Proposal:
    action: str
    parameters: object
    reason: str
    entity_id: str | None = None
    signal_id: str | None = None
    finding_id: str | None = None
    quote: Quote | None = None


async def propose(tx: Transaction, member: Member, proposal: Proposal) -> Item:
    content, kind = await _content(tx, member, proposal), HitlKind.ACTION_PROPOSAL
    item = await open_item(tx, kind, content, PROPOSAL_LIFETIME, proposed_by=member.user_id)
    about = {name: content.preview[name] for name in ("entity_id", "signal_id", "finding_id")}
    await tx.execute(insert(actions).values(id=item.id, state=ActionState.PROPOSED, **about))
    audit.record(tx, member.user_id, "action.propose", item.id, {"action": proposal.action})
    return item


async def preview_proposal(tx: Transaction, member: Member, proposal: Proposal) -> Preview:
    """What an approver would be shown. It is refused as `propose` would be, and stores nothing."""
    return cast(Preview, (await _content(tx, member, proposal)).preview)


async def revise(
    tx: Transaction, member: Member, id: str, parameters: object, reason: str | None
) -> Item:
    """Any approvals, and any token, were for what it was before."""
    item = await _own(tx, member, id)
    shown = cast(Preview, item.preview)
    about = (shown["entity_id"], shown["signal_id"], shown["finding_id"])
    cited = shown["citation"]
    quote = Quote(cited["source_id"], cited["quote"], may_disclose=True) if cited else None
    proposal = Proposal(shown["action"], parameters, reason or shown["reason"], *about, quote)
    revised = await revise_item(tx, item, await _content(tx, member, proposal))
    if revised.revision != item.revision:
        await change_run(tx, id, state=ActionState.PROPOSED, **NO_TOKEN)
        audit.record(tx, member.user_id, "action.revise", id, {"revision": revised.revision})
    return revised


async def withdraw(tx: Transaction, member: Member, id: str) -> Item:
    await _own(tx, member, id)
    await change_run(tx, id, **NO_TOKEN)
    audit.record(tx, member.user_id, "action.withdraw", id, {})
    closed = {"status": HitlStatus.CANCELLED, "comment": "Its proposer withdrew it."}
    return await change_item(tx, id, HitlChange.CLOSED, decided_by=None, **closed)


async def lock_proposal(tx: Transaction, member: Member, id: str) -> tuple[Item, ActionState]:
    item = (await lock_items(tx, member.visibility, [id])).get(id)
    if item is None or item.kind != HitlKind.ACTION_PROPOSAL:
        raise NotFound("there is no proposal with this id", field="id")
    return item, (await load_runs(tx, member.visibility, [id]))[id].state_with(item)


async def _own(tx: Transaction, member: Member, id: str) -> Item:
    item, state = await lock_proposal(tx, member, id)
    if item.proposed_by != member.user_id:
        raise Forbidden("only its proposer may change it", field="id")
    if state not in (ActionState.PROPOSED, ActionState.READY):
        raise Conflict(f"it is {state.lower()}", field="id")
    return item


async def _content(tx: Transaction, member: Member, proposal: Proposal) -> Content:
    member.require(Ability.PROPOSE)
    check_reason(proposal.reason)
    reveals, concerned_id = await _evidence(tx, member, proposal)
    citation, quoted = await cite(tx, member, proposal.quote) if proposal.quote else (None, ())
    reveals.update(quoted)
    entity = await _entity(tx, member, proposal.entity_id or concerned_id)
    occasion = Occasion(tx, member, entity)
    action = await read_action(proposal.action, proposal.parameters).settled(occasion)
    field = action.changed_field
    preview = Preview(
        action=action.name,
        parameters=action.model_dump(mode="json"),
        reason=proposal.reason,
        entity_id=entity.id if entity else None,
        signal_id=proposal.signal_id,
        finding_id=proposal.finding_id,
        citation=citation,
        destination=await destination_of(action, occasion),
        before=entity.fields.get(field) if entity and field else None,
    )
    policy_allowing(member.tenant.settings, preview)
    if entity:
        reveals |= {entity.type, f"{entity.type}.{field}"} if field else {entity.type}
    if proposal.finding_id and not {name.partition(".")[0] for name in reveals} <= _OF_GRAPH:
        message = "it goes into the finding's evidence, so it may concern only the access graph"
        raise Invalid(message, field="findingId")
    return Content(action.headline(entity), preview, sorted(reveals))


async def _evidence(
    tx: Transaction, member: Member, proposal: Proposal
) -> tuple[set[str], str | None]:
    """What the things that it cites reveal, and the entity that they concern."""
    reveals: set[str] = set()
    entity_id = None
    if key := proposal.signal_id:
        if not (signal := (await load_signals(tx, member.visibility, [key])).get(key)):
            raise NotFound("there is no signal with this id", field="signalId")
        reveals, entity_id = set(await reveals_of(tx, key)), signal.entity_id
    if key := proposal.finding_id:
        if not (finding := (await load_findings(tx, member.visibility, [key])).get(key)):
            raise NotFound("there is no finding with this id", field="findingId")
        reveals, entity_id = reveals | {GRAPH}, finding.entity_id
    return reveals, entity_id


async def _entity(tx: Transaction, member: Member, entity_id: str | None) -> Entity | None:
    if entity_id is None:
        return None
    entity = (await load_survivors(tx, member.visibility, [entity_id])).get(entity_id)
    if entity is None or entity.removed_at:
        raise NotFound("there is no entity with this id, or it is removed", field="entityId")
    if member.schema.types[entity.type].is_personal:
        raise Invalid("a personal record is its owner's to change", field="entityId")
    return entity
