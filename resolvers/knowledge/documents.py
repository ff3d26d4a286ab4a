"""Documents and their passages."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.knowledge import documents, passages
from domain.knowledge.documents import DocumentStatus
from domain.knowledge.formats import Format
from domain.knowledge.links import list_linked_entities
from domain.knowledge.splitting import PIECE_LENGTH
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object
from resolvers.fields import Id, Node, about, expose, resolver, stored
from resolvers.identity.members import Member, find_member

expose(
    DocumentStatus,
    "How far a document has got.",
    PENDING="It is stored, and waits to be read.",
    READY="It has passages, and its words can be searched for.",
    FAILED="It could not be read: see `error`.",
)
expose(
    Format,
    "The kind of a document's file.",
    name="DocumentFormat",
    TEXT="Plain text.",
    MARKDOWN="Markdown, as pasted text is too.",
    HTML="A web page.",
    PDF="A PDF that has text.",
    DOCX="A Word document.",
)


@strawberry.type(description="A file or some pasted text. `/api/v1/documents/ID` gives it back.")
class Document(Node):
    record: strawberry.Private[documents.Document]

    title: str = stored("At first, its file's name without the extension.")
    status: DocumentStatus = stored("Whether it has been read.")
    error: str | None = stored("Why it could not be read.")
    format: Format = stored("The kind of its file.")
    file_name: str = stored("The name that it is downloaded under.")
    size: int = stored("Of its file, in bytes.")
    created_at: datetime = stored("When it was added.")

    @resolver("If not, only whoever added it sees it.")
    def shared(self) -> bool:
        return self.record.private_to is None

    @resolver("Who added it.")
    async def creator(self, info: Info) -> Member | None:
        return await find_member(info, self.record.added_by)

    @resolver("What it is linked to, by name.")
    async def entities(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Entity]:
        plan = (list_linked_entities,)
        return await Connection.of_parent(info, self.record.id, plan, entity_object, first, after)

    @resolver("Its text, in order.")
    async def passages(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection["Passage"]:
        plan = (passages.list_passages,)
        return await Connection.of_parent(
            info, self.record.id, plan, lambda one: Passage(record=one), first, after
        )


@strawberry.type(description="A part of a document. Its id and its text never change.")
class Passage(Node):
    record: strawberry.Private[passages.Passage]

    text: str = stored(
        f"Up to {PIECE_LENGTH} characters, which may include Markdown. Escape it as any field."
    )
    position: int = stored("Its place in the document, from 0.")
    heading: str | None = stored("The headings that it is under, as in `Agreement > Fees`.")
    page: int | None = stored("Its page of a PDF, from 1.")

    @resolver("The document that it is part of.")
    async def document(self, info: Info) -> Document:
        document_id = self.record.document_id
        return Document(record=await info.context.require(documents.load_documents, document_id))


async def find_document(info: Info, id: str | None) -> Document | None:
    record = await info.context.load(documents.load_documents, id)
    return Document(record=record) if record else None


async def find_passage(info: Info, id: str | None) -> Passage | None:
    record = await info.context.load(passages.load_passages, id)
    return Passage(record=record) if record else None


@strawberry.type
class DocumentQueries:
    @resolver("One document.")
    async def document(self, info: Info, id: Id) -> Document | None:
        return await find_document(info, id)

    @resolver("The caller's documents and those shared with them, the newest first.")
    async def documents(
        self,
        info: Info,
        status: Annotated[DocumentStatus | None, about("Only those with this status.")] = None,
        shared: Annotated[bool | None, about("Only shared ones, or only personal ones.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Document]:
        listing = documents.list_documents(info.context.visibility, status, shared)
        return await Connection.of(info, listing, lambda one: Document(record=one), first, after)
