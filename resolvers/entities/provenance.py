"""Where an entity's values come from, and how complete and fresh they are."""

import asyncio
from datetime import UTC, datetime

import strawberry
from strawberry.scalars import JSON

from domain.pipeline.syncs import load_last_scans
from domain.store import provenance
from domain.store.provenance import load_change_times, load_testimonies, truths
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.fields import given, resolver, stored


@strawberry.type(description="What one record says of one field.")
class Claim:
    record: strawberry.Private[provenance.Claim]

    value: JSON | None = stored("Null if it says that the field is empty.")
    by_person: bool = stored("Whether a member typed it in, rather than a connector reporting it.")
    connector_id: str = stored("The connector that says so.")
    source_system: str = stored("The system that holds the record.")
    source_id: str = stored("The record's id there.")
    entity_id: strawberry.ID = stored("The record's own id in Spine.")
    observed_at: datetime = stored("The time of the scan or edit that last changed the record.")


@strawberry.type(description="One field's value, its source, and the values that it beat.")
class FieldTruth:
    record: strawberry.Private[provenance.Truth]

    field: str = stored("Its canonical name.")

    @resolver("Null if a member has emptied it.")
    def value(self) -> JSON | None:
        return JSON(self.record.value)

    @resolver("Whose word stands.")
    def source(self) -> Claim:
        return Claim(record=self.record.source)

    @resolver("Those that give it another value, the strongest first.")
    def rivals(self) -> list[Claim]:
        return [Claim(record=one) for one in self.record.rivals]

    changed_at: datetime | None = given("When it took this value in Spine. Null in a preview.")


@strawberry.type(description="How much of what is expected of its type an entity has.")
class Completeness:
    score: float = given("The share of the expected fields that have a value, from 0 to 1.")
    missing: list[str] = given("The expected fields that have none.")


@strawberry.type(description="A record that an entity is made from.")
class SourceRecord:
    connector_id: str = given("The connector that reports it.")
    by_person: bool = given("Whether it is what members typed in, rather than a source's record.")
    source_system: str = given("The system that holds it.")
    source_id: str = given("Its id there.")
    changed_at: datetime = given("The time of the scan or edit that last changed it.")
    synced_at: datetime = given("The time of its connector's last scan, of whatever type.")


@strawberry.type(description="How recently an entity's sources were heard from.")
class Freshness:
    synced_at: datetime = given("The latest `syncedAt` of its sources.")
    age_days: int = given("Whole days since then.")
    sources: list[SourceRecord] = given("The records that it is made from, the strongest first.")


async def truth_of(info: Info, entity: Entity) -> list[FieldTruth]:
    context, record = info.context, entity.record
    testimony, times = await asyncio.gather(
        context.require(load_testimonies, record.id, entity.as_of),
        context.load(load_change_times, record.id, entity.as_of),
    )
    visibility = context.visibility
    return [
        FieldTruth(record=one, changed_at=(times or {}).get(one.field, record.created_at))
        for one in truths(visibility, visibility.schema.types[record.type], testimony)
    ]


def completeness_of(info: Info, entity: Entity) -> Completeness | None:
    visibility, record = info.context.visibility, entity.record
    declared = visibility.schema.types[record.type].expected
    expected = [name for name in declared if visibility.sees(record.type, name)]
    missing = [name for name in expected if name not in record.fields]
    if not expected:
        return None
    return Completeness(score=round(1 - len(missing) / len(expected), 4), missing=missing)


async def freshness_of(info: Info, entity: Entity) -> Freshness | None:
    context, as_of = info.context, entity.as_of
    voices = (await context.require(load_testimonies, entity.record.id, as_of)).voices[::-1]
    scans = await asyncio.gather(
        *(context.load(load_last_scans, one.connector_id, as_of) for one in voices)
    )
    sources = [
        SourceRecord(
            connector_id=one.connector_id,
            by_person=one.is_by_people,
            source_system=one.source_system,
            source_id=one.source_id,
            changed_at=one.observed_at,
            # An edit of another record says nothing of this one.
            synced_at=scan if scan and not one.is_by_people else one.observed_at,
        )
        for one, scan in zip(voices, scans, strict=True)
    ]
    reported = [source for source, one in zip(sources, voices, strict=True) if not one.is_overlay]
    if not reported:
        return None
    latest = max(source.synced_at for source in reported)
    age = (as_of or datetime.now(UTC)) - latest
    return Freshness(synced_at=latest, age_days=max(0, age.days), sources=sources)
