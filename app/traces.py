"""Exports spans over OTLP, if the standard `OTEL_` variables ask for that."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from domain.errors import Invalid
from domain.telemetry.tracing import export_with


@contextmanager
def exporting_traces(service_name: str) -> Iterator[None]:
    if not _is_asked_for():
        yield
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ModuleNotFoundError:
        raise Invalid(
            "OTEL_ variables ask for traces: install Spine with its `traces` extra, "
            "or set OTEL_SDK_DISABLED=true"
        ) from None

    named = Resource.create({"service.name": service_name}).merge(OTELResourceDetector().detect())
    # Not the global provider: libraries' own spans would carry addresses and exceptions' text.
    provider = TracerProvider(resource=named)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    export_with(provider.get_tracer("spine"))
    try:
        yield
    finally:
        export_with(None)
        provider.shutdown()


def _is_asked_for() -> bool:
    has_endpoint = _variable("EXPORTER_OTLP_TRACES_ENDPOINT", "EXPORTER_OTLP_ENDPOINT")
    exporter = _variable("TRACES_EXPORTER") or ("otlp" if has_endpoint else "none")
    if exporter == "none" or _variable("SDK_DISABLED") == "true":
        return False
    protocol = _variable("EXPORTER_OTLP_TRACES_PROTOCOL", "EXPORTER_OTLP_PROTOCOL")
    if exporter != "otlp" or protocol not in ("", "http/protobuf"):
        raise Invalid(
            "traces are exported only with OTEL_TRACES_EXPORTER=otlp and "
            "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"
        )
    return True


def _variable(*names: str) -> str:
    """The first that is set."""
    values = (os.environ.get(f"OTEL_{name}", "").strip().lower() for name in names)
    return next(filter(None, values), "")
