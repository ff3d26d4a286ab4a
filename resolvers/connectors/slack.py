"""Linking a member to their Slack user."""

import strawberry

from domain.slack import links
from domain.tenancy.roles import Ability
from resolvers.connectors.connector import ConnectorId
from resolvers.context import Info
from resolvers.fields import given
from resolvers.mutations import DonePayload, Payload, attempt
from resolvers.permissions import guarded


@strawberry.type(description="The start of linking a Slack user.")
class LinkSlackUserPayload(Payload):
    code: str | None = given("For `/spine link CODE`. It is good once, for ten minutes.")


@strawberry.type
class SlackMutations:
    @guarded("Get a code. Whoever gives it in Slack decides there as you.", Ability.SELF_SERVE)
    async def link_slack_user(self, info: Info, id: ConnectorId) -> LinkSlackUserPayload:
        code, errors = await attempt(info, links.begin_link, id)
        if code:
            info.context.secrets.add(code)
        return LinkSlackUserPayload(code=code, user_errors=errors)

    @guarded("End your link to a Slack user, and any code for one.", Ability.SELF_SERVE)
    async def unlink_slack_user(self, info: Info, id: ConnectorId) -> DonePayload:
        return DonePayload(user_errors=(await attempt(info, links.unlink, id))[1])
