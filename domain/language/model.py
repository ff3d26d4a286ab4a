"""Calls to the operator's language model, bounded in time and size. No reply is trusted."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import httpx
import structlog
from httpx_sse import EventSource, SSEError
from pydantic import BaseModel, ValidationError

from domain.errors import Unavailable
from domain.http import open_client
from domain.language.protocol import Chunk, Message, Reply

Shape = TypeVar("Shape", bound=BaseModel)

MOST_TOKENS = 2_000
MOST_BYTES = 4 * 1024 * 1024  # each token comes in an envelope of some hundreds

log = structlog.get_logger()


class ModelFailed(Unavailable):
    code = "MODEL_FAILED"

    def __init__(self, cause: str) -> None:
        super().__init__(f"the language model {cause}")


@dataclass(frozen=True)
class LanguageModel:
    url: str  # up to `/chat/completions`
    name: str
    key: str | None = field(repr=False)
    seconds: float  # for each call, from its first byte to its last
    tool_rounds: int

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    async def stream(
        self, messages: Sequence[Message], reply: Reply, **options: Any
    ) -> AsyncGenerator[str]:
        """Its text as it comes; the rest is left in `reply`. Closing it hangs up on the model."""
        body = {"model": self.name, "messages": messages, "max_tokens": MOST_TOKENS, **options}
        try:
            async with aclosing(self._chunks(body | {"stream": True})) as chunks:
                async for chunk in chunks:
                    if chunk.error:
                        raise ModelFailed("failed in the middle of its answer")
                    if text := reply.take(chunk):
                        yield text
            if reply.finish_reason is None:
                raise ModelFailed("broke off its answer")
        except ModelFailed as failure:
            log.warning("model call failed", cause=str(failure))
            raise

    async def answer(self, messages: Sequence[Message], shape: type[Shape]) -> Shape:
        """One JSON object. Not every server holds a model to the schema, so prompts say it too."""
        wanted = {"name": "answer", "schema": shape.model_json_schema()}
        options = {"response_format": {"type": "json_schema", "json_schema": wanted}}
        text = "".join([one async for one in self.stream(messages, Reply(), **options)])
        try:
            return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
        except ValidationError:
            raise ModelFailed("did not answer in the form that was asked for") from None

    async def _chunks(self, body: dict[str, Any]) -> AsyncGenerator[Chunk]:
        deadline = asyncio.get_running_loop().time() + self.seconds
        headers = {"Accept": "text/event-stream", "Accept-Encoding": "identity"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            async with open_client(self.url, headers) as http:
                request = http.build_request("POST", f"{self.url}/chat/completions", json=body)
                async with asyncio.timeout_at(deadline):
                    response = await http.send(request, stream=True)
                if not response.is_success:
                    raise ModelFailed(f"answered with status {response.status_code}")
                response.stream = _Bounded(cast(httpx.AsyncByteStream, response.stream), deadline)
                async for event in EventSource(response).aiter_sse():
                    if event.data == "[DONE]":
                        return
                    if event.data:
                        yield Chunk.model_validate_json(event.data)
        except TimeoutError:
            raise ModelFailed(f"did not finish within {self.seconds:g} s") from None
        except (SSEError, ValidationError):
            raise ModelFailed("gave an answer that Spine cannot read") from None
        except httpx.HTTPError as error:
            raise ModelFailed(f"could not be reached ({type(error).__name__})") from None


class _Bounded(httpx.AsyncByteStream):
    """Limits time and size below the event parser, which would wait for a line's end for ever."""

    def __init__(self, stream: httpx.AsyncByteStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    async def __aiter__(self) -> AsyncIterator[bytes]:
        parts, size = aiter(self._stream), 0
        while True:
            async with asyncio.timeout_at(self._deadline):  # never across a `yield`
                part = await anext(parts, None)
            if part is None:
                return
            if (size := size + len(part)) > MOST_BYTES:
                raise ModelFailed("answered at too great a length")
            yield part

    async def aclose(self) -> None:
        await self._stream.aclose()
