"""Searches of 100,000 entities, beside another tenant that has the same ones."""

import asyncio
import random
import statistics
import time
from collections.abc import Callable, Iterable

from sqlalchemy import delete, select

from app.cli.client import Client, client_for
from app.cli.operator import admit, on_database
from benchmarks.bench import Bench, p95
from benchmarks.crm import Contact, Crm, make_crm
from domain.search.indexing import update_index
from models.base import valid
from models.database import BULK_SETTINGS, Database, create_engine
from models.roles import Role
from models.search import search_entries, search_words
from models.spine import entities
from models.tenancy import tenants

ENTITIES = 100_000
SEARCHES = 100  # of each kind
COMMON_WORD = "a word in 70% of entities"
SEARCH = """query($text: String!) {
  search(text: $text) { nodes { title snippet entity { id type } } pageInfo { hasNextPage } }
}"""


def kinds_of_search(crm: Crm) -> dict[str, Callable[[], tuple[str, str | None]]]:
    """Each draws a text, and the title that it should find."""
    dice = random.Random(1)
    accounts, contacts, deals = crm

    def contact() -> Contact:
        return dice.choice(contacts)

    return {
        "a whole name": lambda: ((one := contact()).name, one.name),
        "a misspelt name": lambda: (_misspelt(dice, (one := contact()).name), one.name),
        "an email address": lambda: ((one := contact()).email, one.name),
        "a source id": lambda: ((one := contact()).id, one.name),
        "a domain": lambda: ((one := dice.choice(accounts)).domain, one.name),
        "a name's first 3 letters": lambda: (contact().name[:3], None),
        "the inside of a name": lambda: (contact().name.split()[1][1:6], None),
        "two words of a description": lambda: (
            " ".join(dice.sample(dice.choice(deals).description.split(), 2)),
            None,
        ),
        COMMON_WORD: lambda: ("example", None),
    }


def run(bench: Bench) -> None:
    crm = make_crm(ENTITIES)
    for slug in ("neighbour", "searched"):
        with bench.tenant(slug) as client:
            imported = bench.run_import(client, crm.files(), source="crm")
    kinds = kinds_of_search(crm)
    print(f"{ENTITIES:,} entities{'':22} p50 ms  p95 ms  on the first page")
    with bench.tenant("searched") as client:
        for label, kind in kinds.items():
            _measure(client, label, (kind() for _ in range(SEARCHES)))
    token = on_database(admit(bench.deployment, "searched", "limited", 1, hidden=["account"]))
    with client_for(bench.url, token) as client:
        for label in ("a misspelt name", COMMON_WORD):
            _measure(client, f"{label}, no accounts", (kinds[label]() for _ in range(SEARCHES)))
    seconds = asyncio.run(_index_again(bench, "searched"))
    print(f"  from upload to published {imported.seconds:.1f} s; indexing alone {seconds:.1f} s")


def _measure(client: Client, label: str, searches: Iterable[tuple[str, str | None]]) -> None:
    times, found = [], []
    for text, title in searches:
        begun = time.perf_counter()
        [result] = client.results(SEARCH, {"text": text})
        times.append(1000 * (time.perf_counter() - begun))
        titles = [hit["title"] for hit in result["data"]["search"]["nodes"]]
        found.append(title in titles if title else bool(titles))
    median, share_found = statistics.median(times), statistics.mean(found)
    print(f"  {label:38} {median:5.0f} {p95(times):7.0f} {share_found:9.0%}")


async def _index_again(bench: Bench, slug: str) -> float:
    """Seconds to index the tenant from nothing and commit, as the evaluation job does."""
    owner = Database(create_engine(bench.deployment.owner_url))
    url = bench.deployment.url_for(Role.PIPELINE)
    pipeline = Database(create_engine(url, settings=BULK_SETTINGS))
    async with owner.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as admin:
        tenant_id = await admin.scalar(select(tenants.c.id).where(tenants.c.slug == slug))
        for table in (search_entries, search_words):
            await admin.execute(delete(table).where(table.c.tenant_id == tenant_id))
            await admin.exec_driver_sql(f"VACUUM {table.name}")
    async with pipeline.transaction(tenant_id) as tx:
        entity_ids = await tx.scalars(select(entities.c.id).where(valid(entities)))
        begun = time.perf_counter()
        await update_index(tx, entity_ids)
    seconds = time.perf_counter() - begun
    for database in (owner, pipeline):
        await database.engine.dispose()
    return seconds


def _misspelt(dice: random.Random, name: str) -> str:
    """With a letter of its last word changed, added, or swapped with the next."""
    at, letter = dice.randrange(name.index(" ") + 1, len(name) - 1), dice.choice("aeiklnorst")
    pair = name[at : at + 2]
    return name[:at] + dice.choice((letter + pair[1], letter + pair, pair[::-1])) + name[at + 2 :]
