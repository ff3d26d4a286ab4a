"""Documents: their files, their links to entities, and their passages."""

from sqlalchemy import Column, ForeignKeyConstraint, Index, Integer, LargeBinary, Text

from models.base import NOW, Key, Moment, belongs_to, required, tenant_table


def of_document() -> ForeignKeyConstraint:
    """The row goes when its document does."""
    return ForeignKeyConstraint(
        ["tenant_id", "document_id"], ["documents.tenant_id", "documents.id"], ondelete="CASCADE"
    )


# Documents that have the same file, such as two members' personal copies, share a row.
document_files = tenant_table(
    "document_files",
    Column("id", Key, primary_key=True),  # the SHA-256 of its content
    required("content", LargeBinary),
)

documents = tenant_table(
    "documents",
    Column("id", Key, primary_key=True),
    required("title", Text),
    required("title_key", Key),
    required("file_id", Key),
    required("file_name", Text),
    required("format", Text),
    required("size", Integer),
    required("added_by", Key),
    Column("private_to", Key),
    required("status", Text),
    Column("error", Text),
    required("created_at", Moment, server_default=NOW),
    belongs_to("document_files", "file_id"),
    Index("documents_by_time", "tenant_id", "created_at", "id"),
    Index("documents_by_file", "tenant_id", "file_id"),
    Index("documents_by_title", "tenant_id", "title_key"),
)

# A link keeps the id that it was made with, and is led to a survivor as it is read.
document_links = tenant_table(
    "document_links",
    Column("document_id", Key, primary_key=True),
    Column("entity_id", Key, primary_key=True),
    Column("hidden_with", Key),  # the entity's type, unless that is a personal one
    required("linked_at", Moment, server_default=NOW),
    of_document(),
    Index("document_links_by_entity", "tenant_id", "entity_id"),
)

passages = tenant_table(
    "passages",
    Column("id", Key, primary_key=True),
    required("document_id", Key),
    required("position", Integer),
    required("text", Text),
    Column("heading", Text),
    Column("page", Integer),
    of_document(),
    Index("passages_in_order", "tenant_id", "document_id", "position", unique=True),
)
