"""Logs go to standard error: readable in a terminal, and JSON anywhere else."""

import logging
import os
import socket
import sys
import traceback
from collections.abc import Iterator
from functools import partial

import structlog
from structlog.typing import EventDict, ExcInfo, Processor

from domain.telemetry.tracing import current_trace_id


def configure_logging(log_format: str, level: str) -> None:
    as_text = log_format == "text" or (log_format == "auto" and sys.stderr.isatty())
    quoting = level == "debug"
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        _add_trace_id,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.ExceptionRenderer(partial(_traceback, quoting)),
        partial(_name_error, quoting),
    ]
    rendering: list[Processor] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        if as_text
        else [_add_worker_id, structlog.processors.JSONRenderer()]
    )
    formatter = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(
            foreign_pre_chain=shared, processors=[formatter.remove_processors_meta, *rendering]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("app", "domain", "jobs", "resolvers"):
        logging.getLogger(package).setLevel(level.upper())
    structlog.configure(
        processors=[*shared, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )


def _add_worker_id(logger: object, method: str, event: EventDict) -> EventDict:
    return {**event, "worker_id": f"{socket.gethostname()}:{os.getpid()}"}


def _add_trace_id(logger: object, method: str, event: EventDict) -> EventDict:
    trace_id = current_trace_id()
    return {**event, "trace_id": trace_id} if trace_id else event


def _name_error(quoting: bool, logger: object, method: str, event: EventDict) -> EventDict:
    error = event.get("error")
    return {**event, "error": _name(quoting, error)} if isinstance(error, Exception) else event


def _traceback(quoting: bool, exc_info: ExcInfo) -> str:
    """The first cause first, as Python prints them."""
    return "\n\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(one.__traceback__))
        + _name(quoting, one)
        for one in reversed(list(_with_causes(exc_info[1], set())))
    )


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _with_causes(member, seen)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _name(quoting: bool, error: BaseException) -> str:
    """Without its text, which may quote a record, a row or an address with a token in it."""
    name = type(error).__name__
    if quoting:
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return f"{name}: {os.strerror(error.errno)}"
    state = getattr(getattr(error, "orig", error), "sqlstate", None)
    return f"{name}: SQLSTATE {state}" if state else name
