"""A person's trip to a vendor's consent page and back.

The vendor's answer is passed on to the app, which completes it with the person's own credential.
So nobody can be tricked into connecting their account to somebody else's tenant.
"""

from collections.abc import Mapping
from datetime import timedelta
from secrets import token_urlsafe
from urllib.parse import urlencode

from sqlalchemy import ColumnElement, delete, func, insert, select

from domain.connectors.connecting import Request, settle
from domain.connectors.gateway import Gateway
from domain.errors import Invalid, NotFound
from domain.identity.secrets import Secret
from domain.ids import Prefix
from domain.tenancy.members import Member
from domain.vendors.oauth import Grant
from models.connectors import authorizations
from models.database import Database, Transaction

TRIP = timedelta(minutes=10)
_UNKNOWN = "this authorization is unknown, used, expired or somebody else's: start again"


async def begin(
    tx: Transaction, member: Member, gateway: Gateway, asked: Request, return_to: str
) -> str:
    """Where to send the browser."""
    request = await settle(tx, member, asked)
    client = gateway.client(request.adapter)
    if return_to not in gateway.return_urls:
        raise Invalid("it must be SPINE_PUBLIC_URL/ or one of SPINE_RETURN_URLS", field="returnTo")
    state, verifier = Secret.new(Prefix.AUTHORIZATION, tx.tenant_id), token_urlsafe(48)
    await tx.execute(delete(authorizations).where(authorizations.c.expires_at < func.now()))
    await tx.execute(
        insert(authorizations).values(
            id=state.id,
            secret_hash=state.hash,
            user_id=member.user_id,
            request=request.model_dump(),
            return_to=return_to,
            verifier=gateway.vault.seal(tx.tenant_id, verifier),
            expires_at=func.now() + TRIP,
        )
    )
    return client.authorization_url(state.text, verifier)


async def way_back(database: Database, vendor_name: str, answer: Mapping[str, str]) -> str:
    """The app's page, with the answer in its fragment. The state must be this vendor's."""
    state = _read_state(answer.get("state", ""))
    is_theirs = authorizations.c.request["vendor"].astext == vendor_name
    async with database.transaction(state.tenant_id) as tx:
        page = await tx.scalar(select(authorizations.c.return_to).where(_is(state), is_theirs))
    if page is None:
        raise NotFound(_UNKNOWN)
    if code := answer.get("code"):
        return f"{page}#{urlencode({'state': state.text, 'code': code})}"
    return f"{page}#{urlencode({'error': 'FORBIDDEN', 'message': 'access was not granted'})}"


async def redeem(
    database: Database, member: Member, gateway: Gateway, state: str, code: str
) -> tuple[Request, Grant]:
    """The state is used up in a commit of its own, whatever follows."""
    is_own = authorizations.c.user_id == member.user_id
    async with database.transaction(member.tenant_id) as tx:
        taking = delete(authorizations).where(_is(_read_state(state)), is_own)
        row = await tx.first(taking.returning(authorizations))
    if row is None:
        raise NotFound(_UNKNOWN, field="state")
    request, verifier = Request(**row.request), gateway.vault.open(member.tenant_id, row.verifier)
    grant, reply = await gateway.client(request.adapter).redeem(code, verifier)
    return request.with_settings(request.adapter.settings_in(reply)), grant


def _read_state(text: str) -> Secret:
    if state := Secret.read(Prefix.AUTHORIZATION, text):
        return state
    raise NotFound(_UNKNOWN, field="state")


def _is(state: Secret) -> ColumnElement[bool]:
    found = (authorizations.c.id == state.id) & (authorizations.c.secret_hash == state.hash)
    return found & (authorizations.c.expires_at > func.now())
