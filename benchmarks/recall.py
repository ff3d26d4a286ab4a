"""How often search answers the questions in `library/`, by words alone and blended."""

import csv
import time
from collections.abc import Callable
from pathlib import Path

from app.cli.client import Client, Json
from benchmarks.bench import Bench

LIBRARY = Path(__file__).with_name("library")
TOP = 5
SEARCH = """query($text: String!, $byMeaning: Boolean!, $first: Int!) {
  search(text: $text, byMeaning: $byMeaning, first: $first) {
    nodes { passage { text } entity { fields } }
  }
}"""
_STATUS = """{
  searchStatus { meaning message embedded waiting } documents(status: PENDING) { totalCount }
}"""


def run(bench: Bench) -> None:
    records = {path.name: path.read_text(encoding="utf-8") for path in LIBRARY.glob("*.csv")}
    questions = list(csv.DictReader(records.pop("questions.csv").splitlines()))
    with bench.tenant("library") as client:
        bench.run_import(client, records, source="crm")
        client.upload(sorted(LIBRARY.glob("documents/*")), {}, route="documents")
        print(f"{wait_until_embedded(client):,} passages and pieces of records")
        found = {
            one["text"]: [_search(client, one["text"], by_meaning) for by_meaning in (False, True)]
            for one in questions
        }

    def report(label: str, asked: list[Json], counts: Callable[[Json, list[Json]], bool]) -> None:
        totals = (sum(counts(one, found[one["text"]][way]) for one in asked) for way in (0, 1))
        shares = "".join(f"{total:6} {total / len(asked):5.0%}" for total in totals)
        print(f"  {label:14}{len(asked):4}{shares}")

    answerable = [one for one in questions if one["answer"]]
    print(f"{f'Recall at {TOP}':16}{'of':>4}{'words':>12}{'blended':>12}")
    report("all", answerable, is_answered)
    for column in ("half", "kind"):
        for value in dict.fromkeys(one[column] for one in answerable):
            report(value, [one for one in answerable if one[column] == value], is_answered)
    print("With any hit")
    unanswerable = [one for one in questions if not one["answer"]]
    report("unanswerable", unanswerable, lambda _, hits: bool(hits))


def is_answered(question: Json, hits: list[Json]) -> bool:
    texts = (
        str(text) for hit in hits for text in (hit["passage"] or hit["entity"]["fields"]).values()
    )
    return any(question["answer"] in text for text in texts)


def wait_until_embedded(client: Client) -> int:
    """Gives how many excerpts there are."""
    while True:
        [result] = client.results(_STATUS, {})
        status, unread = result["data"]["searchStatus"], result["data"]["documents"]["totalCount"]
        if status["meaning"] not in ("READY", "LOADING"):
            raise SystemExit(status["message"])
        if status["waiting"] == unread == 0:
            return int(status["embedded"])
        time.sleep(1)


def _search(client: Client, text: str, by_meaning: bool) -> list[Json]:
    [result] = client.results(SEARCH, {"text": text, "byMeaning": by_meaning, "first": TOP})
    return list(result["data"]["search"]["nodes"])
