"""Matching names, reading lists and covering patterns, without the stack."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.authority.overlap import overlap
from domain.authority.reach import Grant, Reach
from domain.errors import UnreadableFile
from domain.exposure.claims import Claim
from domain.exposure.holders import Holders
from domain.exposure.matching import Link, match
from domain.exposure.names import AccountRecord, Names, Resource
from domain.pipeline.claim_files import read_list
from domain.registry.schema import BUILT_IN
from domain.sources.upload import Upload
from domain.store.entity import Entity

STORE = Resource("r", "aws/1", "Resource/arn:aws:s3:::b", "arn:aws:s3:::b", None)


def account(key, name, domain=None, survivor=None):
    return AccountRecord(key, survivor or key, "crm", key.upper() + "1", name, domain)


def outcome(text, accounts, standing=(), outvoted=()):
    claim = Claim("c", "FILE", "u", datetime.now(UTC), resource=STORE.name, account=text)
    [found] = match(claim, Names(accounts, [STORE], outvoted), standing)
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a", "a"),
        ("a1", "a"),
        ("  ALDER   freight", "a"),
        ("alder_freight", "a"),
        ("https://www.alder.example/about", "a"),
        ("All customers", "*"),
        ("All", "z"),
        ("Alder", "UNKNOWN_ACCOUNT"),
        ("-", "UNKNOWN_ACCOUNT"),
        ("pat@alder.example", "UNKNOWN_ACCOUNT"),
        ("B1", "AMBIGUOUS_ACCOUNT"),  # one's source id, and another's name
    ],
)
def test_what_names_an_account(text, expected):
    alder = account("a", "Alder Freight", "alder.example")
    found = outcome(text, [alder, account("b", "Birch"), account("c", "B1"), account("z", "All")])

    assert (found.account_id if isinstance(found, Link) else found.cause) == expected


def test_a_link_outlasts_a_rename_a_namesake_and_a_merge_but_not_its_account():
    link = outcome("Alder", [account("a", "Alder")])

    for later in ([account("a", "Ash")], [account("a", "Alder"), account("b", "Alder")]):
        assert outcome("Alder", later, [link]) == link
    assert outcome("Alder", [account("b", "Birch")], [link]).cause == "UNKNOWN_ACCOUNT"
    merged = [account("a", "Alder Ltd"), account("b", "Alder Ltd", survivor="a")]
    assert outcome("Alder", merged, outvoted=[account("a", "Alder")]).account_id == "a"


def rows(text):
    listed = read_list(
        Upload("links.json" if text[0] == "[" else "links.csv", text.encode()), BUILT_IN, None, None
    )
    return [(row.resource, row.account, row.fault) for row in listed.rows]


@pytest.mark.parametrize(
    "text",
    [
        "Resource,Customer\ndb,Alder",
        "\ufeffData map\r\n\r\nCUSTOMER NAME;Notes;bucket\r\n Alder ;old;db\r\n;;\r\n",
        "Account ID\tARN\tClient\n111122223333\tdb\tAlder",
        "Customer ID,Customer,Resource\n,Alder,db",
        '[{"resource": "db", "account": "Alder"}]',
    ],
)
def test_a_list_as_people_save_it(text):
    assert rows(text) == [("db", "Alder", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Thing,Customer\ndb,Alder", "no column is called Resource"),
        ("Resource,Customer,customer\ndb,Alder,Birch", "two columns"),
        ("Resource,Customer\ndb,1.23457E+11", "has rounded the customer"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(UnreadableFile, match=cause):
        rows(text)


def entity(key, system="s", **fields):
    blank = Entity._make([None] * len(Entity._fields))
    return blank._replace(id=key, source_system=system, source_id=key, name=key, fields=fields)


PATTERNS = st.text("ab/*", min_size=1, max_size=4)


@settings(max_examples=150)
@given(st.lists(PATTERNS, max_size=8), PATTERNS)
def test_the_index_finds_what_comparing_every_pair_would(held, granted):
    stores = [entity(str(at), patterns=[one]) for at, one in enumerate(held)]
    nobody = entity("nobody")
    grant = Grant((), nobody, nobody, nobody, frozenset({"read"}), False)
    holders = Holders([*stores, entity("foreign", "other", patterns=["*"])])

    found = holders.reached_by(Reach(nobody, entity("granted", patterns=[granted]), [grant]))

    assert found == {str(at) for at, one in enumerate(held) if overlap(one, granted)}
