"""Live connectors: their credentials, their loads, and what webhooks have told them."""

from sqlalchemy import ARRAY, Column, ForeignKeyConstraint, Index, Integer, Text

from models.base import NOW, SECRET, Json, Key, Moment, belongs_to, required, tenant_table


def of_connector() -> tuple[Column[str], ForeignKeyConstraint]:
    owner = ["connectors.tenant_id", "connectors.id"]
    return (
        Column("connector_id", Key, primary_key=True),
        ForeignKeyConstraint(["tenant_id", "connector_id"], owner, ondelete="CASCADE"),
    )


connectors = tenant_table(
    "connectors",
    Column("id", Key, primary_key=True),  # the `connector_id` of its syncs
    required("vendor", Text),
    required("status", Text),
    required("settings", Json),
    required("types", ARRAY(Text)),
    Column("account_id", Text),
    Column("account_name", Text),
    Column("installation", Key),  # a hash of vendor and account, by which a webhook finds it
    Column("credentials", Text, info=SECRET),  # sealed by the vault
    Column("webhook_secret", Text, info=SECRET),  # likewise
    required("interval_minutes", Integer),
    Column("due_at", Moment),  # of its next load
    required("failures", Integer, server_default="0"),  # in a row
    Column("retry_at", Moment),  # before which the vendor is not called
    Column("last_error", Text),
    required("connected_by", Text),
    required("connected_at", Moment, server_default=NOW),
    Index("connectors_by_installation", "installation"),
)

# A person's trip to a vendor's consent page. The row is taken when they are back.
authorizations = tenant_table(
    "authorizations",
    Column("id", Key, primary_key=True),
    required("secret_hash", Text, info=SECRET),
    required("user_id", Key),
    required("request", Json),
    required("return_to", Text),
    required("verifier", Text, info=SECRET),  # sealed
    required("expires_at", Moment),
)

# The fetching half of a sync.
loads = tenant_table(
    "loads",
    Column("sync_id", Key, primary_key=True),
    required("connector_id", Key),
    required("kind", Text),
    required("started_at", Moment),
    required("steps", Json),
    required("pages", Integer, server_default="0"),
    required("setbacks", Integer, server_default="0"),  # since its last page
    required("progressed_at", Moment, server_default=NOW),
    Column("fetched_at", Moment),
    belongs_to("syncs", "sync_id"),
    Index("loads_by_connector", "tenant_id", "connector_id", "started_at"),
)

# Records to look up, until a load that began later has been applied.
record_hints = tenant_table(
    "record_hints",
    *of_connector(),
    Column("type", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    required("noted_at", Moment, server_default=NOW),
)

webhook_deliveries = tenant_table(
    "webhook_deliveries",
    *of_connector(),
    Column("signature_hash", Key, primary_key=True),
    required("received_at", Moment, server_default=NOW),
    Index("webhook_deliveries_by_time", "tenant_id", "received_at"),
)
