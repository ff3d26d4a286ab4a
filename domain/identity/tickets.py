"""A ticket opens a stream without a header. It ends with the credential that asked for it."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from jose import jwt

from domain.errors import Unauthenticated
from domain.identity.keys import find_key_holder
from domain.identity.tokens import Audience, Claims, Tokens
from domain.tenancy.members import Member, find_member
from models.database import Database

LIFETIME = timedelta(seconds=60)


def issue_ticket(tokens: Tokens, member: Member, credential: str) -> tuple[str, datetime]:
    """With the time by which it must be used. `credential` is what proved `member`."""
    tie: dict[str, object]
    if member.key_id:
        tie = {"key": member.key_id}
    elif member.session_id:
        tie = {"sid": member.session_id}
    else:
        tie = {"until": jwt.get_unverified_claims(credential)["exp"]}
    expires_at = (datetime.now(UTC) + LIFETIME).replace(microsecond=0)
    ticket = tokens.issue(member.tenant_id, member.user_id, LIFETIME, Audience.STREAM, **tie)
    return ticket, expires_at


async def ticket_holder(database: Database, ticket: Claims) -> Member:
    """As they are now."""
    tenant_id, user_id, session_id, claims = ticket
    async with database.transaction(tenant_id, user_id) as tx:
        if "key" in claims:
            member = await find_key_holder(tx, claims["key"])
        elif session_id:
            member = await find_member(tx, user_id, session_id)
        else:
            member = await find_member(tx, user_id) if time.time() < claims["until"] else None
    if member is None:
        raise Unauthenticated("the credential that asked for this ticket no longer holds")
    return replace(member, session_id=session_id)
