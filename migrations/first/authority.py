"""What workloads can do, and what they did."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NEVER, tenant_id


def create() -> None:
    op.create_table(
        "paths",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("workload_id", KEY, nullable=False),
        sa.Column("identity_id", KEY, nullable=False),
        sa.Column("resource_id", KEY, nullable=False),
        sa.Column("lineage_id", KEY, nullable=False),
        sa.Column("composition_hash", KEY, nullable=False),
        sa.Column("actions", JSONB, nullable=False),
        sa.Column("conditional", sa.Boolean(), nullable=False),
        sa.Column("grants", JSONB, nullable=False),
        sa.Column("effective_from", MOMENT, nullable=False),
        sa.Column("builder_version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id", "expired_at"),
    )
    op.create_index("paths_by_identity", "paths", ["tenant_id", "identity_id"])
    op.create_index("paths_by_resource", "paths", ["tenant_id", "resource_id"])
    op.create_index("paths_by_workload", "paths", ["tenant_id", "workload_id"])
    protect("paths", api=READ, pipeline=WRITE)

    op.create_table(
        "chains",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("expired_at", MOMENT, server_default=NEVER, nullable=False),
        sa.Column("valid_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.Column("expired_by", KEY),
        sa.Column("workload_id", KEY, nullable=False),
        sa.Column("fingerprint", KEY, nullable=False),
        sa.Column("members", JSONB, nullable=False),
        sa.Column("builder_version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id", "expired_at"),
    )
    op.create_index("chains_by_workload", "chains", ["tenant_id", "workload_id"])
    protect("chains", api=READ, pipeline=WRITE)

    op.create_table(
        "executions",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.Column("source_id", KEY, nullable=False),
        sa.Column("actor_id", KEY, nullable=False),
        sa.Column("resource_id", KEY),
        sa.Column("target", sa.Text()),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("occurred_at", MOMENT, nullable=False),
        sa.Column("recorded_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    op.create_index("executions_by_actor", "executions", ["tenant_id", "actor_id", "occurred_at"])
    protect("executions", api=READ, pipeline=APPEND)

    op.create_table(
        "coverage",
        tenant_id(),
        sa.Column("actor_id", KEY, nullable=False),
        sa.Column("source_system", KEY, nullable=False),
        sa.Column("detailed", sa.Boolean(), nullable=False),
        sa.Column("starts_at", MOMENT, nullable=False),
        sa.Column("ends_at", MOMENT, nullable=False),
        sa.Column("recorded_at", MOMENT, nullable=False),
        sa.Column("sync_id", KEY, nullable=False),
        sa.PrimaryKeyConstraint(
            "tenant_id", "actor_id", "source_system", "detailed", "starts_at", "ends_at"
        ),
    )
    protect("coverage", api=READ, pipeline=APPEND)
