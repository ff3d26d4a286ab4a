"""Which member a Slack user is. Spine gives the member a code, and Slack signs who typed it.

The other way round, anybody could send a member their own code, and then decide in their name.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.audit import log as audit
from domain.connectors.connectors import lock_connector
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.identity.secrets import Secret
from domain.ids import Prefix
from domain.tenancy.members import Member, find_member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from domain.vendors.slack import Slack
from models.bulk import select_among
from models.database import Transaction
from models.slack import slack_links

CODE_LIFETIME = timedelta(minutes=10)
UNKNOWN_CODE = "this code is unknown, used or expired: get another from Spine"

_links = slack_links.c


class SlackUser(NamedTuple):
    connector_id: str
    slack_user_id: str
    signer_hash: str  # so an admin who sets a secret of their own cannot speak for those linked


async def begin_link(tx: Transaction, member: Member, connector_id: str) -> str:
    """A new code, which replaces any earlier one. An existing link stands until it is used."""
    member.require(Ability.SELF_SERVE)
    if (await lock_connector(tx, connector_id)).vendor != Slack.name:
        raise Invalid("it is not a Slack connector", field="id")
    code = Secret.new(Prefix.LINK, tx.tenant_id)
    kept = {"code_hash": code.hash, "code_expires_at": func.now() + CODE_LIFETIME}
    saving = insert(slack_links).values(connector_id=connector_id, user_id=member.user_id, **kept)
    await tx.execute(saving.on_conflict_do_update(slack_links.primary_key, set_=kept))
    return code.text


async def connector_of(tx: Transaction, code: Secret) -> str | None:
    found: str | None = await tx.scalar(select(_links.connector_id).filter_by(code_hash=code.hash))
    return found


async def complete_link(tx: Transaction, user: SlackUser, code: Secret) -> Member:
    """Call it with the connector locked."""
    ours = select(_links.user_id).filter_by(connector_id=user.connector_id)
    in_force = ours.filter_by(code_hash=code.hash).where(_links.code_expires_at > func.now())
    user_id = await tx.scalar(in_force.with_for_update())
    if not (user_id and (member := await find_member(tx, user_id))):
        raise NotFound(UNKNOWN_CODE)
    if await tx.scalar(ours.filter_by(slack_user_id=user.slack_user_id)) not in (None, user_id):
        raise Conflict("your Slack user is linked to another member, who must unlink it first")
    theirs = update(slack_links).filter_by(connector_id=user.connector_id, user_id=user_id)
    await tx.execute(theirs.values(code_hash=None, code_expires_at=None, **user._asdict()))
    audit.record(tx, user_id, "slack.link", user.connector_id, {"slackUser": user.slack_user_id})
    return member


async def unlink(tx: Transaction, member: Member, connector_id: str) -> None:
    member.require(Ability.SELF_SERVE)
    own = delete(slack_links).filter_by(connector_id=connector_id, user_id=member.user_id)
    if (row := await tx.first(own.returning(_links.slack_user_id))) is None:
        raise NotFound("you have no link through this connector", field="id")
    audit.record(tx, member.user_id, "slack.unlink", connector_id, {"slackUser": row[0]})


async def linked_member(tx: Transaction, user: SlackUser) -> Member:
    """The member, with the role and rights that they have now."""
    user_id = await tx.scalar(select(_links.user_id).filter_by(**user._asdict()))
    if user_id and (member := await find_member(tx, user_id)):
        return member
    raise Forbidden("your Slack user is not linked to a member: get a link code from Spine")


async def load_own_links(
    tx: Transaction, visibility: Visibility, connector_ids: Iterable[str]
) -> dict[str, str]:
    """The caller's Slack user, by connector."""
    own = select(*_links["connector_id", "slack_user_id"]).filter_by(user_id=visibility.user_id)
    rows = await select_among(tx, own, _links.connector_id, connector_ids)
    return {row.connector_id: row.slack_user_id for row in rows}
