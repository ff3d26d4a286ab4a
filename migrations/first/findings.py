"""Findings, their history and their groups."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, tenant_id


def create() -> None:
    op.create_table(
        "findings",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("path_id", KEY),
        sa.Column("group_id", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("triage", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("advice", JSONB, nullable=False),
        sa.Column("platform_managed", sa.Boolean(), nullable=False),
        sa.Column("first_opened_at", MOMENT, nullable=False),
        sa.Column("opened_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("resolution", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("findings_by_entity", "findings", ["tenant_id", "entity_id"])
    op.create_index("findings_by_group", "findings", ["tenant_id", "group_id"])
    op.create_index("findings_by_path", "findings", ["tenant_id", "path_id"])
    op.create_index("findings_by_rank", "findings", ["tenant_id", "rank", "id"])
    protect("findings", api=READ, pipeline=WRITE)

    op.create_table(
        "finding_revisions",
        tenant_id(),
        sa.Column("finding_id", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("evaluated_at", MOMENT, nullable=False),
        sa.Column("rule_version", sa.Integer(), nullable=False),
        sa.Column("opened_at", MOMENT, nullable=False),
        sa.Column("group_id", KEY, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("triage", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("advice", JSONB, nullable=False),
        sa.Column("resolution", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "finding_id", "revision"),
    )
    op.create_index("finding_revisions_by_entity", "finding_revisions", ["tenant_id", "entity_id"])
    protect("finding_revisions", api=READ, pipeline=APPEND)

    op.create_table(
        "pending_packs",
        tenant_id(),
        sa.Column("evaluated_at", MOMENT, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("finding_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "evaluated_at", "entity_id", "finding_id"),
    )
    protect("pending_packs", pipeline=f"{APPEND}, DELETE")

    op.create_table(
        "finding_decisions",
        tenant_id(),
        sa.Column("finding_id", KEY, nullable=False),
        sa.Column("decided_at", MOMENT, nullable=False),
        sa.Column("triage", sa.Text(), nullable=False),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text()),
        sa.Column("proposed_by", sa.Text()),
        sa.Column("expires_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "finding_id", "decided_at"),
    )
    protect("finding_decisions", api=APPEND, pipeline=APPEND)

    op.create_table(
        "finding_groups",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("type", KEY, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("cause_id", KEY),
        sa.Column("severity", sa.SmallInteger(), nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("finding_count", sa.Integer(), nullable=False),
        sa.Column("entity_count", sa.Integer(), nullable=False),
        sa.Column("platform_managed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("finding_groups_by_rank", "finding_groups", ["tenant_id", "rank", "id"])
    protect("finding_groups", api=READ, pipeline=WRITE)

    op.create_table(
        "finding_subjects",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("baseline_at", MOMENT),
        sa.Column("baseline_digest", sa.Text()),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("not_evaluable", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id"),
    )
    protect("finding_subjects", api=READ, pipeline=WRITE)

    op.create_table(
        "posture_snapshots",
        tenant_id(),
        sa.Column("taken_at", MOMENT, nullable=False),
        sa.Column("counts", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "taken_at"),
    )
    protect("posture_snapshots", api=READ, pipeline=APPEND)
