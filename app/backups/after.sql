
RESET ALL;
SET client_min_messages = error;

SELECT format('ALTER POLICY %I ON %I.%I TO CURRENT_USER', policyname, schemaname, tablename)
FROM pg_policies WHERE roles = ARRAY[:'former_owner']::name[] \gexec
\if :has_stand_in
DROP ROLE :"former_owner";
\endif

-- A dump does not hold the rights to the database itself.
REVOKE CONNECT, TEMPORARY ON DATABASE :"DBNAME" FROM PUBLIC;
GRANT TEMPORARY ON DATABASE :"DBNAME" TO spine_pipeline;

-- Their roles are missing, or have been revoked since, or still serve the original database.
DELETE FROM sql_logins;

-- A subscriber may hold a position from after the backup. Used again, it would hide new events,
-- so each feed leaps past any that it can have reached, and such a cursor expires.
SELECT format('SET LOCAL spine.tenant_id = %L', id), format(
    'INSERT INTO feed_heads (feed, position) VALUES (%L, %s) ON CONFLICT (tenant_id, feed)'
    ' DO UPDATE SET position = greatest(excluded.position, feed_heads.position)',
    feed, (extract(epoch FROM now()) * 1e6)::bigint
) FROM tenants, string_to_table(:'feeds', ',') AS feed \gexec

ANALYZE;
COMMIT;
