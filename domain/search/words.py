"""Text as the words that are indexed and searched for: no case, accents or punctuation."""

import re
from zlib import crc32

from anyascii import anyascii

# Each is a word, and stays as it is: they are written without spaces, and many sound alike.
IDEOGRAPHS = "\u3400-\u9fff"
_TO_TRANSLITERATE = re.compile(f"[^\x00-\x7f{IDEOGRAPHS}]+")
_START_OF_URL = re.compile(r"https?://(?:www\.)?|\bwww\.")
_WORD = re.compile(f"[a-z0-9]+|[{IDEOGRAPHS}]")

LONGEST_WORD = 48


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = _TO_TRANSLITERATE.sub(lambda run: anyascii(run[0]), text.casefold())
    text = text.lower().replace("'", "")
    words = _WORD.findall(_START_OF_URL.sub("", text) if "://" in text or "www." in text else text)
    return words if len(text) <= LONGEST_WORD else list(map(_shortened, words))


def as_one_word(words: list[str]) -> str:
    """A whole name or id, the same however it is spaced and punctuated."""
    return _shortened("".join(words))


def _shortened(word: str) -> str:
    if len(word) <= LONGEST_WORD:
        return word
    return f"{word[: LONGEST_WORD - 8]}{crc32(word.encode()):08x}"
