"""The chat completions protocol, as OpenRouter, Ollama and llama.cpp stream it."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

Message = dict[str, Any]


@dataclass
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model got it right


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallPart(BaseModel):
    index: int = 0
    id: str | None = None
    function: _Function = _Function()


class _Delta(BaseModel):
    content: str | None = None
    tool_calls: list[_CallPart] | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class Chunk(BaseModel):
    choices: list[_Choice] | None = None
    error: Any = None  # a failure after the status was sent


class Reply:
    """What has arrived so far."""

    def __init__(self) -> None:
        self.calls: list[ToolCall] = []
        self.finish_reason: str | None = None
        self._open: dict[int, ToolCall] = {}

    def take(self, chunk: Chunk) -> str:
        """The text that it adds."""
        if not chunk.choices:
            return ""
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        for part in choice.delta.tool_calls or ():
            self._take_part(part)
        return choice.delta.content or ""

    def _take_part(self, part: _CallPart) -> None:
        # Ollama may give every call the index 0, and no id, so it is a name that starts one.
        call, name = self._open.get(part.index), part.function.name
        if name and (call is None or part.id != call.id):
            call = ToolCall(part.id or f"call_{len(self.calls)}", name, "")
            self._open[part.index] = call
            self.calls.append(call)
        if call:
            call.arguments += part.function.arguments or ""


def said_by(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def calling(text: str, calls: list[ToolCall]) -> Message:
    """The model's own turn, to send back with the results."""
    made = [
        {
            "id": one.id,
            "type": "function",
            "function": {"name": one.name, "arguments": one.arguments},
        }
        for one in calls
    ]
    return said_by("assistant", text) | {"tool_calls": made}


def result_of(call: ToolCall, content: str) -> Message:
    return said_by("tool", content) | {"tool_call_id": call.id}
