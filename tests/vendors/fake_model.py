"""A server of chat completions, which streams whatever a test has scripted."""

import asyncio
import json
from collections import deque

from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

KEY = "the-model's-key"


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"


def says(text, finish_reason="stop"):
    """In pieces that split words and citations, as tokens do."""
    pieces = (chunk(content=text[at : at + 3]) for at in range(0, len(text), 3))
    return [": working\n\n", chunk(role="assistant"), *pieces, *_ending(finish_reason)]


def calls(*wanted):
    """Each is a tool's name and its arguments, which come in two parts."""
    events = []
    for index, (name, arguments) in enumerate(wanted):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        start = {
            "index": index,
            "id": f"c{index}",
            "function": {"name": name, "arguments": text[:4]},
        }
        rest = {"index": index, "function": {"arguments": text[4:]}}
        events += [chunk(tool_calls=[start]), chunk(tool_calls=[rest])]
    return [*events, *_ending("tool_calls")]


def _ending(reason):
    return [chunk(reason), 'data: {"choices": [], "usage": {}}\n\n', "data: [DONE]\n\n"]


STALL = object()  # among a reply's events: nothing more comes


class FakeModel:
    name = "model"

    def __init__(self, url):
        self.url = url
        self.reset()

    def reset(self):
        self.requests = []
        # Each is a list of events, a response, or a function of the request that gives either.
        self.script = deque()
        self.otherwise = Response(status_code=500)
        self.hung_up = asyncio.Event()

    @property
    def settings(self):
        return {"model_url": f"{self.url}/v1", "model_name": "parrot", "model_key": KEY}

    def routes(self):
        return [Route("/v1/chat/completions", self.complete, methods=["POST"])]

    async def complete(self, request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return JSONResponse({"error": {"message": "no such key"}}, 401)
        self.requests.append(body := await request.json())
        reply = self.script.popleft() if self.script else self.otherwise
        if not isinstance(reply, list | Response):
            reply = reply(body)
        if isinstance(reply, Response):
            return reply
        return StreamingResponse(self._stream(reply), media_type="text/event-stream")

    async def _stream(self, events):
        for event in events:
            if event is STALL:
                try:
                    await asyncio.sleep(30)
                finally:
                    self.hung_up.set()
                return
            yield event
