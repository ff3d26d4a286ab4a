"""Tenants, and what each keeps of its own affairs."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, open_to_owner, protect, share
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "tenants",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("slug", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domains", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("products", sa.ARRAY(sa.Text())),
        sa.Column("settings", JSONB, server_default="{}", nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("suspended_at", MOMENT),
        sa.Column("suspension_reason", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("slug"),
    )
    protect(
        "tenants",
        column="id",
        api=f"{APPEND}, UPDATE (name, domains, products, settings)",
        pipeline=READ,
    )
    open_to_owner("tenants", "ALL")

    op.create_table(
        "erased_tenants",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("erased_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    share("erased_tenants", api=READ, pipeline=READ)

    op.create_table(
        "audit_log",
        tenant_id(),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject_id", KEY),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("previous_hash", sa.Text()),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "sequence"),
    )
    op.create_index("audit_log_by_time", "audit_log", ["tenant_id", "at"])
    protect("audit_log", api=APPEND, pipeline=APPEND)

    op.create_table(
        "idempotency_keys",
        tenant_id(),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text()),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "user_id", "key"),
    )
    protect("idempotency_keys", api=WRITE, pipeline=f"{READ}, DELETE")
