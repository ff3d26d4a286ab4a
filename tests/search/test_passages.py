"""Documents by their words, on a stack that has no embedding model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.search import relevance
from domain.search.blending import Entry, blend
from domain.search.ranking import Grade
from domain.search.relevance import Match
from tests.harness.workspace import Workspace
from tests.knowledge.shelving import change, hits, paste, titles

STATUS = "{ searchStatus { meaning message model waiting } }"


@pytest.fixture(scope="module")
async def owner(stack):
    workspace = await Workspace.create(stack)
    await workspace.import_csv("account", "id,name", "a,Harbour Freight", "b,Refound")
    await workspace.import_csv("ticket", "id,subject,contact name", "t,Late,Ten Dale")
    await paste(workspace, "Dale", "Dale, Dale and Dale.")
    await paste(workspace, "Refunds", "Refunds are paid to the customer within ten days.")
    await paste(workspace, "Visit", "The customer, Harbour Freight, quoted INV-209 at the harbour.")
    await paste(workspace, "Manual", "".join(f"# {n}\nCustomer INV-{n}.\n" for n in range(9)))
    return workspace


async def test_rare_words_count_most_and_no_document_floods_the_page(owner):
    found = await hits(owner, "How do we refund a customer?")

    assert sorted(hit["title"] for hit in found[1:]) == ["Manual"] * 3 + ["Visit"]
    assert (found[0]["title"], found[0]["entity"]) == ("Refunds", None)
    assert found[0]["snippet"] == found[0]["passage"]["text"]
    assert (await titles(owner, "customer paid"))[0] == "Refunds"


async def test_a_word_too_common_to_rank_crowds_out_no_better_match(acme, monkeypatch):
    monkeypatch.setattr(relevance, "MOST_RANKED", 2)
    await paste(acme, "Manual", "".join(f"# {n}\nRefunds, part {n}.\n" for n in range(5)))
    await acme.import_csv(
        "ticket", "id,subject,description", *(f"{n},Plain,Refunds" for n in "abcd")
    )
    await acme.import_csv("ticket", "id,subject,description", "r,Rare,Refunds of zeppelins")
    await paste(acme, "Policy", "Refunds take a week.")

    found = await titles(acme, "refunded zeppelins today")

    assert (found[0], found.count("Plain"), "Policy" in found) == ("Rare", 2, True)


async def test_names_lead_and_so_do_misspelt_ones_that_are_not_words(owner):
    assert await titles(owner, "harbour freight") == ["Harbour Freight", "Visit"]
    assert await titles(owner, "harbour frieght") == ["Harbour Freight", "Visit"]
    assert await titles(owner, "refund") == ["Refunds", "Refound"]
    assert await titles(owner, "Ten Dale") == ["Late", "Dale", "Refunds"]
    assert await titles(owner, "INV-209") == ["Visit"]
    assert await titles(owner, "harbour", types=["Document"]) == ["Visit"]
    assert await titles(owner, "harbour", types=["account"]) == ["Harbour Freight"]


async def test_the_index_follows_renaming_sharing_and_deletion(owner, globex):
    colleague = await owner.colleague("colleague")
    document_id = await paste(owner, "Draft", "Layoffs in spring.", shared=False)
    assert [await titles(one, "layoff") for one in (owner, colleague)] == [["Draft"], []]
    assert await titles(colleague, "draft") == []

    await change(owner, "updateDocument", document_id, input='{title: "The Plans", shared: true}')
    await owner.settled()
    assert [await titles(colleague, one) for one in ("draft", "planning")] == [[], ["The Plans"]]
    assert await titles(globex, "the plans") == []

    await change(owner, "deleteDocument", document_id)
    assert await titles(owner, "layoff") == []


async def test_the_status_says_that_the_model_is_off(owner):
    status = await owner.query(STATUS)

    assert (status["meaning"], status["model"], status["waiting"]) == ("OFF", None, None)
    assert "by words alone" in status["message"]


KEYS = st.sampled_from("abcdefgh")
MATCHES = st.lists(
    st.builds(Match, KEYS, st.none(), st.just(""), st.just(""), st.floats(0, 1), st.booleans())
)


@given(st.dictionaries(KEYS, st.sampled_from(Grade)), MATCHES, MATCHES)
def test_whatever_the_scores_names_lead_and_each_hit_comes_once(grades, by_words, by_meaning):
    entries = [Entry(grade, 1, key) for key, grade in grades.items()]
    names = [one.id for one in sorted(entries) if one.grade <= Grade.NAME_PARTS]

    order = [place.id for place in blend(entries, by_words, by_meaning)]

    assert order[: len(names)] == names
    assert sorted(order) == sorted({*grades, *(one.subject_id for one in by_words + by_meaning)})
