"""From a bearer credential to the member whom it stands for, as they are now."""

from dataclasses import replace

from domain.errors import Unauthenticated
from domain.identity.federation.issuer import OutsideIssuer
from domain.identity.keys import key_holder
from domain.identity.secrets import Secret
from domain.identity.tokens import Tokens, names_an_issuer
from domain.ids import Prefix
from domain.tenancy.members import Member, find_member
from models.database import Database


async def authenticate(
    database: Database, tokens: Tokens, outside: OutsideIssuer | None, credential: str
) -> Member:
    if secret := Secret.read(Prefix.KEY, credential):
        async with database.transaction(secret.tenant_id) as tx:
            return await key_holder(tx, secret)
    if outside and names_an_issuer(credential):
        (tenant_id, user_id), session_id = await outside.holder(database, credential), None
    else:
        tenant_id, user_id, session_id, _ = tokens.read(credential)
    async with database.transaction(tenant_id, user_id) as tx:
        member = await find_member(tx, user_id, session_id)
    if member is None:
        raise Unauthenticated("the session has ended, or its user is not a member of its tenant")
    return replace(member, session_id=session_id) if session_id else member
