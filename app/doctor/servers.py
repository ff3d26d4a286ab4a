"""Checks of the servers themselves, and of the tables' revision."""

from redis.asyncio import Redis
from sqlalchemy import func, select, text

from app.doctor.patient import Patient
from app.doctor.results import Result, Status, fault, ok, warning
from app.local.programs import OLDEST_POSTGRES_MAJOR
from domain.search.vectors import has_pgvector
from migrations.runner import UnknownRevision, known_revisions, newest_revision
from models.database import NO_TENANT

OLDEST_REDIS_MAJOR = 7

_SERVER = text(
    """SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
        current_setting('server_version_num')::int / 10000 AS major,
        current_setting('server_encoding') AS encoding,
        current_setting('fsync')::bool AND current_setting('synchronous_commit') <> 'off'
            AS is_durable,
        pg_is_in_recovery() AS is_replica,
        EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu') AS has_icu,
        pg_size_pretty(pg_database_size(current_database())) AS size"""
)


async def check_postgres(patient: Patient) -> list[Result]:
    async with patient.owner.engine.connect() as connection:
        server = (await connection.execute(_SERVER)).one()
    problems = []
    if server.major < OLDEST_POSTGRES_MAJOR:
        advice = f"Upgrade to PostgreSQL {OLDEST_POSTGRES_MAJOR} or later."
        problems.append(fault(f"PostgreSQL {server.version} is too old.", advice))
    if server.encoding != "UTF8" or not server.has_icu:
        advice = "Create it with ENCODING 'UTF8', on a server that was built with ICU."
        problems.append(fault("The database is not in UTF-8, or has no ICU.", advice))
    if server.is_replica:
        problems.append(fault("This server is a replica.", "Point Spine at the primary."))
    if not server.is_durable:
        advice = "Turn fsync and synchronous_commit on."
        problems.append(warning("A crash of PostgreSQL can lose commits.", advice))
    return problems or [ok(f"PostgreSQL {server.version}, holding {server.size}.")]


async def check_redis(patient: Patient) -> list[Result]:
    async with Redis.from_url(patient.deployment.redis_url) as redis:
        info = await redis.info()
    version = str(info.get("valkey_version", info["redis_version"]))
    name = f"{'Valkey' if 'valkey_version' in info else 'Redis'} {version}"
    if int(version.partition(".")[0]) < OLDEST_REDIS_MAJOR:
        return [fault(f"{name} is too old.", f"Upgrade to {OLDEST_REDIS_MAJOR} or later.")]
    return [ok(f"{name}.")]


async def check_migrations(patient: Patient) -> list[Result]:
    async with patient.owner.engine.connect() as connection:
        if not await connection.scalar(select(func.to_regclass("alembic_version").is_not(None))):
            return [fault("The database has no tables.", "Run `spine migrate`.")]
        revision = await connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision == newest_revision():
        return [ok(f"At revision {revision}, the newest.")]
    if revision in known_revisions():
        message = f"The database is at revision {revision}, and Spine needs {newest_revision()}."
        return [fault(message, "Make a backup, and run `spine migrate`.")]
    return [fault(str(UnknownRevision(revision)), UnknownRevision.advice)]


async def check_extensions(patient: Patient) -> list[Result]:
    if patient.deployment.settings.embedding_model == "off":
        return [Result(Status.SKIPPED, "None is needed, since search by meaning is off.")]
    async with patient.owner.transaction(NO_TENANT) as tx:
        if await has_pgvector(tx):
            return [ok("pgvector is installed.")]
    advice = "Install it on the server, and run `CREATE EXTENSION vector` as a superuser."
    return [warning("Without pgvector 0.7 or later, search is by words alone.", advice)]
