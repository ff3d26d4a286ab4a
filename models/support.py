"""What members ask of the operator, and the answers."""

from sqlalchemy import Column, Index, Integer, Text

from models.base import NOW, Key, Moment, belongs_to, required, tenant_table

support_requests = tenant_table(
    "support_requests",
    Column("id", Key, primary_key=True),
    required("opened_by", Key),
    required("subject", Text),
    required("status", Text),
    required("opened_at", Moment, server_default=NOW),
    required("updated_at", Moment, server_default=NOW),
    Index("support_requests_by_time", "tenant_id", "opened_at", "id"),
)

support_messages = tenant_table(
    "support_messages",
    Column("request_id", Key, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("author_id", Key),  # null for the operator
    required("body", Text),
    required("sent_at", Moment, server_default=NOW),
    belongs_to("support_requests", "request_id"),
)
