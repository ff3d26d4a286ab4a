"""Users, their memberships and their credentials."""

import sqlalchemy as sa
from alembic import op

from migrations.access import (
    ALL,
    READ,
    USER,
    WRITE,
    force_row_security,
    grant,
    open_to_owner,
    protect,
)
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "users",
        sa.Column("id", KEY, nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("email", sa.Text()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text()),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _keep_to_user("users", "id", api=WRITE)

    op.create_table(
        "sessions",
        sa.Column("user_id", KEY, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "id"),
    )
    _keep_to_user("sessions", "user_id", api=ALL)

    op.create_table(
        "memberships",
        tenant_id(),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("department", sa.Text()),
        sa.Column("products", sa.ARRAY(sa.Text())),
        sa.Column("modules", sa.ARRAY(sa.Text())),
        sa.Column("hidden", sa.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("email", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("removed_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "user_id"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"]),
    )
    op.create_index("memberships_by_user", "memberships", ["user_id"])
    protect("memberships", api=WRITE, pipeline=READ)
    open_to_owner("memberships")
    op.execute(
        f"CREATE POLICY own_user ON memberships FOR SELECT TO spine_api USING (user_id = {USER})"
    )
    op.execute(
        "CREATE POLICY own_user ON tenants FOR SELECT TO spine_api USING (EXISTS ("
        f" SELECT FROM memberships WHERE tenant_id = tenants.id AND user_id = {USER}))"
    )

    op.create_table(
        "invitations",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("department", sa.Text()),
        sa.Column("products", sa.ARRAY(sa.Text())),
        sa.Column("modules", sa.ARRAY(sa.Text())),
        sa.Column("hidden", sa.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("secret_hash", KEY, nullable=False),
        sa.Column("invited_by", KEY, nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("invitations", api=ALL)

    op.create_table(
        "api_keys",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scopes", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("secret_hash", KEY, nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.Column("expires_at", MOMENT),
        sa.Column("revoked_at", MOMENT),
        sa.Column("last_used_at", MOMENT),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("api_keys", api=WRITE)


def _keep_to_user(table: str, column: str, api: str) -> None:
    force_row_security(table)
    op.execute(f"CREATE POLICY own_user ON {table} USING ({column} = {USER})")
    grant(table, api=api)
