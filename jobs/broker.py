"""Dramatiq only polls Redis. Here a consumer also looks as soon as its own process has sent."""

from collections.abc import Iterable
from threading import Event

from dramatiq import Consumer, Message, MessageProxy
from dramatiq.brokers.redis import RedisBroker


class PromptBroker(RedisBroker):
    """With no middleware: retries and time limits are kept in the outbox, which outlasts Redis."""

    def __init__(self, url: str) -> None:
        super().__init__(url=url, namespace="spine", middleware=[])  # type: ignore[no-untyped-call]
        self._has_news = Event()

    def enqueue(self, message: Message[None], *, delay: int | None = None) -> Message[None]:
        sent = super().enqueue(message, delay=delay)
        self._has_news.set()
        return sent

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> Consumer:
        never_sleeping = super().consume(queue_name, prefetch, timeout=0)
        return _PromptConsumer(never_sleeping, self._has_news, timeout / 1000)


class _PromptConsumer(Consumer):
    def __init__(self, polling: Consumer, has_news: Event, idle_seconds: float) -> None:
        self._polling = polling
        self._has_news = has_news
        self._idle_seconds = idle_seconds

    def __next__(self) -> MessageProxy | None:
        self._has_news.clear()
        if (message := next(self._polling)) is None:
            self._has_news.wait(self._idle_seconds)
        return message

    def ack(self, message: MessageProxy) -> None:
        self._polling.ack(message)
        self._has_news.set()  # it has room for another

    def nack(self, message: MessageProxy) -> None:
        self._polling.nack(message)

    def requeue(self, messages: Iterable[MessageProxy]) -> None:
        self._polling.requeue(messages)

    def close(self) -> None:
        self._polling.close()
