"""Reading a dashboard of 100,000 deals, and keeping it up to date."""

import random
import time
from datetime import date, timedelta
from statistics import median

from app.cli.client import Client
from app.cli.importing import follow_sync
from benchmarks.asking import ask
from benchmarks.bench import Bench, Run

SIZES = (10_000, 100_000)
EDITS = 100
STAGES = ("Qualified", "Proposal", "Negotiation", "Closed won", "Closed lost")
SALES = """{ dashboards(today: "2025-06-01") { sales {
  records { type count }
  deals { open { ...total } won { ...total } lost { ...total } winRate }
  pipelineByStage { ...groups } pipelineByOwner { ...groups }
  wonByOwner { ...groups } wonByProduct { ...groups }
  pipelineClosing { overdue { ...total } next30Days { ...total } thisQuarter { ...total } }
  won { last30Days { ...total } thisYear { ...total } months { startsOn value { ...total } } }
} } }
fragment total on Total { count unknownCount amounts { amount currency } }
fragment groups on TotalBreakdown { groups { label value { ...total } } other { ...total } }"""
REBUILD = "mutation { rebuildRollups { sync { id } } }"


def run(bench: Bench) -> None:
    for size in SIZES:
        with bench.tenant(f"dashboards-{size}") as client:
            bench.run_import(client, {"deals.csv": _deals(size, seed=0)}, source="crm")
            edits = [
                bench.run_import(client, {"deals.csv": _deals(EDITS, seed)}, source="crm")
                for seed in range(1, 6)
            ]
            reading = median(_read(client) for _ in range(21))
            begun = time.perf_counter()
            follow_sync(client, ask(client, REBUILD)["rebuildRollups"]["sync"]["id"])
            rebuilding = time.perf_counter() - begun
        print(f"{size:,} deals")
        print(f"  reading the sales dashboard  {reading * 1000:6.0f} ms")
        print(
            f"  evaluating {EDITS} edits         {median(map(_evaluating, edits)) * 1000:6.0f} ms"
        )
        print(f"  rebuilding                   {rebuilding:6.1f} s")


def _evaluating(edit: Run) -> float:
    return edit.between("EVALUATE", "PUBLISH")


def _read(client: Client) -> float:
    begun = time.perf_counter()
    ask(client, SALES)
    return time.perf_counter() - begun


def _deals(count: int, seed: int) -> str:
    dice = random.Random(seed)
    rows = (
        (
            number,
            f"Deal {number}",
            dice.choice(STAGES),
            f"{dice.uniform(100, 90_000):.2f}",
            dice.choice(("USD", "EUR", "GBP")),
            date(2021, 1, 1) + timedelta(dice.randrange(5 * 365)),
            f"Seller {dice.randrange(200)}",
            f"Product {dice.randrange(1_000)}",
        )
        for number in range(count)
    )
    header = "deal id,deal name,stage,amount,currency,close date,owner,product"
    return "\n".join((header, *(",".join(map(str, row)) for row in rows)))
