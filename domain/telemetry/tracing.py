"""The trace that work belongs to, as a W3C `traceparent`.

It travels with each job, and names its log lines, whether or not spans are exported. OpenTelemetry
is optional, and is imported only once they are.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from secrets import token_hex
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.trace import Span, Tracer

Attributes = Mapping[str, str | int]

_WELL_FORMED = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")

_traceparent: ContextVar[str | None] = ContextVar("traceparent", default=None)
_tracer: "Tracer | None" = None


class PastSpan(NamedTuple):
    name: str
    started_at: datetime
    ended_at: datetime
    attributes: Attributes
    error_code: str | None = None
    children: Sequence["PastSpan"] = ()


def export_with(tracer: "Tracer | None") -> None:
    global _tracer
    _tracer = tracer


def is_exporting() -> bool:
    return _tracer is not None


def current_traceparent() -> str | None:
    return _traceparent.get()


def current_trace_id() -> str | None:
    traceparent = _traceparent.get()
    return traceparent and traceparent.split("-")[1]


def new_traceparent(trace_id: str | None = None) -> str:
    """With a parent that nobody has recorded."""
    return f"00-{trace_id or token_hex(16)}-{token_hex(8)}-01"


@contextmanager
def continuing(traceparent: str | None) -> Iterator[None]:
    """Jobs queued within it, and spans, belong to that trace. A malformed one is ignored."""
    is_usable = traceparent and _WELL_FORMED.fullmatch(traceparent)
    token = _traceparent.set(traceparent if is_usable else None)
    try:
        yield
    finally:
        _traceparent.reset(token)


@contextmanager
def span(
    name: str, kind: Literal["SERVER", "CONSUMER"], attributes: Attributes
) -> Iterator["Span | None"]:
    """None unless spans are exported. It records no exception, whose text may quote a record."""
    if _tracer is None:
        yield None
        return
    from opentelemetry.trace import SpanKind

    started = _tracer.start_span(name, _parent(), SpanKind[kind], attributes)
    try:
        yield started
    except Exception as fault:
        mark_failed(started, type(fault).__name__)
        raise
    finally:
        started.end()


def traceparent_of(started: "Span") -> str:
    ids = started.get_span_context()
    return f"00-{ids.trace_id:032x}-{ids.span_id:016x}-{ids.trace_flags:02x}"


def mark_failed(started: "Span", error_code: str) -> None:
    from opentelemetry.trace import StatusCode

    started.set_status(StatusCode.ERROR)
    started.set_attribute("error.type", error_code)


def record(past: PastSpan) -> None:
    """For what no one process saw from start to end."""
    if _tracer is None:
        return
    since = _nanoseconds(past.started_at)
    started = _tracer.start_span(past.name, _parent(), attributes=past.attributes, start_time=since)
    if past.error_code:
        mark_failed(started, past.error_code)
    with continuing(traceparent_of(started)):
        for child in past.children:
            record(child)
    started.end(_nanoseconds(past.ended_at))


def _parent() -> "Context":
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator().extract({"traceparent": _traceparent.get() or ""})


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000
