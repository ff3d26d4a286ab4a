"""Slack wants status 200 within three seconds, even for what is refused."""

from starlette.background import BackgroundTask
from starlette.responses import JSONResponse, Response

from domain.connectors.ingress import Verified
from domain.slack.answering import take_click, take_command, tell_clicker
from domain.slack.payloads import Click, Command, read_payload
from domain.vendors.slack_messages import said
from resolvers.context import Services


async def answer_slack(services: Services, verified: Verified) -> Response:
    database = services.database
    match read_payload(verified.delivery.body):
        case Command() as command:
            answer = await take_command(database, verified, command)
            return JSONResponse({"response_type": "ephemeral", **said(answer)})
        case Click() as click:
            answer = await take_click(database, verified, click)
            telling = BackgroundTask(tell_clicker, database, services.gateway, click, answer)
            return Response(background=telling)
    return Response()
