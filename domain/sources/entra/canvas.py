"""Draws a tenant's objects. Each is stored on one node, which may carry several."""

from collections import defaultdict
from typing import Any

from domain.ids import digest
from domain.sources.entra.objects import Profile, Stored
from domain.sources.names import LONGEST_SOURCE_ID
from domain.sources.platforms.canvas import Canvas
from domain.sources.scan import Ref, Scan
from domain.sources.upload import Limits


class EntraCanvas(Canvas):
    most_edges = 2 * Limits().records

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.kept = defaultdict[Ref, list[Stored]](list)

    def ref(self, source_id: str) -> Ref:
        if len(source_id) > LONGEST_SOURCE_ID:
            source_id = f"{source_id.partition('/')[0]}/{digest(source_id)}"
        return Ref(self.source, source_id)

    def identity(self, profile: Profile) -> Ref:
        return self.ref(f"{profile.type or 'DirectoryObject'}/{profile.id}")

    def object(self, type: str, item: Stored, **properties: Any) -> Ref:
        """The node of an object that has one to itself."""
        ref = self.ref("/".join(part.strip("/") for part in item.key if part))
        self.kept[ref].append(item)
        own: dict[str, Any] = {"name": item.display_name or item.id, "subtype": item.kind}
        return self.node(type, ref, created_at=item.created_at, **own | properties)

    def scan(self) -> Scan:
        for ref, items in self.kept.items():
            document = {"objects": [item.document() for item in items]}
            self.nodes[ref] = self.nodes[ref]._replace(document=document)
        return super().scan()
