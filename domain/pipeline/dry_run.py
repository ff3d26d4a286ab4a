"""All that a submission would change, with nothing written: not even the sync."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

from domain.authority.projection import PathChanges, plan_paths
from domain.language.consent import ModelUse, model_for
from domain.language.model import LanguageModel
from domain.pipeline.disclosure import disclose
from domain.pipeline.entitlement import check_scan
from domain.pipeline.intake import Submission
from domain.pipeline.metrics import Metrics
from domain.pipeline.model_checks import ModelChecks
from domain.pipeline.payloads import scan_of, sync_for
from domain.pipeline.preview import preview_table
from domain.pipeline.reconciliation import reconcile
from domain.pipeline.report import build_report
from domain.pipeline.resolution import resolve
from domain.pipeline.safety.history import load_newer
from domain.store.entities import load_entities
from domain.store.entity import Change
from domain.store.plan import Plan, make_plan
from domain.tenancy.members import Member
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import Visibility
from models.database import Transaction

Json = dict[str, Any]


async def dry_run(
    tx: Transaction,
    member: Member,
    submission: Submission,
    model: LanguageModel | None,
    most_listed: int | None,
) -> Json:
    """Its counts are whole, however its lists of changes and quarantined rows are cut."""
    visibility = member.visibility
    sync = sync_for(tx, submission, member.user_id)
    scan = await scan_of(tx, sync, submission.parts)
    await check_scan(tx, visibility, sync.connector_id, scan)
    about = {
        "connector_id": sync.connector_id,
        "importer": sync.importer,
        "mode": sync.mode.upper(),
        "files": [part.name for part in submission.parts],
    }
    newer = await load_newer(tx, sync)
    if newer_id := newer.superseding(sync, scan.scope):
        return about | {"superseded_by_id": newer_id}
    newer.require_known()

    tenant = await load_tenant(tx)
    checks = None
    if model_for(model, tenant, ModelUse.RECORD_CHECKS):
        checks = await ModelChecks.load(tx, sync, checker=None)
    resolution = await resolve(tx, tenant, sync, scan, newer, checks)
    outcome = await reconcile(tx, tenant, sync, scan, resolution, newer)
    held = None
    if outcome.blocked:
        hold = outcome.blocked.hold
        whole = await make_plan(tx, outcome.plan.stamp, outcome.plan.changes | hold.removals)
        lost = PathChanges(set(), removed=(await plan_paths(tx, whole, hold.subject_ids)).removed)
        removing = await make_plan(tx, whole.stamp, hold.removals)
        held = await _diff(tx, visibility, removing, lost, most_listed)
    breakers = [
        one._asdict() | {"ratio": one.ratio, "tripped": one.tripped} for one in outcome.breakers
    ]
    metrics, report = disclose(
        visibility,
        member.user_id,
        outcome.metrics | {"breakers": breakers},
        await build_report(tx, scan, resolution, outcome.plan),
    )
    return about | {
        "superseded_by_id": None,
        "metrics": asdict(Metrics(**metrics)),
        "readings": report.get("readings", []),
        "tables": list(map(partial(preview_table, member.schema), scan.tables, resolution.batches)),
        "warnings": report.get("warnings", []),
        "scan_errors": report.get("errors", []),
        "quarantined": [
            {"file": batch.origin, "line": one.line, "source_id": one.source_id, "message": why}
            for batch, one, _, _, why in islice(resolution.rejections, most_listed)
        ],
        "changes": await _diff(tx, visibility, outcome.plan, outcome.paths, most_listed),
        "held": held,
    }


async def _diff(
    tx: Transaction, visibility: Visibility, plan: Plan, paths: PathChanges, most: int | None
) -> Json:
    by_change = {
        Change.CREATED: paths.created,
        Change.RESTORED: paths.restored,
        Change.UPDATED: paths.updated,
        Change.REMOVED: paths.removed,
    }
    ends = {end for edge in plan.changes.edges for end in (edge.source_id, edge.target_id)}
    for listed in by_change.values():
        ends.update(end for path in listed for end in (path.workload_id, path.resource_id))
    known = await load_entities(tx, visibility, ends - plan.entities.keys())
    known |= {key: change.after for key, change in plan.entities.items()}

    def named(entity_id: str) -> str:
        return known[entity_id].source_id if entity_id in known else entity_id

    return {
        "entities": list(islice(_entities(visibility, plan), most)),
        "edges": [
            {
                "change": "REMOVED" if said is None else "WRITTEN",
                "source": named(edge.source_id),
                "type": edge.type,
                "target": named(edge.target_id),
            }
            for edge, said in islice(plan.changes.edges.items(), most)
        ],
        "paths": [
            {
                "change": change.name,
                "workload": named(path.workload_id),
                "resource": named(path.resource_id),
                "actions": path.actions,
            }
            for change, listed in by_change.items()
            for path in listed
        ][:most],
    }


def _entities(visibility: Visibility, plan: Plan) -> Iterator[Json]:
    for before, whole in plan.entities.values():
        after = whole.seen_with(visibility)
        old: Mapping[str, Any] = before.fields if before else {}
        changed = (after.changed_fields or ()) if before else after.fields
        yield {
            "change": after.change.upper(),
            "id": after.id,
            "type": after.type,
            "source_id": after.source_id,
            "name": after.name,
            "fields": [
                {"field": name, "before": old.get(name), "after": after.fields.get(name)}
                for name in changed
            ],
        }
