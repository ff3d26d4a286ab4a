import io
import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from domain.errors import TooLarge, UnreadableFile
from domain.sources.importer import Choices
from domain.sources.records import workbook as reader
from domain.sources.records.choices import InDoubt
from domain.sources.records.importer import RECORDS
from domain.sources.scan import ScanMode
from domain.sources.upload import Limits, Upload
from tests.sources.records.reading import accept, records, scan, table

ACCOUNTS = [["Company", "Industry"], ["Alder", "Freight"]]
DEALS = [["Deal name", "Amount"], ["Fleet", 5]]


def workbook(formats=None, hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("header", "value", "number_format", "expected"),
    [
        ("Amount", 1.234, "General", {"amount": "1.234", "currency": None}),
        ("Amount", 0.1 + 0.2, "0", {"amount": "0.3", "currency": None}),
        ("Amount", 1.234, "#,##0.00\\ [$€-407]", {"amount": "1.234", "currency": "EUR"}),
        ("Amount", -5000, '"£"#,##0;[Red]-"£"#,##0', {"amount": "-5000", "currency": "GBP"}),
        ("Amount", "1.234,5", "@", {"amount": "1234.5", "currency": None}),
        ("Probability", 0.07, "0%", 7),
        ("Probability", 7, '0"%"', 7),
        ("Close date", datetime.fromisoformat("2026-02-01"), "mm-dd-yy", "2026-02-01"),
        ("Won", True, "General", True),
        ("Account ID", 2139, "00000", "02139"),
        ("Notes", "one_x000D_\ntwo", "General", "one\ntwo"),
    ],
)
def test_a_cell_means_what_its_format_shows(header, value, number_format, expected):
    content = workbook({"B2": number_format}, Sheet1=[["Deal name", header], ["Fleet", value]])
    [deal] = records(content, "book.xlsx")
    assert list(deal.values()) == ["Fleet", expected]


def test_a_number_settles_nothing_about_the_text_beside_it():
    with pytest.raises(InDoubt, match=r'book.xlsx \[Sheet1\], row 4: in the column "Amount"'):
        accept(workbook(Sheet1=[*DEALS, ["A", 2.5], ["B", "1.234"]]), "book.xlsx")


def test_titles_margins_and_totals_are_no_records():
    rows = [["Pipeline"], [], *([None, *row] for row in [*DEALS, [], ["Total", 5]])]
    read = table(workbook(Sheet1=rows), "book.xlsx")
    assert [(row.place, bool(row.fault)) for row in read.rows] == [(4, False), (6, True)]


def test_each_sheet_has_its_own_type_and_the_others_are_named():
    notes = [["Ask finance about these"]]
    content = workbook(hidden=["Old"], One=ACCOUNTS, Two=DEALS, Notes=notes, Old=DEALS, Blank=[])

    for choices in ({}, {"type": "account"}):
        read = scan(content, "book.xlsx", **choices)
        assert [(one.origin, one.type) for one in read.tables] == [
            ("book.xlsx [One]", "account"),
            ("book.xlsx [Two]", "opportunity"),
        ]
        assert [warning.split()[1] for warning in read.warnings] == ["[Old]", "[Notes]"]
    assert len(scan(content, "book.xlsx", ScanMode.FULL).errors) == 2
    assert table(content, "book.xlsx", sheet="one", type="vendor").type == "vendor"
    with pytest.raises(UnreadableFile, match='no sheet "Three", only One, Two'):
        accept(content, "book.xlsx", sheet="Three")


def test_a_chosen_type_is_never_passed_over():
    with_notes = workbook(One=ACCOUNTS, Notes=[["Ask finance"]])
    assert table(with_notes, "book.xlsx", type="vendor").type == "vendor"
    assert table(with_notes, "vendors.xlsx").type == "vendor"
    with pytest.raises(UnreadableFile, match=r"not vendor\. .* name it"):
        accept(workbook(One=ACCOUNTS, Two=DEALS), "book.xlsx", type="vendor")


def with_a_damaged_sheet():
    whole, damaged = zipfile.ZipFile(io.BytesIO(workbook(One=DEALS))), io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as out:
        for name in whole.namelist():
            out.writestr(name, whole.read(name)[: -30 if "sheet1" in name else None])
    return damaged.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: workbook(One=[*DEALS, ["B", "=B2*2"]]), r"\[One\], cell B3: its formula has no"),
        (lambda: workbook(One=[["Deal ID", "Amount"], [10**17 + 1, 5]]), "rounded the ids"),
        (lambda: workbook(One=[]), "no visible sheet has any cells"),
        (lambda: workbook(One=DEALS)[:-40], "damaged or cut short"),
        (with_a_damaged_sheet, "the workbook is damaged"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "old format, or has a password"),
    ],
)
def test_a_workbook_that_would_be_misread_is_refused(content, message):
    with pytest.raises(UnreadableFile, match=message):
        accept(content(), "book.xlsx")


def test_the_limits_are_on_what_it_unpacks_to(monkeypatch):
    content = workbook(One=[DEALS[0], *[["x" * 30_000, 1]] * 10])
    with pytest.raises(TooLarge, match="when unpacked"):
        RECORDS.accept(Upload("book.xlsx", content, Limits(upload_bytes=100_000)), Choices())
    monkeypatch.setattr(reader, "MOST_CELLS", 20)
    with pytest.raises(TooLarge, match="20 cells"):
        accept(content, "book.xlsx")
