"""Messages in Slack: plain text that mentions nobody, each posted once."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from html import escape

from domain.vendors.api import Api, Json

LONGEST_TEXT = 3_000  # of one block, once escaped
_CLOCK_SKEW = timedelta(minutes=5)


def escaped(text: str) -> str:
    """Slack reads mentions and links between angle brackets, and decodes only these three."""
    return escape(text, quote=False)


def fits(text: str) -> bool:
    return len(escaped(text)) <= LONGEST_TEXT


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": escaped(text), "emoji": False}


async def post_once(
    api: Api,
    channel: str,
    marker: str,
    text: str,
    maybe_since: datetime | None,
    more_blocks: Sequence[Json] = (),
) -> str:
    """The message's `ts`. Slack has no idempotency key, so an earlier attempt is looked for."""
    if maybe_since and (found := await _find(api, channel, marker, maybe_since)):
        return found
    unfurling = {"unfurl_links": False, "unfurl_media": False}
    message = _message(channel, marker, text, more_blocks) | unfurling | {"mrkdwn": False}
    return str((await api.post("/chat.postMessage", message))["ts"])


async def rewrite(api: Api, channel: str, ts: str, marker: str, text: str) -> None:
    await api.post("/chat.update", _message(channel, marker, text, ()) | {"ts": ts})


async def whisper(api: Api, channel: str, user: str, text: str) -> None:
    await api.post("/chat.postEphemeral", {"channel": channel, "user": user, **said(text)})


def said(text: str) -> Json:
    """With blocks, `text` is only for notifications."""
    return {"text": escaped(text), "blocks": [{"type": "section", "text": plain(text)}]}


def _message(channel: str, marker: str, text: str, more_blocks: Sequence[Json]) -> Json:
    message = said(text)
    blocks = [message["blocks"][0] | {"block_id": marker}, *more_blocks]
    return message | {"channel": channel, "blocks": blocks, "parse": "none"}


async def _find(api: Api, channel: str, marker: str, since: datetime) -> str | None:
    asked = {"channel": channel, "oldest": int((since - _CLOCK_SKEW).timestamp()), "limit": 200}
    while True:
        reply = await api.get("/conversations.history", **asked)
        for message in reply["messages"]:
            if any(block.get("block_id") == marker for block in message.get("blocks", ())):
                return str(message["ts"])
        if not (cursor := reply.get("response_metadata", {}).get("next_cursor")):
            return None
        asked["cursor"] = cursor
