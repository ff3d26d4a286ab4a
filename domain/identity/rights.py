"""Whether anything has changed that decides what a tenant's credentials allow."""

from typing import Any

from sqlalchemy import ColumnElement, Text, cast, func, select

from models.database import Transaction
from models.reads import Read
from models.tenancy import api_keys, memberships, tenants


def _digest(*columns: ColumnElement[Any]) -> ColumnElement[Any]:
    """Of every row, in whatever order they come."""
    each = func.hashtextextended(cast(func.row(*columns), Text), 0)
    return select(func.sum(each)).scalar_subquery()


_KEYS = api_keys.c["id", "revoked_at", "expires_at"]
_RIGHTS = Read(select(_digest(*tenants.c), _digest(*memberships.c), _digest(*_KEYS)))


async def digest_of_rights(tx: Transaction) -> tuple[Any, ...]:
    """It leaves out sessions, which belong to no tenant, and whatever ends only by the clock."""
    [row] = await tx.all(_RIGHTS)
    return tuple(row[:3])
