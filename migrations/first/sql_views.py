"""What the SQL views stand on."""

import sqlalchemy as sa
from alembic import op

from migrations.access import TENANT, open_to_owner, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id

# A login can change any setting, and its role, but not its session_user.
LOGINS_TENANT = "(SELECT tenant_id FROM sql_logins WHERE login = session_user)"

# Every typed view reads this one, which alone decides whose records are shown. The setting counts
# only for someone who could read the table itself.
SQL_RECORDS = f"""
CREATE VIEW sql_records WITH (security_barrier) AS
SELECT tenant_id, id, type, source_system, source_id, name, placeholder, fields,
    created_at, valid_at
FROM entities
WHERE expired_at = 'infinity' AND removed_at IS NULL AND merged_into IS NULL
    AND private_to IS NULL
    AND tenant_id = (
        SELECT coalesce({LOGINS_TENANT}, CASE
            WHEN has_table_privilege(session_user, 'entities'::regclass, 'SELECT')
            THEN {TENANT}
        END)
    )
"""


def create() -> None:
    op.create_table(
        "sql_logins",
        tenant_id(),
        sa.Column("login", KEY, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "login"),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"]),
    )
    op.create_index("sql_logins_by_login", "sql_logins", ["login"])
    protect("sql_logins")
    open_to_owner("sql_logins", "ALL")

    for table in ("entities", "links"):
        op.execute(
            f"CREATE POLICY logins_tenant ON {table} FOR SELECT TO CURRENT_USER"
            f" USING (tenant_id = {LOGINS_TENANT})"
        )
    op.execute(SQL_RECORDS)
