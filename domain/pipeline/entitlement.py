"""A member imports only what they may see. Or "unchanged" would confirm a guess at the rest."""

from sqlalchemy import select

from domain.errors import Forbidden
from domain.pipeline.intake import Submission
from domain.pipeline.payloads import scan_of, sync_for
from domain.pipeline.records.batch import Batch, batches_of
from domain.registry.columns import map_columns
from domain.registry.graph import EdgeType
from domain.sources.scan import Scan
from domain.tenancy.members import Member
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.database import Transaction
from models.spine import assertions


async def check_submission(tx: Transaction, member: Member, submission: Submission) -> None:
    scan = await scan_of(tx, sync_for(tx, submission, member.user_id), submission.parts)
    await check_scan(tx, member.visibility.granted, submission.connector_id, scan)


async def check_scan(
    tx: Transaction, visibility: Visibility, connector_id: str, scan: Scan
) -> None:
    if not visibility.hidden:
        return
    for batch in batches_of(scan):
        _check_batch(visibility, batch)
    if (scan.edges or scan.executions or scan.coverage) and not visibility.sees_graph:
        raise Forbidden("part of the access graph is hidden from you, so you may not import it")
    if not visibility.sees("account") and any(
        edge.type is EdgeType.HOLDS_DATA_OF for edge in scan.edges
    ):
        raise Forbidden("accounts are hidden from you, so you may not link resources to them")
    # A table's scope is its own type. A graph's may be all that its connector has reported.
    if not scan.tables and (scan.scope or scan.tombstones):
        reported = select(assertions.c.type).where(
            valid(assertions), assertions.c.connector_id == connector_id
        )
        hidden = reported.where(~visibility.of_type(assertions.c.type))
        if not visibility.sees_graph or await tx.first(hidden.limit(1)):
            raise Forbidden(
                f"this scan could remove what {connector_id} reports and you cannot see"
            )


def _check_batch(visibility: Visibility, batch: Batch) -> None:
    entity_type = visibility.schema.find(batch.type)
    if entity_type is None:
        return
    name = entity_type.name
    if not visibility.sees(name) or (entity_type.is_graph and not visibility.sees_graph):
        raise Forbidden(f"you may not import the type {name}, since it is hidden from you")
    if batch.origin is None and not visibility.sees_all_of(name):
        raise Forbidden(f"a node replaces every field, and some of {name} are hidden from you")
    for field, column in map_columns(entity_type, batch.columns, batch.chosen).fields.items():
        if not visibility.sees(name, field):
            raise Forbidden(
                f"{batch.origin}: the column {batch.columns[column]!r} is {name}.{field}, which is"
                " hidden from you: leave it out"
            )
