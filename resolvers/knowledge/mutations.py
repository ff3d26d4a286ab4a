"""Adding pasted text, and changing and deleting documents."""

from typing import Annotated

import strawberry

from domain.knowledge import changes, documents
from domain.knowledge.links import MOST_AT_ONCE
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.fields import Id, about, given, option
from resolvers.knowledge.documents import Document
from resolvers.mutations import DeletionPayload, Payload, UserError, attempt
from resolvers.permissions import guarded

_TITLE = f"Up to {changes.LONGEST_TITLE} characters."
EntityIds = Annotated[list[strawberry.ID], about(f"Up to {MOST_AT_ONCE}.")]


@strawberry.input(description="Some text to keep as a document.")
class CreateDocumentInput:
    title: str = given(_TITLE)
    text: str = given("Plain text or Markdown.")
    entity_ids: list[strawberry.ID] | None = option(f"What it is about: up to {MOST_AT_ONCE}.")
    shared: bool = option("If not, only the caller sees it.", True)


@strawberry.input(description="What is left out stays as it is.")
class UpdateDocumentInput:
    title: str | None = option(_TITLE)
    shared: bool | None = option("Only whoever added it may change this.")


@strawberry.type(description="The outcome of changing a document.")
class DocumentPayload(Payload):
    document: Document | None = given("The document, as it now is.")


@strawberry.type(description="The outcome of adding a document.")
class CreateDocumentPayload(DocumentPayload):
    is_new: bool = given("If not, the text was there already, and keeps its title.")


def _payload(record: documents.Document | None, errors: list[UserError]) -> DocumentPayload:
    return DocumentPayload(document=Document(record=record) if record else None, user_errors=errors)


@strawberry.type
class DocumentMutations:
    @guarded("Keep some text as a document. Files go to `POST /api/v1/documents`.", Ability.EDIT)
    async def create_document(
        self, info: Info, input: Annotated[CreateDocumentInput, about("The document.")]
    ) -> CreateDocumentPayload:
        pasted = (input.title, input.text, input.entity_ids or (), input.shared)
        added, errors = await attempt(info, changes.add_text, *pasted)
        return CreateDocumentPayload(
            document=Document(record=added.document) if added else None,
            is_new=added is not None and added.is_new,
            user_errors=errors,
        )

    @guarded("Rename a document, share it, or make it personal.", Ability.EDIT)
    async def update_document(
        self, info: Info, id: Id, input: Annotated[UpdateDocumentInput, about("The changes.")]
    ) -> DocumentPayload:
        wanted = (input.title, input.shared)
        return _payload(*await attempt(info, changes.update_document, id, *wanted))

    @guarded("Link a document to entities. It is then hidden with their types.", Ability.EDIT)
    async def link_document(self, info: Info, id: Id, entity_ids: EntityIds) -> DocumentPayload:
        return _payload(*await attempt(info, changes.link_document, id, entity_ids))

    @guarded("Take away a document's links to some entities.", Ability.EDIT)
    async def unlink_document(self, info: Info, id: Id, entity_ids: EntityIds) -> DocumentPayload:
        return _payload(*await attempt(info, changes.unlink_document, id, entity_ids))

    @guarded("Delete for good one's own document or, as an admin, a shared one.", Ability.EDIT)
    async def delete_document(self, info: Info, id: Id) -> DeletionPayload:
        _, errors = await attempt(info, changes.delete_document, id)
        return DeletionPayload.of(id, errors)
