"""From a file of each format to pieces of its text. Run as a program, it reads one file."""

import io
import resource
import sys
import zipfile
from contextlib import suppress

import orjson

from domain.errors import Invalid
from domain.knowledge.formats import MOST_BYTES, Format
from domain.knowledge.splitting import Piece, split_markdown, split_pages, split_text
from domain.registry.text import tidy
from domain.sources.upload import Limits, Upload

MOST_PAGES = 1_000
MOST_CHARACTERS = 3_000_000
MOST_PIECES = 10_000
MOST_UNPACKED_BYTES = 100 * 1024 * 1024
MOST_MEMORY_BYTES = 1024 * 1024 * 1024
MOST_SECONDS = 60

_UNSEEN = ["head", "script", "style", "template", "noscript", "svg", "nav"]


def read_pieces(format_: Format, content: bytes) -> list[Piece]:
    match format_:
        case Format.TEXT:
            pieces = list(map(Piece, split_text(_checked(_decoded(content)))))
        case Format.MARKDOWN:
            pieces = split_markdown(_checked(_decoded(content)))
        case Format.HTML:
            pieces = split_markdown(_checked(_markdown_of(_decoded_html(content))))
        case Format.DOCX:
            pieces = split_markdown(_checked(_markdown_of(_html_of_docx(content))))
        case Format.PDF:
            pieces = split_pages(_pages_of_pdf(content))
    if not pieces:
        raise Invalid("it has no text that can be copied. If it shows some, run it through OCR")
    if len(pieces) > MOST_PIECES:
        raise Invalid(f"it has more than {MOST_PIECES:,} passages: split it up")
    return pieces


def _decoded(content: bytes) -> str:
    return Upload("the file", content, Limits(upload_bytes=MOST_BYTES)).text


def _decoded_html(content: bytes) -> str:
    """Left to guess, the library takes a short Western page for Baltic, say."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    declared = EncodingDetector.find_declared_encoding(content, is_html=True)
    decoded = UnicodeDammit(
        content,
        user_encodings=[declared or "utf-8", "utf-8", "windows-1252"],
        exclude_encodings=["iso-8859-1"],  # which browsers read as Windows-1252
    )
    return decoded.unicode_markup or ""


def _checked(text: str, so_far: int = 0) -> str:
    if so_far + len(text) > MOST_CHARACTERS:
        raise Invalid(f"it has more than {MOST_CHARACTERS:,} characters: split it up")
    return "\n".join(line.rstrip() for line in tidy(text).split("\n"))


def _markdown_of(html: str) -> str:
    """Lexbor parses it as a browser does, and so closes the tags that HTML lets one leave open."""
    from markdownify import MarkdownConverter
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    page.strip_tags(_UNSEEN)
    plain = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return plain.convert(page.html or "")


def _html_of_docx(content: bytes) -> str:
    import mammoth

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Invalid(f"it has more than {MOST_UNPACKED_BYTES // 2**20} MB when unpacked")
    converted = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    return str(converted.value)


def _pages_of_pdf(content: bytes) -> list[str]:
    from domain.pipeline.knowledge.pdf_pages import open_pdf, page_text, unwrapped

    pdf = open_pdf(content)
    if len(pdf) > MOST_PAGES:
        raise Invalid(f"it has {len(pdf):,} pages, and the limit is {MOST_PAGES:,}: split it up")
    pages, length = [], 0
    for index in range(len(pdf)):
        pages.append(_checked(page_text(pdf, index), length))
        length += len(pages[-1])
    return unwrapped(pages)


def _main(format_: Format) -> None:
    """Writes the pieces as JSON, or else one string, which is why there are none."""
    with suppress(ValueError):  # macOS does not limit memory, and a lower limit may be in force
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    outcome: object
    try:
        outcome = list(map(tuple, read_pieces(format_, sys.stdin.buffer.read())))
    except Invalid as refusal:
        outcome = str(refusal)
    except MemoryError:
        outcome = f"reading it takes more than {MOST_MEMORY_BYTES // 2**20:,} MB of memory"
    except RecursionError:
        outcome = "its parts are nested too deeply"
    except ImportError:
        raise
    except Exception:  # each library has its own for a damaged file, and lets others through
        outcome = f"it is damaged, too complex, or not really {format_.name}"
    sys.stdout.buffer.write(orjson.dumps(outcome))


if __name__ == "__main__":
    _main(Format(sys.argv[1]))
