"""The same reads in a tenant of 100,000 entities, and then in one of a million."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial

from app.cli.client import Client, Json
from benchmarks.asking import ask
from benchmarks.bench import Bench, p95, verdict
from benchmarks.crm import Crm, make_crm
from benchmarks.search import SEARCH, kinds_of_search
from models.bulk import batches

SMALL, LARGE, MOST_GROWTH = 100_000, 1_000_000, 2
REQUESTS, WARM_UP = 60, 10  # of each kind

_FIRST = "(first: 20) { totalCount nodes { id } }"
ENTITY_360 = f"""query($id: ID!) {{ entity360(id: $id) {{
  entity {{ id type name fields references {{ entity {{ name }} }} }}
  truth {{ field value source {{ sourceSystem }} rivals {{ value }} }}
  completeness {{ score missing }} freshness {{ syncedAt }} merges {{ mergedAt }}
  mergeCandidate {{ id }} suggestedChanges {{ field }} blastRadius {{ resourceCount }}
  relatedCounts {{ type count }} related(first: 20) {{ nodes {{ id type name fields }} }}
  timeline(first: 20) {{ nodes {{ at kind summary }} }}
  reachedBy(first: 20) {{ totalCount }}
  signals{_FIRST} findings{_FIRST} authorityPaths{_FIRST} goals{_FIRST} memories{_FIRST}
  context{_FIRST} documents{_FIRST}
}} }}"""
LIST = """query($filter: EntityFilter!, $orderBy: EntityOrder, $orderByField: FieldOrder) {
  entities(filter: $filter, orderBy: $orderBy, orderByField: $orderByField, first: 50) {
    nodes { id name fields } pageInfo { hasNextPage }
  }
}"""

Read = tuple[str, str, Callable[[], Json]]  # a title, an operation, and a draw of its variables


def run(bench: Bench) -> None:
    small, large = (measure(bench, load(bench, size), size) for size in (SMALL, LARGE))
    print(f"{'p95 in ms, by entities':46} {SMALL:9,} {LARGE:9,}  times; target, {MOST_GROWTH}")
    for title, before in small.items():
        growth = large[title] / before
        judged = f"{growth:5.1f} {verdict(growth <= MOST_GROWTH)}"
        print(f"  {title:44} {before:9.0f} {large[title]:9.0f}  {judged}")


def load(bench: Bench, size: int) -> Crm:
    crm = make_crm(size)
    with bench.tenant(f"of-{size}") as client:
        for name, text in crm.files().items():
            header, *rows = text.splitlines()
            for some in batches(rows, SMALL):
                bench.run_import(client, {name: "\n".join((header, *some))}, source="crm")
    bench.run_sql("VACUUM ANALYZE")
    return crm


def measure(bench: Bench, crm: Crm, size: int) -> dict[str, float]:
    with bench.tenant(f"of-{size}") as client:
        return {title: _p95_of(client, query, draw) for title, query, draw in _reads(client, crm)}


def _reads(client: Client, crm: Crm) -> Iterator[Read]:
    dice = random.Random(1)
    sampled = [one.id for one in dice.sample(crm.accounts, 50)]
    found = ask(client, LIST, {"filter": {"types": ["account"], "sourceIds": sampled}})
    ids = [one["id"] for one in found["entities"]["nodes"]]
    yield "Entity360 of an account", ENTITY_360, lambda: {"id": dice.choice(ids)}

    def of(type_: str, **tests: object) -> Json:
        return {"filter": {"types": [type_], **tests}}

    def where(type_: str, field: str, **test: object) -> Json:
        return of(type_, where=[{"field": field, **test}])

    contact, deal = partial(dice.choice, crm.contacts), partial(dice.choice, crm.deals)
    by_arr = {"orderByField": {"field": "arr", "descending": True}}
    lists: dict[str, Callable[[], Json]] = {
        "by the start of a name": lambda: of("contact", nameStartsWith=contact().name[:3]),
        "an account's contacts": lambda: of("contact", relatedTo=dice.choice(ids)),
        "accounts by ARR": lambda: (
            where("account", "arr", atMost=dice.randint(9, 499) * 1_000) | by_arr
        ),
        "deals at a stage": lambda: where("opportunity", "stage", equals=deal().stage),
        "the last changed": lambda: of("contact") | {"orderBy": "UPDATED_AT_DESC"},
        "by an email address": lambda: where("contact", "email", equals=contact().email),
        "a rare value of an unindexed field": lambda: where(
            "opportunity", "description", equals=deal().description
        ),
    }
    yield from ((f"list: {title}", LIST, draw) for title, draw in lists.items())
    for title, search in kinds_of_search(crm).items():
        yield f"search: {title}", SEARCH, partial(_text_of, search)


def _text_of(search: Callable[[], tuple[str, str | None]]) -> Json:
    return {"text": search()[0]}


def _p95_of(client: Client, query: str, draw: Callable[[], Json]) -> float:
    times = []
    for _ in range(WARM_UP + REQUESTS):
        variables, begun = draw(), time.perf_counter()
        ask(client, query, variables)
        times.append(1000 * (time.perf_counter() - begun))
    return p95(times[WARM_UP:])
