"""Which files are documents."""

from enum import StrEnum
from pathlib import PurePath

from domain.errors import Invalid, TooLarge, UnreadableFile

MOST_BYTES = 25 * 1024 * 1024


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    PDF = "pdf"
    DOCX = "docx"


_BY_SUFFIX = {
    **dict.fromkeys(("", ".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    ".pdf": Format.PDF,
    **dict.fromkeys((".docx", ".doc"), Format.DOCX),
}
# The container of old Word files, and of new ones that have a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def format_of(name: str, content: bytes) -> Format:
    """Refuses what can be refused without reading it."""
    if len(content) > MOST_BYTES:
        raise TooLarge(f"{name}: a document may have up to {MOST_BYTES // 2**20} MB")
    if not content:
        raise UnreadableFile(name, "the file is empty")
    if content.startswith(b"%PDF-"):
        return Format.PDF
    named = _BY_SUFFIX.get(PurePath(name).suffix.lower())
    if named is None:
        raise UnreadableFile(
            name, "a document is a .txt, .md, .html, .pdf or .docx file; records are imported"
        )
    if content.startswith(_COMPOUND_FILE):
        raise UnreadableFile(
            name, "it has a password or an old Office format: save it as a .docx without one"
        )
    return named


def is_document(name: str, content: bytes) -> bool:
    try:
        format_of(name, content)
    except Invalid:
        return False
    return True


def title_from(name: str) -> str:
    path = PurePath(name)
    return path.stem if path.suffix.lower() in _BY_SUFFIX else name
