"""100,000 deals, each naming an account and a contact, against the fastest possible write."""

import json
import random
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from benchmarks.bench import Bench, Run, at_least, report_growth, report_repeats
from benchmarks.floor import ENTITY, floor_seconds
from domain.ids import entity_id

DEALS = 100_000
DEALS_A_CONTACT, DEALS_AN_ACCOUNT = 5, 20
LEAST_SHARE = 1 / 6
COLUMNS = ("id", "name", "stage", "amount", "close_date", "account_domain", "contact_email")

Deal = tuple[str, ...]


def run(bench: Bench) -> None:
    [tenth] = import_deals(bench, "tenth", make_deals(DEALS // 10))
    deals = make_deals(DEALS)
    floor = floor_seconds(bench, ENTITY, list(map(_as_entity, deals)))
    changed = [
        deal if number % 100 else (*deal[:2], "Proposal", "500.00", *deal[4:])
        for number, deal in enumerate(deals)
    ]
    first, *repeats = import_deals(bench, "records", deals, deals, changed)

    writing, whole = first.between("RECONCILE", "EVALUATE"), first.between("IMPORT", "EVALUATE")
    print(f"{DEALS:,} records with two references each")
    print(f"  the floor {floor:.2f} s; from upload to published {first.seconds:.1f} s")
    for label, seconds in (("stages 1 to 8", whole), ("stage 8 alone", writing)):
        share = at_least(floor / seconds, LEAST_SHARE)
        print(f"  {label} {seconds:.1f} s, as a share of the floor's rate: {share}")
    report_repeats(first, *repeats)
    report_growth(tenth, first)


def import_deals(bench: Bench, slug: str, *files: Sequence[Deal]) -> list[Run]:
    """One after another, into a tenant that has their accounts and contacts."""
    accounts, contacts = len(files[0]) // DEALS_AN_ACCOUNT, len(files[0]) // DEALS_A_CONTACT
    known = {
        "accounts.csv": _csv(
            ("id", "name", "domain"),
            ((n, f"Account {n}", f"a{n}.example") for n in range(accounts)),
        ),
        "contacts.csv": _csv(
            ("id", "email", "account_id"),
            ((n, f"c{n}@a{n % accounts}.example", n % accounts) for n in range(contacts)),
        ),
    }
    with bench.tenant(slug) as client:
        bench.run_import(client, known, source="crm")
        return [
            bench.run_import(client, {"deals.csv": _csv(COLUMNS, deals)}, source="crm")
            for deals in files
        ]


def make_deals(count: int) -> list[Deal]:
    dice = random.Random(1)
    deals = []
    for number in dice.sample(range(10 * count), count):
        contact = dice.randrange(count // DEALS_A_CONTACT)
        domain = f"a{contact % (count // DEALS_AN_ACCOUNT)}.example"
        stage = dice.choice(("Qualified", "Negotiation", "Closed won", "Closed lost"))
        amount = f"{dice.uniform(100, 90_000):.2f}"
        closes = date(2025, 1, 1) + timedelta(dice.randrange(500))
        row = (number, f"Deal {number}", stage, amount, closes, domain, f"c{contact}@{domain}")
        deals.append(tuple(map(str, row)))
    return deals


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(",".join(map(str, row)) for row in (header, *rows))


def _as_entity(deal: Deal) -> Sequence[str]:
    fields = json.dumps(dict(zip(COLUMNS[1:], deal[1:], strict=True)))
    return entity_id("floor", "crm", deal[0]), "opportunity", "crm", *deal[:2], fields
