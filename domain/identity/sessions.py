"""A session is a chain of refresh tokens, each good once, which buy short access tokens."""

from datetime import UTC, datetime, timedelta
from secrets import token_hex
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import delete, func, insert, update

from domain.errors import Forbidden, NotFound, Unauthenticated
from domain.identity.tokens import Audience, Tokens
from domain.identity.users import tenants_of
from domain.tenancy.tenants import load_tenant
from models.database import NO_TENANT, Database, Transaction
from models.tenancy import open_session, sessions

ACCESS_LIFETIME = timedelta(minutes=15)
IDLE_LIFETIME = timedelta(days=14)
LONGEST_LIFETIME = timedelta(days=90)


class Session(NamedTuple):
    tenant_id: UUID
    user_id: str
    access_token: str
    expires_at: datetime
    refresh_token: str


async def start_session(
    database: Database, tokens: Tokens, user_id: str, tenant: str | None = None
) -> Session:
    """For a user who has just proved who they are. `tenant` is a slug or an id."""
    tenant_id, session_id = await _choose(database, user_id, tenant), token_hex(12)
    async with database.transaction(NO_TENANT, user_id) as tx:
        await tx.execute(delete(sessions).where(sessions.c.expires_at <= func.now()))
        opening = insert(sessions).values(user_id=user_id, id=session_id, generation=1)
        await tx.execute(opening.values(expires_at=func.now() + IDLE_LIFETIME))
    return _issue(tokens, tenant_id, user_id, session_id, 1)


async def refresh_session(
    database: Database, tokens: Tokens, refresh_token: str, tenant: str | None
) -> Session:
    claims = tokens.read(refresh_token, Audience.REFRESH)
    user_id, session_id, generation = claims.user_id, str(claims.session_id), claims.all["gen"]
    tenant_id = await _choose(database, user_id, tenant, claims.tenant_id)
    lapses = func.least(func.now() + IDLE_LIFETIME, sessions.c.created_at + LONGEST_LIFETIME)
    async with database.transaction(NO_TENANT, user_id) as tx:
        rotated = await tx.execute(
            update(sessions)
            .where(*open_session(user_id, session_id), sessions.c.generation == generation)
            .values(generation=generation + 1, expires_at=lapses)
        )
        if not rotated.rowcount:
            # A token that comes twice has been copied, and nobody can tell which is the thief's.
            await tx.execute(delete(sessions).filter_by(user_id=user_id, id=session_id))
    if not rotated.rowcount:
        raise Unauthenticated("the session has ended: sign in again")
    return _issue(tokens, tenant_id, user_id, session_id, generation + 1)


async def sign_out(database: Database, user_id: str, session_id: str, everywhere: bool) -> None:
    async with database.transaction(NO_TENANT, user_id) as tx:
        ended = await tx.execute(delete(sessions).where(*open_session(user_id, session_id)))
        if ended.rowcount and everywhere:
            await end_sessions(tx, user_id)


async def end_sessions(tx: Transaction, user_id: str, but: str | None = None) -> None:
    others = sessions.c.id.is_distinct_from(but)
    await tx.execute(delete(sessions).where(sessions.c.user_id == user_id, others))


async def _choose(
    database: Database, user_id: str, named: str | None, usual: UUID | None = None
) -> UUID:
    theirs = await tenants_of(database, user_id)
    if named is not None:
        theirs = [one for one in theirs if one.is_called(named)]
        if not theirs:
            raise NotFound("you are not a member of such a tenant", field="tenant")
    if not theirs:
        raise Forbidden("you are not a member of any tenant: ask for an invitation")
    chosen = next((one for one in theirs if one.tenant_id == usual), theirs[0])
    if chosen.suspended:
        async with database.transaction(chosen.tenant_id) as tx:
            (await load_tenant(tx)).require_active()
    return chosen.tenant_id


def _issue(
    tokens: Tokens, tenant_id: UUID, user_id: str, session_id: str, generation: int
) -> Session:
    who, expires_at = (tenant_id, user_id), datetime.now(UTC) + ACCESS_LIFETIME
    access = tokens.issue(*who, ACCESS_LIFETIME, sid=session_id)
    refresh = tokens.issue(*who, IDLE_LIFETIME, Audience.REFRESH, sid=session_id, gen=generation)
    return Session(*who, access, expires_at, refresh)
