"""What members keep of their work with Twin. Each row is its author's alone."""

from sqlalchemy import Column, ForeignKeyConstraint, Index, SmallInteger, Text

from models.base import NOW, Json, Key, Moment, required, tenant_table

conversations = tenant_table(
    "conversations",
    Column("id", Key, primary_key=True),
    required("author_id", Key),
    required("kind", Text),
    required("title", Text),
    Column("entity_id", Key),
    required("created_at", Moment, server_default=NOW),
    required("updated_at", Moment, server_default=NOW),
    Index("conversations_by_author", "tenant_id", "author_id", "updated_at"),
)

turns = tenant_table(
    "conversation_turns",
    Column("conversation_id", Key, primary_key=True),
    Column("position", SmallInteger, primary_key=True),
    required("author_id", Key),
    Column("key", Key),  # the client's, which makes asking safe to repeat
    required("message", Text),
    required("answer", Json),
    required("hidden", Json),  # from its author at the time
    required("asked_at", Moment, server_default=NOW),
    ForeignKeyConstraint(
        ["tenant_id", "conversation_id"],
        ["conversations.tenant_id", "conversations.id"],
        ondelete="CASCADE",
    ),
    Index("conversation_turns_by_key", "tenant_id", "author_id", "key", unique=True),
)

saved_insights = tenant_table(
    "saved_insights",
    Column("id", Key, primary_key=True),
    required("author_id", Key),
    required("insight", Json),
    required("hidden", Json),
    required("saved_at", Moment, server_default=NOW),
    Index("saved_insights_by_author", "tenant_id", "author_id", "saved_at"),
)

drafts = tenant_table(
    "drafts",
    Column("id", Key, primary_key=True),
    required("author_id", Key),
    required("title", Text),
    required("text", Text),
    Column("entity_id", Key),
    required("updated_at", Moment, server_default=NOW),
    Index("drafts_by_author", "tenant_id", "author_id", "updated_at"),
)
