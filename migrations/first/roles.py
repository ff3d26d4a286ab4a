"""The roles, and their rights to the database itself."""

from alembic import op

from migrations.access import create_role, reserve_function

# Only a table's owner may analyse it. This does those that have grown by half since the last time,
# from a quarter of the usual sample, since a sync waits for it.
REFRESH_STATISTICS = """
CREATE FUNCTION refresh_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET default_statistics_target = 25 AS $$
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


def create() -> None:
    for role in ("spine_api", "spine_pipeline", "spine_dispatcher", "spine_sql_reader"):
        create_role(role)
    # Or another deployment's logins, members of the same roles, could read this database.
    _on_database("REVOKE CONNECT, TEMPORARY ON DATABASE %I FROM PUBLIC")
    _on_database("GRANT TEMPORARY ON DATABASE %I TO spine_pipeline")
    op.execute(REFRESH_STATISTICS)
    reserve_function("refresh_statistics", "spine_pipeline")


def _on_database(command: str) -> None:
    op.execute(f"DO $$ BEGIN EXECUTE format('{command}', current_database()); END $$")
