from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.memories.citations import find_quote
from domain.memories.prose.statements import read_statements, undisputed
from domain.memories.sources import Part, Source
from domain.registry.catalogue import TYPES
from domain.store.entity import Entity

MARCH = {"renewal_date": "2027-03-01"}


def usd(amount, field="arr"):
    return {field: {"amount": str(amount), "currency": "USD"}}


def record(type_="account", **fields):
    blank = Entity._make([None] * len(Entity._fields))
    return blank._replace(type=type_, name="Alder Freight", fields=fields)


def statements(text, entity):
    return undisputed(read_statements(TYPES[entity.type], entity, text, "USD"))


def read(text, type_="account", **fields):
    found = statements(text, record(type_, **fields))
    return {one.claim.field: one.claim.value for one in found}


STATED = {
    "The renewal date moved to 1 March 2027": MARCH,
    "Good call. Renewal has been pushed back to March 1, 2027!": MARCH,
    "We moved the renewal from 15 January 2027 to 2027-03-01.": MARCH,
    "Dana confirmed that their renewal date is Monday, 1 March 2027.": MARCH,
    "Alder's renewal date is now 1st Mar 2027 because of the audit.": MARCH,
    "The renewal date moved to 1 May 2027.": {"renewal_date": "2027-05-01"},
    "Renewal date: 25/03/2027": {"renewal_date": "2027-03-25"},
    "ARR is now $120k": usd(120000),
    "Call with Dana\n- **ARR**: 120,000 USD\n- No blockers": usd(120000),
    "Annual recurring revenue rose to $1.2M, up from $900k.": usd(1200000),
    "ARR is now $120k (was $100k)": usd(120000),
    "ARR for Alder Freight is €95,500.50": {"arr": {"amount": "95500.5", "currency": "EUR"}},
    "Health dropped to 45 and headcount is 1,200.": {"health_score": 45, "employees": 1200},
    "The account owner is now Dana Whitfield.": {"owner": "Dana Whitfield"},
    "Their new billing email is ap@alder.example.": {"email": "ap@alder.example"},
    "## Forecast\nARR: $300k\n\n## Today\nARR: $120k": usd(120000),
}
PASSED_OVER = [
    "ARR is not $120k.",
    "It isn't true that ARR is $120k.",
    "ARR is $120k, but I don\u2019t believe it.",
    "ARR is $120k?",
    "Is the renewal date 1 March 2027",
    "If they add seats, ARR is $120k.",
    "ARR is $120k if they add seats.",
    "If the board of the company that owns them signs the order this week,\nARR is $120k.",
    "ARR will be $120k.",
    "ARR was $120k.",
    "ARR is about $120k.",
    "ARR is $120k+",
    "ARR is $120k - $150k.",
    "ARR is $120k or $150k.",
    "ARR is $10k a month.",
    "ARR is $120k, excluding services.",
    "ARR rose by $20k.",
    "ARR is 120.",
    "ARR is €120.000",
    "ARR is $120k. ARR is $130k.",
    "Set ARR to $120k",
    "Target ARR is $200k.",
    "Globex's ARR is $5M.",
    "Globex Inc. ARR is $5M.",
    "For Globex, ARR is $5M.",
    "In 2023, ARR: $90k",
    "Goals for next year:\n\n- ARR: $200k",
    "> ARR is now $120k",
    "Joe said ARR is $200k but Joe is often off.",
    "Nobody said ARR is $120k.",
    "Sister company Birch also uses us. Their ARR is $30k.",
    "Quote sent.\nARR: $180k\nTerm: 24 months",
    "The renewal moved to 1 March 2027. Scratch that, it is unchanged.",
    "Back then, health dropped to 20.",
    "Owner is now Unassigned",
    "Met Globex at the fair. Headcount is 5,000.",
    "EMEA team only. Employees: 120",
    "Revenue is $120k.",
    "The renewal date moved to 03/04/2027.",
    "The renewal date moved to 1 March.",
    "The renewal date moved to March 2027.",
    "The renewal date moved to 1 March 27.",
    "The renewal date moved to 30 February 2027.",
    "The renewal call moved to 1 March 2027.",
    "Renewal is 45000",
    "The owner is now on holiday.",
    "The owner is now OOO.",
    "Email: dana@alder.example",
    "Her email is now dana@alder.example",
]


@pytest.mark.parametrize("text", STATED)
def test_a_plain_statement_is_read(text):
    assert read(text) == STATED[text]


@pytest.mark.parametrize("text", PASSED_OVER)
def test_whatever_is_in_doubt_is_passed_over(text):
    assert read(text) == {}


def test_each_type_has_its_own_names_and_each_record_its_own_dollar():
    closing = "Expected close date is 1 March 2027; the stage moved to Negotiation."
    assert read(closing, "opportunity") == {"close_date": "2027-03-01", "stage": "Negotiation"}
    assert read(closing) == {}
    assert read("ARR is $120k", currency="CAD")["arr"]["currency"] == "CAD"
    assert read("ARR is $120k", currency="EUR") == {}


def test_a_round_figure_or_a_first_name_contradicts_only_what_it_cannot_stand_for():
    def contradicts(text, **fields):
        [(claim, _)] = statements(text, record(**fields))
        return claim.contradicts(TYPES["account"], record(**fields))

    assert not contradicts("ARR is $120k", **usd(120400))
    assert contradicts("ARR is $120k", **usd(121000))
    assert contradicts("ARR is $120,000", **usd(120400))
    assert contradicts("ARR is €120k", **usd(120000))
    assert not contradicts("The CSM is now Dana", owner="Dana Whitfield")
    assert not contradicts("Phone changed to 0113 496 0555", phone="+44 113 4960555")


@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%d %B %Y", "%B %d, %Y", "%Y-%m-%d", "%d %b %Y"]),
    st.sampled_from(["If so, {}.", "{}?", "I doubt it, but {}.", "{}, unless they object."]),
)
def test_any_day_is_read_until_its_sentence_is_put_in_doubt(day, spelling, doubt):
    text = f"the renewal date moved to {day:{spelling}}"

    assert read(f"Spoke to Dana. {text}.") == {"renewal_date": day.isoformat()}
    assert read(doubt.format(text)) == {}


@given(st.lists(st.sampled_from(["ARR", "is now", "$5k", "and", ".", "\n", "- ", "**", "é", ":"])))
def test_every_quote_that_is_offered_can_be_cited(pieces):
    text = " ".join(["ARR is now $5k", *pieces])
    source = Source("", None, "", [Part(text, ())], None, None)

    assert all(find_quote(source, one.quote) for one in statements(text, record()))
