"""Changes to an entity that its context and memories call for. Spine only offers them."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from domain.hitl.actions import ActionState
from domain.hitl.items import UNDECIDED, HitlFilter, HitlStatus, list_items
from domain.memories.mentions import Mention, load_mentions
from domain.memories.prose.statements import Statement, is_off_topic, read_statements, undisputed
from domain.memories.sources import Source
from domain.registry.dates import ZONES_AHEAD
from domain.registry.schema import Schema
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.provenance import load_change_times
from domain.tenancy.visibility import Visibility
from models.actions import actions
from models.bulk import select_among
from models.database import Transaction
from models.hitl import hitl_items


class Suggestion(NamedTuple):
    entity_id: str
    field: str
    value: Any
    truth: Any
    quote: str
    source_id: str
    stated_at: datetime
    is_private: bool


class _Proposed(NamedTuple):
    field: str | None
    value: Any
    at: datetime


async def load_suggestions(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str], currency: str
) -> dict[str, list[Suggestion]]:
    """At most one for each field. `currency` is the tenant's."""
    entities = await load_entities(tx, visibility, entity_ids)
    mentions = await load_mentions(tx, visibility, entities)
    differing = await asyncio.to_thread(_read_all, visibility, entities, mentions, currency)
    times = await load_change_times(tx, visibility, differing, None)
    proposed = await _load_proposed(tx, visibility, differing)
    return {
        key: [
            one
            for one in found
            if _is_news(one, entities[key], times.get(key, {}))
            if not any(_answers(proposal, one) for proposal in proposed[key])
        ]
        for key, found in differing.items()
    }


def _read_all(
    visibility: Visibility,
    entities: Mapping[str, Entity],
    mentions: Mapping[str, list[Mention]],
    currency: str,
) -> dict[str, list[Suggestion]]:
    return {
        key: found
        for key, entity in entities.items()
        if entity.is_live
        if (found := list(_differing(visibility, entity, mentions[key], currency)))
    }


def _differing(
    visibility: Visibility, entity: Entity, mentions: Iterable[Mention], currency: str
) -> Iterator[Suggestion]:
    """The last word on each field counts, even where that agrees with the truth."""
    schema, horizon = visibility.schema, datetime.now(UTC) + ZONES_AHEAD
    said = [
        (one.source, statement)
        for one in mentions
        if one.source.stated_at <= horizon
        for statement in _statements(schema, entity, one, currency)
        if visibility.sees(entity.type, statement.claim.field)
    ]
    times = {one.claim.field: source.stated_at for source, one in sorted(said, key=_stated_at)}
    latest = [(source, one) for source, one in said if source.stated_at == times[one.claim.field]]
    sources = {one.claim.field: source for source, one in reversed(latest)}
    for claim, quote in undisputed([one for _, one in latest]):
        source, truth = sources[claim.field], entity.fields.get(claim.field)
        if truth is None or claim.contradicts(schema.types[entity.type], entity):
            origin = (source.id, source.stated_at, source.private_to is not None)
            yield Suggestion(entity.id, claim.field, claim.value, truth, quote, *origin)


def _stated_at(said: tuple[Source, Statement]) -> datetime:
    return said[0].stated_at


def _statements(schema: Schema, entity: Entity, mention: Mention, currency: str) -> list[Statement]:
    """Skips fields that another of the text's subjects has too, unless that is an account."""
    entity_type, source = schema.types[entity.type], mention.source
    if is_off_topic(entity_type, source.heading.replace(entity.name, "")):
        return []
    others = {one.type for one in mention.subjects if one.id != entity.id}
    others -= {"account"} - {entity.type}
    return [
        statement
        for part in source.parts
        for statement in read_statements(entity_type, entity, part.text, currency)
        if not any(statement.claim.field in schema.types[other].field for other in others)
    ]


def _is_news(one: Suggestion, entity: Entity, changed_at: Mapping[str, datetime]) -> bool:
    """A value that Spine has always had is no newer than its source's last change to the record."""
    if one.field in changed_at:
        return one.stated_at > changed_at[one.field]
    known = entity.created_at
    if updated_at := entity.fields.get("updated_at"):
        known = min(known, datetime.fromisoformat(updated_at))
    return one.truth is None or one.stated_at > known


def _answers(proposal: _Proposed, one: Suggestion) -> bool:
    is_same = (proposal.field, proposal.value) == (one.field, one.value)
    return is_same and proposal.at > one.stated_at


async def _load_proposed(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str]
) -> defaultdict[str, list[_Proposed]]:
    """The changes that wait in the queue, or that people have decided."""
    wanted = HitlFilter(statuses=[*UNDECIDED, HitlStatus.APPROVED, HitlStatus.DENIED])
    about = (actions.c.entity_id, hitl_items.c.preview["parameters"], hitl_items.c.updated_at)
    statement = (
        list_items(visibility, wanted)
        .statement.with_only_columns(*about)
        .join_from(actions, hitl_items)
        .where(actions.c.state != ActionState.FAILED)
    )
    proposed = defaultdict(list)
    for key, given, at in await select_among(tx, statement, actions.c.entity_id, entity_ids):
        proposed[key].append(_Proposed(given.get("field"), given.get("value"), at))
    return proposed
