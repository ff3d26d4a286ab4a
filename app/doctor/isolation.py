"""Checks of what keeps tenants apart."""

from sqlalchemy import func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from app.deployment import Deployment
from app.doctor.patient import Patient, read_only
from app.doctor.results import Result, fault, ok, some_of, warning
from app.local.home import Home
from domain.errors import Invalid
from domain.operations.catalogue import tenant_tables, user_tables
from models import metadata
from models.roles import Role
from models.sql_logins import sql_logins

_PROTECTED = text(
    """SELECT relname FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relrowsecurity AND relforcerowsecurity
        AND EXISTS (SELECT FROM pg_policy WHERE polrelid = pg_class.oid)"""
)
_READABLE = text(
    """SELECT relname FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND has_any_column_privilege(oid, 'SELECT')"""
)
_IS_OPEN_TO_ALL = select(func.has_database_privilege("public", func.current_database(), "CONNECT"))
_LOST_LOGINS = select(sql_logins.c.login).where(func.to_regrole(sql_logins.c.login).is_(None))


async def check_roles(patient: Patient) -> list[Result]:
    if not _knows_the_logins(patient.deployment):
        advice = "Set the three role URLs, or the SPINE_HOME that `spine migrate` had."
        return [fault("The passwords of the processes' logins are not known here.", advice)]
    problems = []
    for role in Role:
        try:
            await patient.deployment.check_login(role)
        except Invalid as error:
            problems.append(fault(str(error), "Take its other rights away, or name a new user."))
    async with patient.owner.engine.connect() as connection:
        if await connection.scalar(_IS_OPEN_TO_ALL):
            message = "Any login can connect, and another installation's would have Spine's rights."
            problems.append(fault(message, "Run `REVOKE CONNECT ON DATABASE name FROM PUBLIC`."))
        if lost := (await connection.scalars(_LOST_LOGINS)).all():
            advice = "Revoke them with `spine sql-logins revoke`, and create new ones."
            problems.append(warning(f"SQL logins have no role: {some_of(lost)}.", advice))
    return problems or [ok("Each process's login has its role's rights, and no more.")]


def _knows_the_logins(deployment: Deployment) -> bool:
    """Checked first, since `url_for` would otherwise make a new secret in the home."""
    settings = deployment.settings
    are_given = all(getattr(settings, f"{role.name.lower()}_database_url") for role in Role)
    origin = deployment.owner_url.password or Home(settings.home).find_secret("database")
    return are_given or bool(origin)


async def check_row_security(patient: Patient) -> list[Result]:
    async with patient.owner.engine.connect() as connection:
        bare = metadata.tables.keys() - set(await connection.scalars(_PROTECTED))
    if bare:
        advice = (
            "Run `ALTER TABLE name ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`. "
            "If a table or its policy is gone, restore a backup."
        )
        return [fault(f"It is not forced on {some_of(sorted(bare))}.", advice)]
    problems = []
    for role in (Role.API, Role.PIPELINE):
        url = patient.deployment.url_for(role)
        async with read_only(url) as login, login.engine.connect() as connection:
            leaking = await _readable_without_a_tenant(connection)
        if leaking:
            message = f"With no tenant, {role} can read rows of {some_of(leaking)}."
            advice = "Stop Spine. Drop any policy of your own (see pg_policies), or the BYPASSRLS."
            problems.append(fault(message, advice))
    return problems or [ok(f"Forced on all {len(metadata.tables)} tables, and hiding their rows.")]


async def _readable_without_a_tenant(connection: AsyncConnection) -> list[str]:
    readable = set(await connection.scalars(_READABLE))
    tables = [table for table, _ in (*tenant_tables(), *user_tables()) if table.name in readable]
    probes = (select(1).select_from(table).exists() for table in tables)
    has_rows = (await connection.execute(select(*probes))).one()
    return [table.name for table, is_seen in zip(tables, has_rows, strict=True) if is_seen]
