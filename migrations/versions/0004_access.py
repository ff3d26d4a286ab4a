"""Create the database roles, their rights, and row-level security."""

from alembic import op

from migrations.access import ALL, APPEND, READ, WRITE, create_role, protect

revision = "0004"
down_revision = "0003"

ROLES = ("spine_api", "spine_pipeline", "spine_dispatcher")

# The rights of the API, the pipeline and the dispatcher.
RIGHTS = {
    "tenants": (f"{READ}, UPDATE (settings)", READ, None),
    "memberships": (READ, None, None),
    "idempotency_keys": (WRITE, f"{READ}, DELETE", None),
    "assertions": (READ, WRITE, None),
    "entities": (READ, WRITE, None),
    "edges": (READ, WRITE, None),
    "links": (READ, WRITE, None),
    "paths": (READ, WRITE, None),
    "chains": (READ, WRITE, None),
    "executions": (READ, APPEND, None),
    "coverage": (READ, APPEND, None),
    "syncs": (f"{APPEND}, UPDATE (status, finished_at, failed_stage, last_error)", WRITE, None),
    "sync_parts": (APPEND, f"{READ}, DELETE", None),
    "sync_sightings": (READ, WRITE, None),
    "sync_stages": (READ, ALL, None),
    "quarantine": (f"{READ}, UPDATE (status)", WRITE, None),
    "pending_evaluations": ("INSERT", ALL, None),
    "findings": (READ, WRITE, None),
    "finding_revisions": (READ, f"{APPEND}, UPDATE (published)", None),
    "finding_decisions": (APPEND, APPEND, None),
    "finding_subjects": (READ, WRITE, None),
    "posture_snapshots": (READ, APPEND, None),
    "evidence_bundles": (APPEND, WRITE, None),
    "finding_groups": (READ, WRITE, None),
    "evidence_packs": (READ, APPEND, None),
    "signing_keys": (READ, APPEND, None),
    "signals": (READ, WRITE, None),
    "signal_revisions": (READ, APPEND, None),
    "hitl_items": (WRITE, WRITE, None),
    "candidate_members": (READ, ALL, None),
    "deletion_holds": (READ, WRITE, None),
    "audit_log": (APPEND, APPEND, None),
    "feed_heads": (WRITE, WRITE, None),
    "feed_events": (APPEND, f"{APPEND}, DELETE", None),
    "outbox": (f"{APPEND}, DELETE", ALL, WRITE),
    "schedules": (None, None, "SELECT, UPDATE"),
}

# Only a table's owner may analyse it. This does those that have grown by half since the last time.
REFRESH_STATISTICS = """
CREATE FUNCTION refresh_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE grown regclass;
BEGIN
    FOR grown IN
        SELECT oid FROM pg_class
        WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relforcerowsecurity
            AND pg_relation_size(oid) / current_setting('block_size')::int > relpages * 1.5 + 50
    LOOP
        EXECUTE format('ANALYZE (SKIP_LOCKED) %s', grown);
    END LOOP;
END $$
"""


def upgrade() -> None:
    for role in ROLES:
        create_role(role)
    # Or another deployment's logins, members of the same roles, could read this database.
    op.execute(
        "DO $$ BEGIN"
        " EXECUTE format('REVOKE CONNECT ON DATABASE %I FROM PUBLIC', current_database());"
        " END $$"
    )
    for table, rights in RIGHTS.items():
        protect(table, *rights)
    op.execute("CREATE POLICY every_tenant ON tenants TO CURRENT_USER USING (true)")
    op.execute(
        "CREATE POLICY only_dead ON outbox AS RESTRICTIVE FOR DELETE TO spine_api"
        " USING (state = 'dead')"
    )
    for table in ("outbox", "schedules"):
        op.execute(f"CREATE POLICY every_tenant ON {table} TO spine_dispatcher USING (true)")
    op.execute(REFRESH_STATISTICS)
    op.execute("REVOKE ALL ON FUNCTION refresh_statistics FROM PUBLIC")
    op.execute("GRANT EXECUTE ON FUNCTION refresh_statistics TO spine_pipeline")


def downgrade() -> None:
    op.execute("DROP FUNCTION refresh_statistics")
    op.execute("DROP POLICY only_dead ON outbox")
    for table in RIGHTS:
        op.execute(f"DROP POLICY own_tenant ON {table}")
        op.execute(f"DROP POLICY IF EXISTS every_tenant ON {table}")
        op.execute(f"REVOKE ALL ON {table} FROM {', '.join(ROLES)}")
