"""What revisions spell alike. Unlike `models`, these never change: old revisions use them."""

from uuid import UUID

import sqlalchemy as sa

KEY = sa.Text(collation="C")
MOMENT = sa.DateTime(timezone=True)
NOW = sa.text("clock_timestamp()")
NEVER = sa.text("'infinity'::timestamptz")
IS_CURRENT = sa.text("expired_at = 'infinity'::timestamptz")


def tenant_id() -> sa.Column[UUID]:
    current = sa.text("nullif(current_setting('spine.tenant_id', true), '')::uuid")
    return sa.Column("tenant_id", sa.Uuid(), server_default=current, nullable=False)


def belongs_to(parent: str, column: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    owner = [f"{parent}.tenant_id", f"{parent}.id"]
    return sa.ForeignKeyConstraint(["tenant_id", column], owner, ondelete=ondelete)
