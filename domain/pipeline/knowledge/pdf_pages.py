"""A PDF's pages as text, with what its layout broke put together again."""

import re
from collections.abc import Collection, Sequence

import pypdfium2
from pypdfium2 import raw as pdfium

from domain.errors import Invalid

_BULLET = re.compile("[\ue000-\uf8ff] ?")  # of a symbol font
_WRAPPED_LINE = re.compile(r"\n(?=[a-z])")
# PDFium marks most hyphens that end a line, and leaves the others as they are.
_OTHER_BREAK = re.compile(r"(?<=\w)[-\u2010]\n(?=\w)")
_BREAK = "\ufffe"
_BROKEN_WORD = re.compile(rf"(?<!\S)[^\s{_BREAK}]*{_BREAK}\S*")
_PAIR = re.compile(r"(?<!\w)(?=(\w+-\w+))")
_PUNCTUATION = "\"'()[],.:;!?“”‘’"  # noqa: RUF001
_SAMPLED_EVERY = 7


def open_pdf(content: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Invalid("it is encrypted: save a copy without a password") from error
        raise Invalid("it is damaged, cut short, or not really a PDF: fetch it again") from error
    pdf.init_forms()
    return pdf


def page_text(pdf: pypdfium2.PdfDocument, index: int) -> str:
    """With what was typed into its form. Nothing, if its fonts do not say which letter is which."""
    if pdf.formenv:
        form = pdf[index]
        pdfium.FPDFPage_Flatten(form, pdfium.FLAT_NORMALDISPLAY)
        form.close()  # only a page that is loaded afterwards shows it
    page = pdf[index]
    page.set_rotation(0)  # or the lines of a turned page come out of order
    letters = page.get_textpage()
    sample = range(0, letters.count_chars(), _SAMPLED_EVERY)
    unknown = sum(pdfium.FPDFText_HasUnicodeMapError(letters, at) == 1 for at in sample)
    text = "" if 2 * unknown > len(sample) else letters.get_text_range()
    page.close()
    return _BULLET.sub("", text)


def unwrapped(pages: Sequence[str]) -> list[str]:
    compounds = {pair.lower() for page in pages for pair in _PAIR.findall(page)}
    marked = (_OTHER_BREAK.sub(_BREAK, page) for page in pages)
    whole = (_BROKEN_WORD.sub(lambda word: _mended(word[0], compounds), page) for page in marked)
    return [_WRAPPED_LINE.sub(" ", page) for page in whole]


def _mended(word: str, compounds: Collection[str]) -> str:
    """A plain word loses its hyphen, unless the document has it so elsewhere. Others keep it."""
    bare = word.strip(_PUNCTUATION)
    joined = bare.replace(_BREAK, "")
    is_plain = joined.isalpha() and (joined[1:].islower() or joined.isupper())
    is_compound = bare.replace(_BREAK, "-").lower() in compounds
    return word.replace(_BREAK, "" if is_plain and not is_compound else "-")
