"""The search index. It follows from the entities and the documents, and only jobs write it."""

from sqlalchemy import ARRAY, REAL, Column, Index, Integer, Text, column, table
from sqlalchemy.dialects.postgresql import BIT, TSVECTOR

from models.base import Json, Key, required, tenant_table
from models.knowledge import of_document

# One for each live entity.
search_entries = tenant_table(
    "search_entries",
    Column("id", Key, primary_key=True),
    required("type", Key),
    Column("private_to", Key),
    required("name_length", Integer),
    required("fingerprint", Key),
    required("terms", TSVECTOR),
    Column("aliases", Json),  # what the records that were merged into it are known by
    Index("search_entries_by_term", "terms", postgresql_using="gin"),
)

# Row-level security keeps `@@` from using an index. So the API may not read the table, only this
# view of it, which has its owner's rights and applies the transaction's tenant by itself.
own_search_entries = table(
    "own_search_entries", *(column(one.name, one.type) for one in search_entries.c)
)

# Each word of a name, once for each of its endings: any part of it is then the start of a key.
search_words = tenant_table(
    "search_words",
    Column("ending", Key, primary_key=True),
    Column("word", Key, primary_key=True),
    Column("type", Key, primary_key=True),
    Column("private_to", Key, primary_key=True),  # empty unless the name is of a personal record
)

# One for each passage, and for each piece of a record's prose.
search_excerpts = tenant_table(
    "search_excerpts",
    Column("id", Key, primary_key=True),
    required("subject_id", Key),  # the entity or the passage
    required("type", Key),
    required("field", Key),
    Column("private_to", Key),
    Column("document_id", Key),
    required("text", Text),
    required("length", Integer),
    required("terms", TSVECTOR),
    required("model", Key, server_default=""),  # which made its vector; empty until one has
    Column("vector", ARRAY(REAL)),
    Column("signature", BIT(varying=True)),
    of_document(),
    Index("search_excerpts_by_term", "terms", postgresql_using="gin"),
    Index("search_excerpts_by_subject", "tenant_id", "subject_id"),
    Index("search_excerpts_by_document", "tenant_id", "document_id"),
    # All that a search by meaning scans, so that it need not read the wide rows.
    Index(
        "search_excerpts_by_model",
        "tenant_id",
        "model",
        "type",
        postgresql_include=["id", "field", "private_to", "document_id", "signature"],
    ),
)

own_search_excerpts = table(
    "own_search_excerpts", *(column(one.name, one.type) for one in search_excerpts.c)
)
