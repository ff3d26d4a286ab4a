"""Signals, and the agents that raise them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, tenant_id


def create() -> None:
    op.create_table(
        "signals",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("entity_id", KEY),
        sa.Column("account_id", KEY),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("evidence", JSONB, nullable=False),
        sa.Column("reveals", JSONB, nullable=False),
        sa.Column("due_on", sa.Date()),
        sa.Column("opened_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("signals_by_entity", "signals", ["tenant_id", "entity_id"])
    op.create_index("signals_by_time", "signals", ["tenant_id", "opened_at", "id"])
    op.create_index(
        "signals_open_once",
        "signals",
        ["tenant_id", "subject", "kind"],
        unique=True,
        postgresql_where=sa.text("status = 'OPEN'"),
    )
    op.create_index("signals_by_account", "signals", ["tenant_id", "account_id"])
    protect("signals", api=READ, pipeline=WRITE)

    op.create_table(
        "signal_revisions",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("evidence", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id", "updated_at"),
    )
    protect("signal_revisions", api=READ, pipeline=APPEND)

    op.create_table(
        "signal_decisions",
        tenant_id(),
        sa.Column("signal_id", KEY, nullable=False),
        sa.Column("decided_at", MOMENT, nullable=False),
        sa.Column("triage", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text()),
        sa.Column("snoozed_until", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "signal_id", "decided_at"),
    )
    op.create_index(
        "signal_decisions_by_snooze",
        "signal_decisions",
        ["tenant_id", "snoozed_until"],
        postgresql_where=sa.text("snoozed_until IS NOT NULL"),
    )
    protect("signal_decisions", api=APPEND, pipeline=READ)

    op.create_table(
        "signal_backlogs",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("kind", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id", "kind"),
    )
    protect("signal_backlogs", api=READ, pipeline=ALL)

    op.create_table(
        "signal_premises",
        tenant_id(),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id"),
    )
    protect("signal_premises", pipeline=WRITE)

    op.create_table(
        "agent_runs",
        tenant_id(),
        sa.Column("agent", KEY, nullable=False),
        sa.Column("ran_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY),
        sa.Column("is_full", sa.Boolean(), nullable=False),
        sa.Column("checked", sa.Integer(), nullable=False),
        sa.Column("opened", sa.Integer(), nullable=False),
        sa.Column("updated", sa.Integer(), nullable=False),
        sa.Column("cleared", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "agent", "ran_at"),
    )
    protect("agent_runs", api=READ, pipeline=f"{APPEND}, DELETE")

    op.create_table(
        "agent_settings",
        tenant_id(),
        sa.Column("agent", KEY, nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("thresholds", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "agent"),
    )
    protect("agent_settings", api=WRITE, pipeline=READ)
