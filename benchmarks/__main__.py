"""`make bench`, or `python -m benchmarks NAME...` for some. docs/benchmarks.md has the method."""

import sys

from benchmarks import (
    aws,
    dashboards,
    exposure,
    fairness,
    graph,
    limits,
    matching,
    meaning,
    peer,
    recall,
    records,
    scale,
    search,
    subscribers,
)
from benchmarks.bench import running_bench

BENCHMARKS = {
    "peer": peer.run,
    "subscribers": subscribers.run,
    "scale": scale.run,
    "records": records.run,
    "graph": graph.run,
    "aws": aws.run,
    "dashboards": dashboards.run,
    "exposure": exposure.run,
    "matching": matching.run,
    "search": search.run,
    "recall": recall.run,
    "meaning": meaning.run,
    "fairness": fairness.run,
    "limits": limits.run,
}

for name in sys.argv[1:] or BENCHMARKS:
    with running_bench(embeds=name in ("recall", "meaning")) as bench:
        BENCHMARKS[name](bench)
