"""Duplicate detection."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import ALL, APPEND, READ, WRITE, protect
from migrations.columns import KEY, tenant_id


def create() -> None:
    op.create_table(
        "match_profiles",
        tenant_id(),
        sa.Column("type", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("profile", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "type", "entity_id"),
    )
    protect("match_profiles", pipeline=ALL)

    op.create_table(
        "match_terms",
        tenant_id(),
        sa.Column("type", KEY, nullable=False),
        sa.Column("term", KEY, nullable=False),
        sa.Column("records", sa.Integer(), nullable=False),
        sa.Column("holders", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "type", "term"),
    )
    protect("match_terms", pipeline=ALL)

    op.create_table(
        "match_links",
        tenant_id(),
        sa.Column("type", KEY, nullable=False),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("other_id", KEY, nullable=False),
        sa.Column("odds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "type", "entity_id", "other_id"),
    )
    protect("match_links", pipeline=ALL)

    op.create_table(
        "match_censuses",
        tenant_id(),
        sa.Column("type", KEY, nullable=False),
        sa.Column("method", sa.Integer(), nullable=False),
        sa.Column("records", sa.Integer(), nullable=False),
        sa.Column("changes_left", sa.Integer(), nullable=False),
        sa.Column("model", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "type"),
    )
    protect("match_censuses", pipeline=WRITE)

    op.create_table(
        "candidate_members",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("item_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id"),
    )
    protect("candidate_members", api=READ, pipeline=ALL)

    op.create_table(
        "kept_apart",
        tenant_id(),
        sa.Column("entity_id", KEY, nullable=False),
        sa.Column("other_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "entity_id", "other_id"),
    )
    protect("kept_apart", api=READ, pipeline=APPEND)
