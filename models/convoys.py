"""A round trip costs more than a small read, so requests that need one at the same moment share it.

Nobody waits for company: a convoy leaves on the event loop's next turn. It leaves after all of its
callers have asked, so each answer is as fresh as if it had been fetched alone.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Q = TypeVar("Q")
A = TypeVar("A")

LONGEST = 8


@dataclass
class _Convoy(Generic[Q, A]):
    questions: list[Q]
    answers: Sequence[A] | None = None
    is_back: asyncio.Event = field(default_factory=asyncio.Event)


class Convoys(Generic[Q, A]):
    def __init__(self) -> None:
        self._forming: dict[Hashable, _Convoy[Q, A]] = {}

    async def ask(
        self, route: Hashable, question: Q, answer: Callable[[list[Q]], Awaitable[Sequence[A]]]
    ) -> A:
        """If a convoy fails or its first caller is cancelled, each asks again alone."""
        convoy = self._forming.get(route)
        if convoy and (place := len(convoy.questions)) < LONGEST:
            convoy.questions.append(question)
            await convoy.is_back.wait()
        else:
            convoy, place = _Convoy([question]), 0
            try:
                await self._gather(route, convoy)
                convoy.answers = await answer(convoy.questions)
            except Exception:
                if len(convoy.questions) == 1:
                    raise
            finally:
                convoy.is_back.set()
        return convoy.answers[place] if convoy.answers else (await answer([question]))[0]

    async def _gather(self, route: Hashable, convoy: _Convoy[Q, A]) -> None:
        self._forming[route] = convoy
        try:
            await asyncio.sleep(0)
        finally:
            if self._forming.get(route) is convoy:
                del self._forming[route]
