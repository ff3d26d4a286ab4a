"""Embedding beside an import of 100,000 records, and searching 100,000 excerpts."""

import asyncio
import csv
import random
import re
import statistics
import time
from collections.abc import Sequence

from sqlalchemy import text

from app.cli.client import Client
from benchmarks.asking import ask
from benchmarks.bench import Bench, p95
from benchmarks.recall import LIBRARY, wait_until_embedded
from models.database import create_engine

TICKETS = CONTACTS = 50_000
PASSAGES = 500
WATCHED_SECONDS = 30
SEARCH = """query($text: String!, $byMeaning: Boolean!) {
  search(text: $text, byMeaning: $byMeaning) {
    nodes { title snippet entity { id } passage { id } }
  }
}"""
# A search takes as long whatever the vectors are, so those that are still missing are copied.
_FILL = """WITH done AS (
    SELECT row_number() OVER () - 1 AS n, model, vector, signature
    FROM search_excerpts WHERE model <> ''
)
UPDATE search_excerpts SET (model, vector, signature) = (done.model, done.vector, done.signature)
FROM done
WHERE search_excerpts.model = '' AND done.n = abs(hashtext(id)) % (SELECT count(*) FROM done)"""


def run(bench: Bench) -> None:
    dice = random.Random(1)
    prose = " ".join(one.read_text(encoding="utf-8") for one in sorted(LIBRARY.glob("*/*.md")))
    words = re.findall(r"[A-Za-z]+", prose)

    def some(count: int) -> str:
        return " ".join(dice.choices(words, k=count))

    manual = bench.folder / "manual.txt"
    manual.write_text("\n\n".join(some(110) for _ in range(PASSAGES)))
    tickets = "".join(f"T-{n},{some(5)},{some(25)}\n" for n in range(TICKETS))
    contacts = "".join(f"C-{n},Person {n},p{n}@firm{n}.example\n" for n in range(CONTACTS))
    files = {
        "tickets.csv": f"id,subject,description\n{tickets}",
        "contacts.csv": f"id,name,email\n{contacts}",
    }
    with (LIBRARY / "questions.csv").open(encoding="utf-8") as file:
        questions = [one["text"] for one in csv.DictReader(file) if one["answer"]]

    with bench.tenant("small") as small, bench.tenant("large") as large:
        wait_until_embedded(small)
        begun = time.perf_counter()
        small.upload([manual], {}, route="documents")
        rate = wait_until_embedded(small) / (time.perf_counter() - begun)
        print(f"Passages of 110 words, from upload to embedded: {rate:.0f} a second")

        seconds = bench.run_import(large, files, source="crm").seconds
        before = _embedded(large)
        print(f"{TICKETS + CONTACTS:,} records published in {seconds:.0f} s; {before:,} embedded")
        time.sleep(WATCHED_SECONDS)
        rate = (_embedded(large) - before) / WATCHED_SECONDS
        print(f"Subjects and descriptions embedded: {rate:.0f} a second")

        asyncio.run(_fill(bench))
        print(f"{wait_until_embedded(large):,} excerpts{'':24} p50 ms  p95 ms")
        _measure(large, "questions, by words", questions, by_meaning=False)
        _measure(large, "questions, blended", questions)
        _measure(large, "email addresses", [f"p{n}@firm{n}.example" for n in range(70)])
        _measure(small, "questions, in the small tenant", questions)


def _embedded(client: Client) -> int:
    [result] = client.results("{ searchStatus { embedded } }", {})
    return int(result["data"]["searchStatus"]["embedded"])


async def _fill(bench: Bench) -> None:
    engine = create_engine(bench.deployment.owner_url)
    async with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as admin:
        await admin.execute(text(_FILL))
        await admin.execute(text("VACUUM ANALYZE search_excerpts"))
    await engine.dispose()


def _measure(client: Client, label: str, texts: Sequence[str], by_meaning: bool = True) -> None:
    times = []
    for one in texts:
        begun = time.perf_counter()
        ask(client, SEARCH, {"text": one, "byMeaning": by_meaning})
        times.append(1000 * (time.perf_counter() - begun))
    print(f"  {label:38} {statistics.median(times):5.0f} {p95(times):7.0f}")
