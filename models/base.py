"""What the tables have in common."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    DateTime,
    ForeignKeyConstraint,
    FromClause,
    MetaData,
    Row,
    Select,
    Table,
    Text,
    Uuid,
    and_,
    literal_column,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(referred_table_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
    }
)

AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]

Key = Text(collation="C")  # compared by bytes: fast, and sorted as Python sorts
Moment = DateTime(timezone=True)
Json = JSONB(none_as_null=True)

TENANT_SETTING = "spine.tenant_id"
USER_SETTING = "spine.user_id"
# The setting reads '', not NULL, once a transaction that set it has ended.
CURRENT_TENANT = f"nullif(current_setting('{TENANT_SETTING}', true), '')::uuid"

# Written out, since PostgreSQL cannot match a bound value to a partial index.
_NEVER = "'infinity'::timestamptz"
IS_CURRENT = text(f"expired_at = {_NEVER}")
NEVER = text(_NEVER)
NOW = text("clock_timestamp()")

SECRET = {"secret": True}  # a column's `info`, which keeps it out of a tenant's archive


def tenant_table(name: str, *items: SchemaItem) -> Table:
    """A table whose rows belong to the transaction's tenant, which leads its primary key."""
    tenant = Column("tenant_id", Uuid, primary_key=True, server_default=text(CURRENT_TENANT))
    return Table(name, metadata, tenant, *items)


def required(name: str, type_: Any, **options: Any) -> Column[Any]:
    return Column(name, type_, nullable=False, **options)


def belongs_to(parent: str, column: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["tenant_id", column], [f"{parent}.tenant_id", f"{parent}.id"])


def version_columns() -> tuple[Column[Any], ...]:
    """A row is one version: true from `valid_at` until `expired_at`, which ends the key."""
    return (
        Column("expired_at", Moment, primary_key=True, server_default=NEVER),
        required("valid_at", Moment),
        required("sync_id", Key),
        Column("expired_by", Key),
    )


def valid(
    table: FromClause, as_of: datetime | ColumnElement[datetime] | None = None
) -> ColumnElement[bool]:
    """Selects the versions that were true at a time, or are true now."""
    if as_of is None:
        return table.c.expired_at == literal_column(_NEVER)
    return and_(table.c.valid_at <= as_of, table.c.expired_at > as_of)
