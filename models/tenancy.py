"""Tenants, their members, and how those sign in."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
    func,
)

from models.base import NOW, SECRET, Json, Key, Moment, metadata, required, tenant_table

tenants = Table(
    "tenants",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("slug", Key, unique=True),
    required("name", Text),
    required("domains", ARRAY(Text)),
    Column("products", ARRAY(Text)),
    required("settings", Json, server_default="{}"),
    required("created_at", Moment, server_default=NOW),
    Column("suspended_at", Moment),
    Column("suspension_reason", Text),
)

# No transaction can enter these any more.
erased_tenants = Table(
    "erased_tenants",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("erased_at", Moment, server_default=NOW),
)


def _grant_columns() -> tuple[Column[Any], ...]:
    return (
        required("role", Text),
        Column("department", Text),
        Column("products", ARRAY(Text)),
        Column("modules", ARRAY(Text)),  # with neither products nor modules, all of them
        required("hidden", ARRAY(Text), server_default="{}"),  # "type" or "type.field"
    )


# People who sign in. They belong to no tenant: each sees only their own row and sessions.
users = Table(
    "users",
    metadata,
    Column("id", Key, primary_key=True),
    required("issuer", Text),
    required("subject", Text),
    Column("email", Text),
    required("name", Text),
    Column("password_hash", Text),
    required("created_at", Moment, server_default=NOW),
)

sessions = Table(
    "sessions",
    metadata,
    Column("user_id", Key, ForeignKey("users.id"), primary_key=True),
    Column("id", Key, primary_key=True),
    required("generation", Integer),  # of the one refresh token that is good
    required("created_at", Moment, server_default=NOW),
    required("expires_at", Moment),
)

memberships = tenant_table(
    "memberships",
    Column("user_id", Key, primary_key=True),  # a user's id, or any name that the operator gave
    *_grant_columns(),
    Column("email", Text),
    Column("name", Text),
    required("created_at", Moment, server_default=NOW),
    Column("removed_at", Moment),  # the row stays, so that what they did still has a name
    ForeignKeyConstraint(["tenant_id"], ["tenants.id"]),
    Index("memberships_by_user", "user_id"),
)

invitations = tenant_table(
    "invitations",
    Column("id", Key, primary_key=True),
    required("email", Text),
    *_grant_columns(),
    required("secret_hash", Key, info=SECRET),
    required("invited_by", Key),
    required("created_at", Moment, server_default=NOW),
    required("expires_at", Moment),
)

api_keys = tenant_table(
    "api_keys",
    Column("id", Key, primary_key=True),
    required("user_id", Key),  # the member for whom it acts
    required("name", Text),
    required("scopes", ARRAY(Text)),
    required("secret_hash", Key, info=SECRET),
    required("created_at", Moment, server_default=NOW),
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
    Column("last_used_at", Moment),
)

idempotency_keys = tenant_table(
    "idempotency_keys",
    Column("user_id", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    required("request_hash", Text, info=SECRET),  # the request may have held a password
    Column("reply", Text),  # JSON, with its keys in their order
    required("created_at", Moment, server_default=NOW),
)


def open_session(
    user_id: ColumnElement[str] | str, session_id: ColumnElement[str] | str
) -> tuple[ColumnElement[bool], ...]:
    own = sessions.c
    return own.user_id == user_id, own.id == session_id, own.expires_at > func.now()
