"""Proposals that suit a signal or a finding. A person makes them; Spine only offers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from domain.actions.action import LONGEST_LINE, LONGEST_PASSAGE, Action, RecordAction, VendorAction
from domain.actions.changes import AssignOwner, UpdateField
from domain.actions.issues import OpenIssue
from domain.actions.messages import PostMessage
from domain.actions.routing import source_for
from domain.actions.tasks_and_notes import AddNote, CreateTask
from domain.actions.webhooks import SendWebhook
from domain.connectors.connectors import Connector, ConnectorStatus, all_connectors
from domain.errors import Invalid, SpineError
from domain.findings.findings import Finding, FindingStatus
from domain.findings.rules import ownership
from domain.findings.triage import DISMISSED
from domain.signals.signals import Signal, SignalStatus
from domain.signals.triggers.memories import MEMORY_CONFLICT
from domain.store.assertions import Assertion
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.provenance import load_testimonies
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from domain.vendors.endpoint import Endpoint
from domain.vendors.outbound import AllowList
from models.database import Transaction

NO_ENTITY = ""


class Suggestion(NamedTuple):
    action: type[Action]
    parameters: dict[str, Any]
    missing: Sequence[str]
    reason: str
    entity_id: str | None
    signal_id: str | None
    finding_id: str | None


class Setting(NamedTuple):
    """What decides where an action would be done."""

    connectors: Mapping[str, Connector]
    outbound: AllowList
    entity: Entity | None = None
    voices: Sequence[Assertion] = ()

    def active(self, action: type[VendorAction]) -> list[Connector]:
        able = (one for one in self.connectors.values() if one.vendor == action.vendor)
        return [one for one in able if one.status == ConnectorStatus.ACTIVE and self._reaches(one)]

    def _reaches(self, connector: Connector) -> bool:
        adapter = connector.adapter
        return not isinstance(adapter, Endpoint) or self.outbound.lists(adapter.url)


class _Draft(NamedTuple):
    action: type[Action]
    parameters: dict[str, Any]
    also_needs: Sequence[str] = ()


class _Remedy(NamedTuple):
    task: str  # the start of its title
    action: type[Action] | None = None  # a more direct one, for a signal about one record
    field: str | None = None


_REMEDIES = {
    "health_drop": _Remedy("Find out why"),
    "engagement_drop": _Remedy("Get in touch"),
    "support_escalation": _Remedy("Review the tickets"),
    "goal_at_risk": _Remedy("Replan", UpdateField, "due_date"),
    "context_gap": _Remedy("Write down where things stand", AddNote),
    "renewal_approaching": _Remedy("Prepare the renewal"),
    "arr_change": _Remedy("Review the change"),
    "deal_stalled": _Remedy("Move on or close", UpdateField, "close_date"),
    "invoice_overdue": _Remedy("Chase the payment"),
    "memory_conflict": _Remedy("Find out which is right"),
    "stale_data": _Remedy("Check the source"),
    "sync_failed": _Remedy("Repair the sync"),
    "deletion_held": _Remedy("Decide the hold"),
    "finding_opened": _Remedy("Put right"),
    "data_exposed": _Remedy("Ask what it means for the customer"),
    "signal_cluster": _Remedy("Escalate"),
}
_USUAL_REMEDY = _Remedy("Look into")
_ENDED_BY_AN_OWNER = {
    rule.type
    for rule in (ownership.UNKNOWN, ownership.ORPHANED, ownership.DEGRADED, ownership.AMBIGUOUS)
}


async def load_settings(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str], outbound: AllowList
) -> dict[str, Setting]:
    """By entity id, and under `NO_ENTITY`. Hidden and removed entities are left out."""
    connectors = {one.id: one for one in await all_connectors(tx)}
    found = await load_entities(tx, visibility, entity_ids)
    said = await load_testimonies(tx, visibility, found) if connectors else {}
    return {NO_ENTITY: Setting(connectors, outbound)} | {
        key: Setting(connectors, outbound, entity, said[key].voices if said else ())
        for key, entity in found.items()
        if not entity.removed_at
    }


def suggest_for_signal(member: Member, signal: Signal, setting: Setting) -> list[Suggestion]:
    if signal.status != SignalStatus.OPEN:
        return []
    drafts = _for_signal(signal, setting)
    return _offer(member, setting, drafts, signal.title, signal.id, None)


def suggest_for_finding(member: Member, finding: Finding, setting: Setting) -> list[Suggestion]:
    if finding.status != FindingStatus.ACTIVE or finding.triage in DISMISSED or not setting.entity:
        return []
    drafts = _for_finding(finding, setting.entity, setting)
    return _offer(member, setting, drafts, finding.explanation, None, finding.id)


def _for_signal(signal: Signal, setting: Setting) -> Iterator[_Draft]:
    remedy = _REMEDIES.get(signal.kind, _USUAL_REMEDY)
    yield _Draft(CreateTask, _worded(f"{remedy.task}: {signal.title}", signal.explanation))
    if remedy.action and setting.entity:
        yield _Draft(remedy.action, {"field": remedy.field} if remedy.field else {})
    if signal.kind == MEMORY_CONFLICT.kind:
        said = signal.evidence
        yield _Draft(UpdateField, {"field": said["field"], "value": said["remembered"]})
    for connector in setting.active(PostMessage):
        also_needs = () if _has_one_place(connector) else ("channel",)
        message = {"connector": connector.id, "text": signal.title[:LONGEST_LINE]}
        yield _Draft(PostMessage, message, also_needs)
    for connector in setting.active(SendWebhook):
        yield _Draft(SendWebhook, {"connector": connector.id, "event": f"signal.{signal.kind}"})


def _for_finding(finding: Finding, entity: Entity, setting: Setting) -> Iterator[_Draft]:
    if finding.type in _ENDED_BY_AN_OWNER:
        yield _Draft(AssignOwner, {})
    title = f"Put right the finding {finding.type} on {entity.name}"
    worded = _worded(title, "\n\n".join((finding.explanation, *finding.advice)))
    for connector in setting.active(OpenIssue):
        also_needs = () if _has_one_place(connector) else ("repository",)
        yield _Draft(OpenIssue, {"connector": connector.id, **worded}, also_needs)
    yield _Draft(CreateTask, worded)
    subject = {"sourceSystem": entity.source_system, "sourceId": entity.source_id}
    event = {"event": f"finding.{finding.type}", "data": subject}
    for connector in setting.active(SendWebhook):
        yield _Draft(SendWebhook, {"connector": connector.id, **event})


def _worded(title: str, body: str) -> dict[str, Any]:
    return {"title": title[:LONGEST_LINE], "body": body[:LONGEST_PASSAGE]}


def _has_one_place(connector: Connector) -> bool:
    try:
        connector.adapter.check_place(None)
    except Invalid:
        return False
    return True


def _offer(
    member: Member,
    setting: Setting,
    drafts: Iterable[_Draft],
    reason: str,
    signal_id: str | None,
    finding_id: str | None,
) -> list[Suggestion]:
    about = (setting.entity.id if setting.entity else None, signal_id, finding_id)
    return [
        Suggestion(one.action, one.parameters, _missing(one), reason[:LONGEST_PASSAGE], *about)
        for one in drafts
        if _may_propose(member, setting.entity, one) and _would_run(member, setting, one)
    ]


def _missing(draft: _Draft) -> list[str]:
    required = (name for name, one in draft.action.model_fields.items() if one.is_required())
    return [name for name in (*required, *draft.also_needs) if name not in draft.parameters]


def _may_propose(member: Member, entity: Entity | None, draft: _Draft) -> bool:
    if entity and member.schema.types[entity.type].is_personal:
        return False
    return (
        Ability.PROPOSE in member.abilities
        and member.tenant.settings.policy(draft.action.name).enabled
        and (entity is None or member.visibility.sees(entity.type, draft.parameters.get("field")))
    )


def _would_run(member: Member, setting: Setting, draft: _Draft) -> bool:
    action, field = draft.action, draft.parameters.get("field")
    if not issubclass(action, RecordAction):
        return True
    if voice := source_for(action.kind, field, setting.voices, setting.connectors):
        return setting.connectors[voice.connector_id].status == ConnectorStatus.ACTIVE
    try:
        action.check_workspace(member, setting.entity)
    except SpineError:
        return False
    return True
