-- Makes what a dump refers to but does not hold. Roles belong to the server, not to a database.
BEGIN;
SET client_min_messages = error;

SELECT format('CREATE ROLE %I', name) FROM string_to_table(:'groups', ',') AS name
WHERE to_regrole(name) IS NULL \gexec

-- Policies name the former owner. A stand-in lets them load, until after.sql hands them over.
SELECT NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'former_owner') AS has_stand_in \gset
\if :has_stand_in
CREATE ROLE :"former_owner";
\endif

-- As in the migrations, pgvector is optional.
DO $$ BEGIN CREATE EXTENSION IF NOT EXISTS vector; EXCEPTION WHEN OTHERS THEN NULL; END $$;
