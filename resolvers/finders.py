"""Finding anything in the workspace by its id."""

from collections.abc import Awaitable, Callable

from domain.ids import Prefix
from resolvers.chains import find_chain
from resolvers.context import Info
from resolvers.entities.objects import find_entity
from resolvers.evidence import find_bundle, find_pack
from resolvers.exposure.links import find_claim
from resolvers.fields import Node
from resolvers.files import find_mapping
from resolvers.findings import find_finding, find_group
from resolvers.hitl.queue import find_item
from resolvers.knowledge.documents import find_document, find_passage
from resolvers.memories.memory import find_memory
from resolvers.paths import find_path
from resolvers.quarantine import find_quarantined
from resolvers.signals import find_signal
from resolvers.situations import find_situation
from resolvers.syncs.recovery import find_dead_letter
from resolvers.syncs.sync import find_sync
from resolvers.workspace.views import find_view

_FINDERS: dict[str, Callable[[Info, str], Awaitable[Node | None]]] = {
    Prefix.SYNC: find_sync,
    Prefix.QUARANTINE: find_quarantined,
    Prefix.PATH: find_path,
    Prefix.FINDING: find_finding,
    Prefix.GROUP: find_group,
    Prefix.CLAIM: find_claim,
    Prefix.PACK: find_pack,
    Prefix.CHAIN: find_chain,
    Prefix.BUNDLE: find_bundle,
    Prefix.SIGNAL: find_signal,
    Prefix.SITUATION: find_situation,
    Prefix.HITL: find_item,
    Prefix.JOB: find_dead_letter,
    Prefix.DOCUMENT: find_document,
    Prefix.PASSAGE: find_passage,
    Prefix.MAPPING: find_mapping,
    Prefix.VIEW: find_view,
    Prefix.MEMORY: find_memory,
}


async def find_in_workspace(info: Info, id: str) -> Node | None:
    return await _FINDERS.get(id.partition(":")[0], find_entity)(info, id)
