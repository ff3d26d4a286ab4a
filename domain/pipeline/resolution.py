"""The resolve stage: takes a scan through record stages 1 to 7, against what is stored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from domain.pipeline.model_checks import ModelChecks, add_model_flags
from domain.pipeline.records import identifying, reading
from domain.pipeline.records.batch import Batch, Record, Rejection, batches_of
from domain.pipeline.records.sanity import check_sanity
from domain.pipeline.safety.history import Kind, Newer
from domain.pipeline.syncs import Sync
from domain.registry.schema import Narrowing
from domain.sources.importers import IMPORTERS
from domain.sources.scan import Scan
from domain.store.assertions import OWN_SYSTEM, PEOPLE, Assertion, load_assertions, load_summaries
from domain.store.entity import NoteKind
from domain.tenancy.tenants import Tenant
from models.database import Transaction


@dataclass
class Resolution:
    batches: Sequence[Batch]
    sizes: Sequence[int]  # of each batch, as it was received
    seen: set[str]  # quarantined records too: they are not absent
    outdated: set[str] = field(default_factory=set)  # of which a later scan has spoken
    kinds: dict[str, Kind] = field(default_factory=dict)  # only if there are later scans
    deleted: set[str] = field(default_factory=set)
    changed: dict[str, Assertion] = field(default_factory=dict)
    demoted: dict[str, Assertion] = field(default_factory=dict)  # listed before, only named now
    metrics: dict[str, int] = field(default_factory=dict)

    @property
    def rejections(self) -> Iterator[Rejection]:
        return (rejection for batch in self.batches for rejection in batch.rejections)


async def resolve(
    tx: Transaction,
    tenant: Tenant,
    sync: Sync,
    scan: Scan,
    newer: Newer,
    checks: ModelChecks | None = None,
) -> Resolution:
    batches = list(batches_of(scan))
    schema, narrowing = (
        tenant.schema,
        tenant.settings.narrowings.get(sync.connector_id, Narrowing()),
    )
    version = IMPORTERS[sync.importer].version
    for batch in batches:
        identifying.analyze(batch, schema, narrowing, version, tenant.settings.currency)
        identifying.classify(batch, str(tenant.id), sync.submitted_by)
    times_seen = Counter(record.entity_id for batch in batches for record in batch.records)
    resolution = Resolution(batches, [len(batch.records) for batch in batches], set(times_seen))
    resolution.deleted = {edit.entity_id for edit in scan.edits if edit.removes}

    summaries = await load_summaries(tx, sync.connector_id, times_seen)
    # A record that comes twice must be read twice, since the first may change what is stored.
    fingerprints = {key: one.fingerprint for key, one in summaries.items() if times_seen[key] == 1}
    for batch in batches:
        if newer.sighted or newer.searched:
            kind = batch.entity_type.name, batch.source_system
            resolution.kinds |= {record.entity_id: kind for record in batch.records}
        if why_not := schema.why_not_kept(batch.entity_type):
            scan.warnings.append(f"Records were quarantined, as {why_not}. Then import them again.")
        identifying.filter_unfit(batch, schema, narrowing)
        await _filter_made_here(tx, batch)
        resolution.deleted |= identifying.filter_deleted(batch)
        if not batch.is_edit:  # the same edit again may overrule what a merge has chosen since
            identifying.filter_unchanged(batch, fingerprints)

    resolution.outdated = {
        key for key, kind in resolution.kinds.items() if newer.knows_entity(key, kind)
    }

    to_read = summaries.keys() & {record.entity_id for one in batches for record in one.records}
    stored = {
        one.entity_id: one for one in await load_assertions(tx, to_read, by=sync.connector_id)
    }
    latest = await _read(tenant, sync, scan, resolution, stored, checks)
    for entity_id, assertion in latest.items():
        before = stored.get(entity_id)
        if before and assertion.placeholder and not before.placeholder:
            resolution.demoted[entity_id] = assertion
        elif before is None or assertion.content != before.content:
            resolution.changed[entity_id] = assertion
    scan.warnings += _relabellings(stored, resolution.changed)
    return resolution


async def _read(
    tenant: Tenant,
    sync: Sync,
    scan: Scan,
    resolution: Resolution,
    stored: Mapping[str, Assertion],
    checks: ModelChecks | None,
) -> dict[str, Assertion]:
    """Stages 4 to 7: what is stored, with each batch in turn laid over it."""
    latest = dict(stored)
    read: set[str] = set()
    for batch in resolution.batches:
        reading.refine(batch)
        reading.extract(batch, latest, resolution.outdated, sync.scanned_at)
        reading.complete(batch, tenant.settings.currency)
        reading.validate(batch)
        check_sanity(batch, sync.scanned_at.date())
        if checks:
            await checks.check(batch, latest)
        add_model_flags(batch, latest)
        said = {record.entity_id: _assertion(sync, batch, record) for record in batch.records}
        scan.warnings += _notices(batch, said, {key: latest[key] for key in said.keys() & read})
        latest |= said
        read.update(said)
    if checks:
        scan.warnings += checks.warnings
        resolution.metrics = checks.metrics
    return latest


async def _filter_made_here(tx: Transaction, batch: Batch) -> None:
    if batch.source_system == OWN_SYSTEM and not batch.is_edit:
        made = await load_summaries(tx, PEOPLE, (one.entity_id for one in batch.records))
        identifying.filter_made_here(batch, made)


def _notices(
    batch: Batch, said: Mapping[str, Assertion], earlier_files: Mapping[str, Assertion]
) -> Iterator[str]:
    name = batch.origin or batch.entity_type.name
    if batch.outdated:
        yield f"{name}: {batch.outdated:,} records were passed over, as Spine knows newer."
    contradicted = [
        one.source_id
        for key, one in earlier_files.items()
        if any(said[key].fields.get(field) != value for field, value in one.fields.items())
    ]
    if contradicted:
        yield (
            f"{name} overrides what an earlier file says of {len(contradicted):,} records, such as "
            f"{min(contradicted)!r}. If they are other records, give it a source of its own."
        )


def _relabellings(stored: Mapping[str, Assertion], said: Mapping[str, Assertion]) -> Iterator[str]:
    """After a change of the default currency, the same cell is read as other money."""
    moves = Counter(
        (stored[key].fields[name]["currency"], said[key].fields[name]["currency"])
        for key in said.keys() & stored
        for name, note in (said[key].notes or {}).items()
        if note["kind"] == NoteKind.ASSUMED_CURRENCY and name in stored[key].fields
    )
    for (before, after), count in sorted(moves.items()):
        if before != after:
            yield (
                f"Amounts that name no currency are now taken to be in {after}, which relabels "
                f"{count:,} that had {before}. Nothing is converted."
            )


def _assertion(sync: Sync, batch: Batch, record: Record) -> Assertion:
    return Assertion(
        record.entity_id,
        sync.connector_id,
        batch.entity_type.name,
        batch.source_system,
        record.source_id or "",
        record.fingerprint,
        sync.scanned_at,
        record.placeholder,
        record.fields,
        record.notes or None,
        record.flags,
        record.document,
        batch.private_to,
    )
