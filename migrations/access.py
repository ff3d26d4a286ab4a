"""Rights and row-level security for a new table. Old revisions use these, so they never change."""

from alembic import op

READ = "SELECT"
APPEND = "SELECT, INSERT"
WRITE = "SELECT, INSERT, UPDATE"
ALL = "SELECT, INSERT, UPDATE, DELETE"

# As a subquery it is worked out once a statement, not once a row.
TENANT = "(SELECT nullif(current_setting('spine.tenant_id', true), '')::uuid)"
USER = "(SELECT current_setting('spine.user_id', true))"


def create_role(role: str) -> None:
    """Roles are shared by every database of the server."""
    op.execute(
        f"DO $$ BEGIN IF to_regrole('{role}') IS NULL THEN CREATE ROLE {role}; END IF; END $$"
    )
    op.execute(f"GRANT USAGE ON SCHEMA public TO {role}")


def protect(table: str, *, column: str = "tenant_id", **rights: str) -> None:
    """For a table whose rows belong to tenants."""
    force_row_security(table)
    op.execute(f"CREATE POLICY own_tenant ON {table} USING ({column} = {TENANT})")
    grant(table, **rights)


def share(table: str, **rights: str) -> None:
    """For a table whose rows belong to nobody."""
    force_row_security(table)
    op.execute(f"CREATE POLICY every_tenant ON {table} USING (true)")
    grant(table, **rights)


def open_to_owner(table: str, command: str = "SELECT") -> None:
    """The owner, and so its views and the operator's commands, may reach every tenant's rows."""
    op.execute(f"CREATE POLICY every_tenant ON {table} FOR {command} TO CURRENT_USER USING (true)")


def force_row_security(table: str) -> None:
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")


def grant(table: str, **rights: str) -> None:
    """The keywords name roles: `api`, `pipeline` and `dispatcher`."""
    for role, granted in rights.items():
        op.execute(f"GRANT {granted} ON {table} TO spine_{role}")


def reserve_function(function: str, role: str) -> None:
    op.execute(f"REVOKE ALL ON FUNCTION {function} FROM PUBLIC")
    op.execute(f"GRANT EXECUTE ON FUNCTION {function} TO {role}")
