"""A CRM's records, with made-up names that are spread as real ones are."""

import random
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

_ONSETS = "b br c ch d f g gr h j k l m n p r s sch st t tr v w z"
_RHYMES = "a al an ar e el en er es i ia in is o ol on or u um y"


class Account(NamedTuple):
    id: str
    name: str
    domain: str
    city: str
    arr: str


class Contact(NamedTuple):
    id: str
    name: str
    email: str
    job_title: str
    account_name: str


class Deal(NamedTuple):
    id: str
    name: str
    stage: str
    account_name: str
    description: str


class Crm(NamedTuple):
    accounts: list[Account]
    contacts: list[Contact]
    deals: list[Deal]

    def files(self) -> dict[str, str]:
        return {f"{name}.csv": _csv(rows) for name, rows in self._asdict().items()}


def make_crm(size: int) -> Crm:
    """A tenth accounts, six tenths contacts and the rest deals. The same size gives the same."""
    dice = random.Random(1)
    given, family, firm, city, role, word = (
        _vocabulary(dice, words) for words in (3_000, 100_000, 50_000, 500, 50, 10_000)
    )
    accounts = [
        Account(f"A-{n}", f"{name} {dice.choice(('Ltd', 'Inc', 'Group'))}", domain, city(), arr)
        for n in range(size // 10)
        for arr in [str(1_000 + n * 7_919 % 500_000)]
        for name in [f"{firm()} {firm()}"]
        for domain in [f"{name.lower().replace(' ', '-')}.example"]
    ]
    contacts = [
        Contact(f"C-{n}", name, f"{name.replace(' ', '.')}@{at.domain}", role(), at.name)
        for n in range(size * 6 // 10)
        for name, at in [(f"{given()} {family()}", dice.choice(accounts))]
    ]
    stages = ("Qualified", "Negotiation", "Closed won", "Closed lost")
    deals = [
        Deal(f"D-{n}", f"{at.name} {word()}", dice.choice(stages), at.name, description)
        for n in range(size * 3 // 10)
        for at, description in [(dice.choice(accounts), " ".join(word() for _ in range(12)))]
    ]
    return Crm(accounts, contacts, deals)


def _vocabulary(dice: random.Random, size: int) -> Callable[[], str]:
    """Draws made-up words, a few of them often and most rarely, as real ones come."""
    syllables = [onset + rhyme for onset in _ONSETS.split() for rhyme in _RHYMES.split()]
    words = ["".join(dice.choices(syllables, k=dice.randint(2, 3))).title() for _ in range(size)]
    weights = list(accumulate(1 / (rank + 10) for rank in range(size)))
    return lambda: dice.choices(words, cum_weights=weights)[0]


def _csv(rows: list[Account] | list[Contact] | list[Deal]) -> str:
    return "\n".join(map(",".join, (rows[0]._fields, *rows)))
