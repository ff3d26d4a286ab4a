"""The review queue, with its holds and actions."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, belongs_to, tenant_id

IS_FOLLOWED = (
    "state = 'EXECUTED' AND (effect IS NOT NULL OR finding_id IS NOT NULL)"
    " OR state IN ('RUNNING', 'FAILED') AND finding_id IS NOT NULL AND entered_at IS NULL"
)


def create() -> None:
    op.create_table(
        "hitl_items",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("preview", JSONB, nullable=False),
        sa.Column("reveals", JSONB, nullable=False),
        sa.Column("lane", KEY),
        sa.Column("proposed_by", sa.Text()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("expires_at", MOMENT),
        sa.Column("decided_by", sa.Text()),
        sa.Column("comment", sa.Text()),
        sa.Column("terms", JSONB),
        sa.Column("applied_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index(
        "hitl_items_by_status", "hitl_items", ["tenant_id", "status", "created_at", "id"]
    )
    protect("hitl_items", api=WRITE, pipeline=WRITE)

    op.create_table(
        "deletion_holds",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("connector_id", KEY, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("removals", JSONB, nullable=False),
        sa.Column("path_ids", JSONB, nullable=False),
        sa.Column("subject_ids", JSONB, nullable=False),
        sa.Column("entity_ids", JSONB, nullable=False),
        sa.Column("opened_at", MOMENT, nullable=False),
        sa.Column("closed_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        belongs_to("hitl_items", "id"),
    )
    op.create_index(
        "deletion_holds_open",
        "deletion_holds",
        ["tenant_id", "connector_id"],
        postgresql_where=sa.text("closed_at IS NULL"),
    )
    protect("deletion_holds", api=READ, pipeline=WRITE)

    op.create_table(
        "actions",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("entity_id", KEY),
        sa.Column("signal_id", KEY),
        sa.Column("finding_id", KEY),
        sa.Column("token_hash", sa.Text()),
        sa.Column("token_expires_at", MOMENT),
        sa.Column("executed_by", sa.Text()),
        sa.Column("started_at", MOMENT),
        sa.Column("attempted_at", MOMENT),
        sa.Column("setbacks", sa.Integer(), server_default="0", nullable=False),
        sa.Column("done_at", MOMENT),
        sa.Column("effect", JSONB),
        sa.Column("url", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("confirmed_at", MOMENT),
        sa.Column("confirmed_by", KEY),
        sa.Column("entered_at", MOMENT),
        sa.Column("unvouched", JSONB, server_default="[]", nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        belongs_to("hitl_items", "id"),
    )
    op.create_index("actions_by_entity", "actions", ["tenant_id", "entity_id"])
    op.create_index("actions_by_finding", "actions", ["tenant_id", "finding_id"])
    op.create_index(
        "actions_followed", "actions", ["tenant_id"], postgresql_where=sa.text(IS_FOLLOWED)
    )
    protect(
        "actions",
        api=f"{APPEND}, UPDATE (state, token_hash, token_expires_at, executed_by)",
        pipeline=WRITE,
    )

    op.create_table(
        "action_approvals",
        tenant_id(),
        sa.Column("action_id", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("approved_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("comment", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "action_id", "revision", "user_id"),
        belongs_to("actions", "action_id"),
    )
    protect("action_approvals", api=APPEND, pipeline=READ)
