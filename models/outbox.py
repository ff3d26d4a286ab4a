"""Work to do. A row lasts until the transaction that does the work deletes it."""

from sqlalchemy import BigInteger, Column, Identity, Index, Integer, Text, Uuid, text

from models.base import NOW, Key, Moment, required, tenant_table

outbox = tenant_table(
    "outbox",
    Column("id", BigInteger, Identity(), primary_key=True),
    required("kind", Text),
    Column("subject", Key),
    required("lock", Key),  # of a tenant's jobs with one lock, one runs at a time
    Column("lane", Key),  # the jobs of a lane run in the order of `queued_at`
    required("queued_at", Moment, server_default=NOW),
    required("state", Text, server_default="pending"),
    required("run_at", Moment, server_default=NOW),
    Column("sent_at", Moment),
    required("attempts", Integer, server_default="0"),
    Column("lease", Uuid),
    Column("lease_expires_at", Moment),
    Column("progressed_at", Moment),  # when it was claimed, or began a stage, or committed a part
    Column("last_error", Text),
    Column("traceparent", Text),  # of the request, or the scheduled job, that led to it
    Index(
        "outbox_one_running",
        "tenant_id",
        "lock",
        unique=True,
        postgresql_where=text("state = 'running'"),
    ),
    Index("outbox_by_lane", "tenant_id", "lane", "queued_at"),
)

schedules = tenant_table(
    "schedules",
    Column("kind", Text, primary_key=True),
    required("interval_seconds", Integer),
    required("due_at", Moment),
    Index("schedules_by_time", "due_at"),
)
