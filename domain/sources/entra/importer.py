"""Microsoft Graph, ARM and `az` exports."""

from collections.abc import Sequence

from domain.sources.documents import read_documents
from domain.sources.entra import inventory, usage
from domain.sources.entra.canvas import EntraCanvas
from domain.sources.entra.export import Export, ExportReader
from domain.sources.entra.identities import IdentityGraph
from domain.sources.entra.objects import LastSignIn
from domain.sources.entra.permissions import PermissionGraph
from domain.sources.entra.recognition import is_entra
from domain.sources.entra.tenant import Tenant
from domain.sources.importer import Accepted, Choices, Importer, Part, Payload
from domain.sources.scan import Coverage, Ref, Scan, ScanMode
from domain.sources.upload import Upload


def _accept(upload: Upload, choices: Choices) -> Accepted | None:
    documents = read_documents(upload)
    if not documents or not is_entra(documents, upload.name):
        return None
    export = ExportReader(upload, unfiltered=choices.mode is ScanMode.FULL).read(documents)
    content = export.model_dump_json(exclude_unset=True).encode()
    mode = ScanMode.FULL if export.whole else ScanMode.INCREMENTAL
    return Accepted(Part(upload.name, content), "entra", mode)


def _read(payload: Payload) -> Scan:
    """The source's whole graph: each file changes what the earlier ones mean."""
    exports = [Export.model_validate_json(part.content) for part in payload.parts]
    errors = sorted({error for export in exports for error in export.errors})
    removes = payload.mode is not ScanMode.INCREMENTAL and not errors
    objects = inventory.merge(
        inventory.stored_in(payload.documents),
        [item for export in exports for item in export.objects],
        complete=[listing for export in exports for listing in export.listings] if removes else [],
    )
    tenant = Tenant(objects)
    canvas = EntraCanvas(payload.source)
    IdentityGraph(tenant, canvas).draw()
    PermissionGraph(tenant, canvas).draw()
    scan = canvas.scan()
    scan.errors += errors
    scan.warnings += sorted({warning for export in exports for warning in export.warnings})
    _add_usage(scan, payload.source, tenant, exports)
    return scan


def _add_usage(scan: Scan, source: str, tenant: Tenant, exports: Sequence[Export]) -> None:
    events = {event.id: event for export in exports for event in export.events}
    coverage = {period for export in exports for period in usage.coverage_of(source, export.events)}
    for last in tenant.all(LastSignIn):
        if principal := tenant.find(last.id):
            event = usage.event_of(last, principal)
            events[event.id] = event
            until = last.reported_until or last.at
            coverage.add(Coverage(source, last.at, until, False, Ref(source, event.actor)))
    scan.executions += (usage.execution_of(source, events[key]) for key in sorted(events))
    scan.coverage += sorted(coverage)


ENTRA = Importer(
    name="entra",
    version=1,
    describes="Microsoft Entra and Azure exports from Graph, ARM and `az`",
    accept=_accept,
    read=_read,
)
