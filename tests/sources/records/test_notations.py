import pytest

from domain.errors import UnreadableFile
from domain.sources.records.choices import ColumnChoices, InDoubt, Remembered
from tests.sources.records.reading import accept, records, scan


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("Deal,Close Date\nA,01/02/2026\nB,13/02/2026", {}, "2026-02-01"),
        ("Deal,Close Date\nA,01/02/2026\nB,2/13/2026", {}, "2026-01-02"),
        ("Deal,Close Date,Create Date\nA,01/02/2026,25/12/2025 10:00", {}, "2026-02-01"),
        ("Deal,Close Date,Last call\nA,01/02/2026,12/25/2025", {}, "2026-01-02"),
        ("Deal,Close Date\nA,01.02.2026", {}, "2026-02-01"),
        ("Deal,Close Date\nA,02/02/2026", {}, "2026-02-02"),
        ("Deal,Close Date\nA,13/02/2026\nB,02/14/2026", {}, "2026-02-13"),
        ("Deal,Close Date\nA,01/02/2026", {"date_order": "mdy"}, "2026-01-02"),
        ("Deal,Close Date\nA,13/02/2026", {"date_order": "mdy"}, "2026-02-13"),
    ],
)
def test_the_order_of_dates(text, choices, expected):
    assert records(text, **choices)[0]["close_date"] == expected


def test_the_report_tells_of_each_column_whose_years_were_given_a_century():
    header = "Email,Birthday,Create Date,Last activity"
    rows = (
        "a@x.example,soon,2026-03-25,46106",
        "b@x.example,25/03/51,25 Mar 69 10:00 +0100,25/03/2026",
        "c@x.example,26/03/52,,",
    )

    births, created = scan("\n".join((header, *rows)), type="contact").warnings

    assert births == (
        'export.csv: "Birthday" has years of two digits, which were taken to be within the last'
        " 100 years. So 25/03/51 is in 1951."
    )
    assert created.endswith("from 1969 to 2068. So 25 Mar 69 10:00 +0100 is in 1969.")


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("Company;ARR\nA;1.234\nB;12,5", {}, "1234"),
        ("Company;ARR\nA;1.234\nB;12.5", {}, "1.234"),
        ("Company;ARR\nA;1.234\nB;1.000.000 €", {}, "1234"),
        ("Company;ARR;Health\nA;1.234;7,5", {}, "1234"),
        ("Company;ARR;Employees\nA;1.234;1.200", {}, "1234"),
        ("Company;ARR;Margin\nA;1.234;0,25", {}, "1234"),
        ('Company,ARR\nA,"$50,000"', {}, "50000"),
        ("Company;ARR\nA;1,234", {"decimal_mark": ","}, "1.234"),
    ],
)
def test_the_decimal_mark(text, choices, expected):
    assert records(text, **choices)[0]["arr"]["amount"] == expected


def test_a_header_gives_its_currency():
    [deal] = records("Deal,Amount (EUR)\nA,5")
    assert deal["amount"] == {"amount": "5", "currency": "EUR"}


@pytest.mark.parametrize(
    ("text", "choices", "line", "cause"),
    [
        ("Deal,Closing date\nA,\nB,01/02/2026", {}, 3, "day or the month"),
        ("Deal,Closing date\nA,01/02/2026\nB,31/02/2026", {}, 2, "day or the month"),
        ("Deal,Closing date\nA,1/2/26\nB,13/2/26\nC,2/13/26", {}, 4, "not written as"),
        ("Deal,Closing date\nA,1/2/26\nB,13/2/26", {"date_order": "mdy"}, 3, "date order"),
        ("Deal,Closing date,Fax\nA,1/2/26,13-05-24-1100", {}, 2, "day or the month"),
        ("Deal,Value\nA,1.234", {}, 2, "decimal mark"),
        ("Deal;Value\nA;1,234", {}, 2, "decimal mark"),
        ("Deal;Value\nA;1,5\nB;2.5", {}, 3, "not written as"),
        ('Deal,Value,Rooms\nA,"1,234","12,15"', {}, 2, "decimal mark"),
    ],
)
def test_doubt_names_the_line_the_column_and_the_cause(text, choices, line, cause):
    with pytest.raises(UnreadableFile, match=f'line {line}: .*"(Closing date|Value)".*{cause}'):
        accept(text, **choices)


def test_every_doubt_is_asked_at_once_and_answered_by_column():
    text = "Deal;Close date;Created;Value\nA;1/2/2026;3/4/2025;1.234\nB;5/6/2026;;"
    with pytest.raises(InDoubt) as doubt:
        accept(text)
    asked = [(one.column, one.choices, one.examples) for one in doubt.value.questions]
    assert asked == [
        ("Close date", ("dmy", "mdy"), [(2, "1/2/2026"), (3, "5/6/2026")]),
        ("Created", ("dmy", "mdy"), [(2, "3/4/2025")]),
        ("Value", (".", ","), [(2, "1.234")]),
    ]

    answers = ColumnChoices(date_orders={"close_date": "dmy"}, decimal_marks={"Value": ","})
    deal = records(text, columns=answers, date_order="mdy")[0]
    assert (deal["close_date"], deal["created_at"][:10]) == ("2026-02-01", "2025-03-04")
    assert deal["amount"]["amount"] == "1234"


@pytest.mark.parametrize(
    ("cell", "expected"), [("1/2/26", "2026-02-01"), ("1/13/26", "2026-01-13")]
)
def test_an_earlier_answer_counts_only_where_the_file_does_not_tell(cell, expected):
    earlier = Remembered("crm", "opportunity", ["Deal"], ColumnChoices({}, {"Close date": "dmy"}))
    [deal] = records(f"Deal,Close date\nA,{cell}", source="crm", remembered=[earlier])
    assert deal["close_date"] == expected


def test_another_sources_answer_is_not_used():
    columns = ["Deal", "Close date"]
    earlier = Remembered("paris", "opportunity", columns, ColumnChoices({}, {"Close date": "dmy"}))
    with pytest.raises(InDoubt):
        accept("Deal,Close date\nA,1/2/26", source="boston", remembered=[earlier])


def test_nobody_is_born_in_the_future():
    born = records("Email,Date of birth\na@a.example,24/02/51\nb@a.example,24/02/05")
    assert [one["birth_date"] for one in born] == ["1951-02-24", "2005-02-24"]


def test_ids_that_were_taken_for_numbers_lose_their_point():
    [contact] = records("Email,Company ID,Zip,Title\na@a.example,17.0,2139.0,2.0")
    assert list(contact.values())[1:] == ["17", "2139", "2.0"]
