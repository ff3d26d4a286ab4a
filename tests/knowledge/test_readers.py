"""In `files`, `order.pdf` is ReportLab's. The rest are LibreOffice's, from `terms.html`."""

import io
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import Invalid
from domain.knowledge.formats import Format, format_of
from domain.knowledge.splitting import PIECE_LENGTH, Piece, split_markdown, split_text
from domain.pipeline.knowledge import readers
from domain.pipeline.knowledge.readers import read_pieces
from tests.knowledge.shelving import send, texts, titles, upload

FILES = {path.name: path.read_bytes() for path in Path(__file__).with_name("files").iterdir()}
FEES = (
    "The café in Zürich pays €1,200 a month, in advance and without deduction, to the account that"
    " the supplier names on each invoice, and it does so within 45 days."
)


def pieces(name, content=None):
    content = FILES[name] if content is None else content
    return read_pieces(format_of(name, content), content)


def blank_pdf(pages):
    pdf, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(pages):
        pdf.new_page(100, 100)
    pdf.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("name", ["terms.html", "terms.docx"])
def test_headings_tables_and_lists_are_kept(name):
    assert pieces(name) == [
        Piece(f"{FEES}\n\n| Plan | Price |\n| --- | --- |\n| Growth | 22 |", "Terms > Fees"),
        Piece("- Write to the office.\n- Allow three months.", "Terms > Notice"),
    ]


def test_a_pdf_keeps_its_pages_and_loses_its_line_breaks_whatever_it_is_called():
    assert pieces("download", FILES["terms.pdf"]) == [
        Piece(f"Terms\nFees\n{FEES}\nPlan Price\nGrowth 22", page=1),
        Piece("Notice\nWrite to the office.\nAllow three months.", page=2),
    ]


def test_a_pdf_with_an_empty_password_broken_words_a_form_and_a_turned_page_reads_as_shown():
    assert [one.text for one in pieces("order.pdf")] == [
        "Under a long-term deal, and for long-term use, Alder-Birch pays invoice INV-0042 for"
        " 2024-2026 telecommunications to billing@alder-freight.example WITHOUT DEDUCTION.",
        "Customer:\nAlder Freight",
        "This page was turned on its side.",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    saved = f"# Fees \r\n\r\n{FEES} \r\nNo VAT.\r\n".encode(encoding)

    assert pieces("FEES.MD", saved) == [Piece(f"{FEES}\nNo VAT.", "Fees")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("head", ["", '<meta charset="ISO-8859-1">'])
def test_a_web_page_that_does_not_say_its_true_encoding_reads_the_same(head, encoding):
    text = "The café in Zürich pays €1,200 “a month”."

    assert pieces("page.html", f"{head}<p>{text}".encode(encoding)) == [Piece(text)]


def test_a_web_page_gives_what_a_browser_shows():
    head = '<head><meta charset="shift_jis"><title>Tab</title><body><script>run()</script>'
    page = f"{head}<nav>Home</nav><h1>東京</h1>{'<p>Open' * 2_000}".encode("shift_jis")

    found = pieces("page.htm", page)

    assert {one.heading for one in found} == {"東京"}
    assert " ".join(one.text for one in found).split() == ["Open"] * 2_000


def test_no_heading_is_lost_and_none_is_invented():
    markdown = "---\nby: Kit\n---\n# A\n## Empty\n## B\n```\n# code\n```\n# C\nEnd"

    assert split_markdown(markdown) == [
        Piece("by: Kit"),
        Piece("Empty", "A > Empty"),
        Piece("```\n# code\n```", "A > B"),
        Piece("End", "C"),
    ]


@given(st.lists(st.tuples(st.text("ab東. \n", max_size=9), st.integers(1, 3_000)), max_size=3))
def test_splitting_keeps_every_letter_in_order_in_pieces_that_fit(runs):
    text = "".join(run * times for run, times in runs)

    found = split_text(text)

    assert max(map(len, found), default=0) <= PIECE_LENGTH
    assert list(filter(str.isalnum, "".join(found))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("format_", "content", "cause"),
    [
        (Format.PDF, FILES["locked.pdf"], "encrypted"),
        (Format.PDF, blank_pdf(2), "OCR"),
        (Format.PDF, FILES["terms.pdf"].replace(b"/ToUnicode", b"/NoUnicode"), "OCR"),
        (Format.PDF, FILES["terms.pdf"][:-300], "cut short"),
        (Format.PDF, blank_pdf(readers.MOST_PAGES + 1), "1,001 pages"),
        (Format.TEXT, b"a" * (readers.MOST_CHARACTERS + 1), "3,000,000 characters"),
        (Format.TEXT, FILES["terms.docx"], "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(format_, content, cause):
    with pytest.raises(Invalid, match=cause):
        read_pieces(format_, content)


def test_a_docx_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(readers, "MOST_UNPACKED_BYTES", 2**20)
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2**20 + 1))

    with pytest.raises(Invalid, match="more than 1 MB when unpacked"):
        pieces("bomb.docx", bomb.getvalue())


async def test_a_slow_or_damaged_file_fails_alone_and_can_be_sent_again(acme, monkeypatch):
    whole = {"terms.pdf": FILES["terms.pdf"]}
    with monkeypatch.context() as patch:
        patch.setattr(readers, "MOST_SECONDS", 0.001)
        [slow] = await upload(acme, whole)
    mixed = (await send(acme, {"a.csv": "a,b", "a.txt": "Taken."})).json()
    cut, again = await upload(acme, {"cut.pdf": FILES["terms.pdf"][:3_000], **whole})

    assert (slow["status"], slow["error"][:26]) == ("FAILED", "reading it takes more than")
    assert [mixed[part][0]["file"] for part in ("refused", "documents")] == ["a.csv", "a.txt"]
    assert (cut["status"], cut["error"][:13]) == ("FAILED", "it is damaged")
    assert (again["id"], again["status"], again["error"]) == (slow["id"], "READY", None)
    assert FEES in texts(again)[0]
    assert await titles(acme, "When are invoices from Zurich due?") == ["terms"]
