"""What becomes of each proposed action. What it would do is in its item's preview."""

from sqlalchemy import Column, Index, Integer, Text, text

from models.base import NOW, SECRET, Json, Key, Moment, belongs_to, required, tenant_table

# Those that a sync could confirm, or that have yet to enter their finding's packs.
IS_FOLLOWED = text(
    "(state = 'EXECUTED' AND (effect IS NOT NULL OR finding_id IS NOT NULL)"
    " OR state IN ('RUNNING', 'FAILED') AND finding_id IS NOT NULL AND entered_at IS NULL)"
)

actions = tenant_table(
    "actions",
    Column("id", Key, primary_key=True),
    required("state", Text),
    Column("entity_id", Key),
    Column("signal_id", Key),
    Column("finding_id", Key),
    Column("token_hash", Text, info=SECRET),
    Column("token_expires_at", Moment),
    Column("executed_by", Text),
    Column("started_at", Moment),  # stored before the vendor is first called
    Column("attempted_at", Moment),  # likewise for each call, and cleared by a definite answer
    required("setbacks", Integer, server_default="0"),
    Column("done_at", Moment),
    Column("effect", Json),  # what a later sync should show
    Column("url", Text),
    Column("error", Text),
    Column("confirmed_at", Moment),
    Column("confirmed_by", Key),  # a sync
    Column("entered_at", Moment),  # the evaluation from which its finding's packs tell of it
    required("unvouched", Json, server_default="[]"),  # the syncs that ended its finding
    belongs_to("hitl_items", "id"),
    Index("actions_by_entity", "tenant_id", "entity_id"),
    Index("actions_by_finding", "tenant_id", "finding_id"),
    Index("actions_followed", "tenant_id", postgresql_where=IS_FOLLOWED),
)

action_approvals = tenant_table(
    "action_approvals",
    Column("action_id", Key, primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    Column("user_id", Key, primary_key=True),
    required("approved_at", Moment, server_default=NOW),
    Column("comment", Text),
    belongs_to("actions", "action_id"),
)
