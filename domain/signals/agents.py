"""Agents: named bundles of triggers, which a tenant can tune or switch off."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import case, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.errors import Invalid, NotFound
from domain.paging import EACH_PARENT
from domain.signals.signals import Signal, SignalFilter, SignalOrder, SignalStatus, list_signals
from domain.signals.trigger import Limits, Trigger
from domain.signals.triggers.cluster import SIGNAL_CLUSTER
from domain.signals.triggers.connectors import DELETION_HELD, STALE_DATA, SYNC_FAILED
from domain.signals.triggers.exposure import DATA_EXPOSED
from domain.signals.triggers.figures import ARR_CHANGE, HEALTH_DROP
from domain.signals.triggers.findings import FINDING_OPENED
from domain.signals.triggers.memories import MEMORY_CONFLICT
from domain.signals.triggers.overdue import DEAL_STALLED, GOAL_AT_RISK, INVOICE_OVERDUE
from domain.signals.triggers.renewal import RENEWAL_APPROACHING
from domain.signals.triggers.silence import CONTEXT_GAP, ENGAGEMENT_DROP
from domain.signals.triggers.support import SUPPORT_ESCALATION
from domain.tenancy.visibility import Visibility
from models.agents import agent_settings
from models.database import Transaction


@dataclass(frozen=True)
class Agent:
    name: str
    description: str
    triggers: Sequence[Trigger[Any]]
    enabled: bool = True
    chosen: Mapping[str, Limits] = field(default_factory=dict)  # by trigger

    def limits(self, trigger: Trigger[Any]) -> Limits:
        return {**trigger.defaults, **self.chosen.get(trigger.kind, {})}


class Choice(NamedTuple):
    kind: str
    name: str
    value: int | None  # None goes back to the default


AGENTS = (
    Agent(
        "account_health",
        "Watches for customers who are unhappy, or drifting away.",
        (HEALTH_DROP, ENGAGEMENT_DROP, SUPPORT_ESCALATION, GOAL_AT_RISK, CONTEXT_GAP),
    ),
    Agent("renewals", "Watches recurring revenue.", (RENEWAL_APPROACHING, ARR_CHANGE)),
    Agent("deals", "Watches the sales pipeline.", (DEAL_STALLED,)),
    Agent("collections", "Watches money that is owed.", (INVOICE_OVERDUE,)),
    Agent("data_quality", "Watches the connectors.", (STALE_DATA, SYNC_FAILED, DELETION_HELD)),
    Agent("memory", "Holds what the team remembers against the records.", (MEMORY_CONFLICT,)),
    Agent("access", "Announces serious findings.", (FINDING_OPENED,)),
    Agent("exposure", "Tells account managers whose data is at risk.", (DATA_EXPOSED,)),
    Agent("escalation", "Watches the other agents' signals.", (SIGNAL_CLUSTER,)),
)


async def load_agents(tx: Transaction) -> list[Agent]:
    """Every agent, with this tenant's settings."""
    settings = {
        row.agent: {"enabled": row.enabled, "chosen": row.thresholds}
        for row in await tx.all(select(agent_settings))
    }
    return [replace(agent, **settings.get(agent.name, {})) for agent in AGENTS]


async def load_urgent_signals(
    tx: Transaction, visibility: Visibility, names: Collection[str], most: int
) -> dict[str, Sequence[Signal]]:
    """Each agent's open signals, the most urgent first."""
    listing = list_signals(visibility, SignalFilter(status=SignalStatus.OPEN), SignalOrder.URGENCY)
    agents = {trigger.kind: agent.name for agent in AGENTS for trigger in agent.triggers}
    is_its = case(agents, value=listing.statement.selected_columns.kind) == EACH_PARENT
    pages = await listing.where(is_its).page_each(tx, names, most, None)
    return {name: page.items for name, page in pages.items()}


async def change_agent(
    tx: Transaction, name: str, enabled: bool | None, choices: Iterable[Choice]
) -> Agent:
    agent = next((one for one in AGENTS if one.name == name), None)
    if agent is None:
        names = ", ".join(one.name for one in AGENTS)
        raise NotFound(f"{name!r} is not one of {names}", field="name")
    # Makes the row or locks it, so that changes made at the same time are both kept.
    locking = (
        insert(agent_settings)
        .values(agent=name, enabled=True, thresholds={})
        .on_conflict_do_update(agent_settings.primary_key, set_={"agent": name})
        .returning(agent_settings.c.enabled, agent_settings.c.thresholds)
    )
    stored = (await tx.execute(locking)).one()
    chosen = stored.thresholds
    for choice in choices:
        _check(agent, choice)
        if choice.value is None:
            chosen.get(choice.kind, {}).pop(choice.name, None)
        else:
            chosen.setdefault(choice.kind, {})[choice.name] = choice.value
    enabled = stored.enabled if enabled is None else enabled
    await tx.execute(
        update(agent_settings).filter_by(agent=name).values(enabled=enabled, thresholds=chosen)
    )
    return replace(agent, enabled=enabled, chosen=chosen)


def _check(agent: Agent, choice: Choice) -> None:
    known = {f"{of.kind}.{one.name}": one for of in agent.triggers for one in of.thresholds}
    name = f"{choice.kind}.{choice.name}"
    if (threshold := known.get(name)) is None:
        message = f"{agent.name} has no threshold {name!r}: it has {', '.join(known) or 'none'}"
        raise Invalid(message, field="thresholds")
    if choice.value is not None and not threshold.minimum <= choice.value <= threshold.maximum:
        message = f"{name} is from {threshold.minimum:,} to {threshold.maximum:,}"
        raise Invalid(message, field="thresholds")
