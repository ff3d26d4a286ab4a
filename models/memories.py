"""What members remember. A row is one version of a memory."""

from sqlalchemy import Boolean, Column, Double, Index, Text, text

from models.base import IS_CURRENT, NEVER, Json, Key, Moment, required, tenant_table

memories = tenant_table(
    "memories",
    Column("id", Key, primary_key=True),
    Column("expired_at", Moment, primary_key=True, server_default=NEVER),
    required("valid_at", Moment),
    required("author_id", Key),
    required("kind", Text),
    required("text", Text),
    required("origin", Text),
    required("confidence", Double),
    Column("entity_id", Key),  # as it was named: reads follow its merges
    Column("source_id", Key),
    Column("claim", Json),
    required("reveals", Json),  # the types and fields that it tells of
    required("shared", Boolean),
    Column("request_id", Key),  # the item that asks, or asked, to share this version
    required("created_at", Moment),
    required("stated_at", Moment),  # when its text or claim last changed
    Index("memories_by_time", "tenant_id", "created_at", "id", postgresql_where=IS_CURRENT),
    Index("memories_by_entity", "tenant_id", "entity_id"),
    Index(
        "memories_with_shared_claims",
        "tenant_id",
        postgresql_where=text(f"{IS_CURRENT} AND shared AND claim IS NOT NULL"),
    ),
)
