"""Commands and clicks whose signature holds. Each is taken once, even if it is then refused."""

import structlog

from domain.connectors.connectors import ConnectorStatus, find_connector
from domain.connectors.credentials import api_of
from domain.connectors.gateway import Gateway
from domain.connectors.ingress import Address, Verified, addresses_of, take_once
from domain.deciding import decide_item
from domain.errors import Conflict, Forbidden, SpineError
from domain.hitl.items import HitlKind, HitlStatus, Item
from domain.identity.secrets import Secret
from domain.ids import Prefix
from domain.slack.links import UNKNOWN_CODE, SlackUser, complete_link, connector_of, linked_member
from domain.slack.payloads import Click, Command
from domain.vendors.api import expecting_replies_of
from domain.vendors.slack_messages import whisper
from models.database import Database, Transaction

_USAGE = "To link your Slack user, get a code from Spine, and give this command: link CODE"

log = structlog.get_logger()


async def take_command(database: Database, verified: Verified, command: Command) -> str:
    """The answer, which only its sender sees."""
    words = command.text.replace("`", " ").split()  # a pasted code often keeps its formatting
    if not (words and (code := Secret.read(Prefix.LINK, words[-1]))):
        return _USAGE
    addresses = await addresses_of(database, verified, command.team_id)
    async with database.transaction(code.tenant_id) as tx:
        connector_id = await connector_of(tx, code) or ""
        connector = await find_connector(tx, connector_id)
        is_theirs = connector and connector.account_id == command.team_id
        if not (is_theirs and Address(code.tenant_id, connector_id) in addresses):
            return f"Not linked: {UNKNOWN_CODE}."
        await take_once(tx, verified, connector_id)
        user = SlackUser(connector_id, command.user_id, verified.signer_hash)
        try:
            member = await complete_link(tx, user, code)
        except SpineError as refusal:
            return f"Not linked: {refusal}."
    return f"Your clicks now count as those of {member.membership.name} in {member.tenant.name}."


async def take_click(database: Database, verified: Verified, click: Click) -> str:
    """What to tell the person who clicked."""
    address = click.shown.address
    foreign = Forbidden("this button is not of a connector to this Slack workspace")
    if address not in await addresses_of(database, verified, click.team_id):
        raise foreign
    async with database.transaction(address.tenant_id) as tx:
        connector = await take_once(tx, verified, address.connector_id)
        if connector.account_id != click.team_id:
            raise foreign
        user = SlackUser(connector.id, click.user_id, verified.signer_hash)
        try:
            if connector.status != ConnectorStatus.ACTIVE:
                raise Conflict("the connector is paused, or needs to be connected again")
            async with tx.savepoint() as part:
                return _outcome(await _decide(part, user, click))
        except SpineError as refusal:
            return f"Not decided: {refusal}."


async def tell_clicker(database: Database, gateway: Gateway, click: Click, text: str) -> None:
    """Slack shows no reply to a click, so this follows it. If it fails, the decision stands."""
    tenant_id, connector_id = click.shown.address
    async with database.transaction(tenant_id) as tx:
        connector = await find_connector(tx, connector_id)
    if connector is None:
        return
    try:
        async with api_of(gateway, database, tenant_id, connector) as api:
            with expecting_replies_of(api.label):
                await whisper(api, click.channel, click.user_id, text)
    except SpineError as fault:
        log.warning("a click in Slack got no answer", cause=str(fault))


async def _decide(tx: Transaction, user: SlackUser, click: Click) -> Item:
    """An action's approval token is dropped here."""
    member, (_, item_id, revision) = await linked_member(tx, user), click.shown
    comment = f"Decided in Slack by {click.user_id}, where the full preview is not shown."
    return (await decide_item(tx, member, item_id, revision, click.decision, comment, None)).item


def _outcome(item: Item) -> str:
    if item.status == HitlStatus.DENIED:
        return "Denied."
    if item.status != HitlStatus.APPROVED:
        return "Your approval is counted. It waits for others."
    if item.kind == HitlKind.ACTION_PROPOSAL:
        return "Approved. You or its proposer can now run it from Spine."
    return "Approved."
