"""`/metrics`: the whole installation's, from any API process."""

import hmac
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import core
from prometheus_client.exposition import choose_encoder
from prometheus_client.utils import floatToGoString
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from app.settings import Settings
from app.web.locality import is_local
from app.web.measuring import TIMED_OPERATIONS
from app.web.responses import error_response
from domain.errors import Unauthenticated
from domain.outbox.queue import JobKind
from domain.pipeline.checkpoints import Stage
from domain.telemetry.counting import read_metrics
from domain.telemetry.heartbeats import Duty
from domain.telemetry.metrics import METRICS, Counter, Counts, Gauge, Histogram
from models.database import NO_TENANT

# Every series exists from the start, or Prometheus would miss its first increase.
_LABEL_VALUES: dict[str | None, Iterable[str]] = {
    None: [""],
    "job_type": JobKind,
    "stage": Stage,
    "queue": sorted({kind.lock for kind in JobKind}),
    "duty": Duty,
    "operation": TIMED_OPERATIONS,
}


def metrics_route(settings: Settings) -> Route:
    async def scrape(request: Request) -> Response:
        if not _is_operator(request, settings):
            raise Unauthenticated("send SPINE_METRICS_TOKEN, as `Authorization: Bearer TOKEN`")
        try:
            await request.state.timings.flush()
            async with request.state.services.database.transaction(NO_TENANT) as tx:
                values = await read_metrics(tx)
        except Exception as error:  # `Gate`, which would mask it, lets this route by
            return error_response(request, error)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(_Collector(values)), headers={"Content-Type": media_type})

    return Route("/metrics", scrape)


def _is_operator(request: Request, settings: Settings) -> bool:
    if settings.metrics_token is None:
        return settings.metrics_on_loopback and is_local(request)
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    token = settings.metrics_token.get_secret_value()
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())


@dataclass(frozen=True)
class _Collector:
    values: Counts

    def collect(self) -> Iterator[core.Metric]:
        for metric in METRICS:
            yield self._histogram(metric) if isinstance(metric, Histogram) else self._plain(metric)

    def _plain(self, metric: Counter | Gauge) -> core.Metric:
        kind = core.GaugeMetricFamily if isinstance(metric, Gauge) else core.CounterMetricFamily
        family = kind(f"spine_{metric.name}", metric.description, labels=_names(metric.label))
        otherwise = metric.otherwise if isinstance(metric, Gauge) else 0
        for label in _LABEL_VALUES[metric.label]:
            family.add_metric([str(label)], self.values.get(metric.series(label), otherwise))
        return family

    def _histogram(self, metric: Histogram) -> core.Metric:
        name, names = f"spine_{metric.name}", _names(metric.label)
        family = core.HistogramMetricFamily(name, metric.description, labels=names)
        for label in _LABEL_VALUES[metric.label]:
            each = (self.values.get(metric.series(label, bound), 0) for bound in metric.bounds)
            buckets = zip(map(floatToGoString, metric.bounds), accumulate(each), strict=True)
            total = self.values.get(metric.series(label, "sum"), 0)
            family.add_metric([str(label)], list(buckets), total)
        return family


def _names(label: str | None) -> list[str]:
    return [label] if label else []
