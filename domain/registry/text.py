"""Text, email addresses and host names in the one form that is stored."""

import re
import unicodedata
from ipaddress import IPv6Address
from urllib.parse import urlsplit

LIST_SEPARATOR = re.compile(r"[;,|\n]")  # between the items of one cell
# A long id as a spreadsheet leaves it, having taken it for a number: 1.23457E+15.
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
# Terminal colours, controls that are not white space, lone surrogates and zero-width spaces.
_UNSTORABLE = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\u200b\ufeff]")
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c]")
# How exports keep a spreadsheet from reading text as a number or a formula: ="007" and '+1 555.
_SPREADSHEET_GUARD = re.compile(r"""="([^"]*)"|'([=+@-].*)""", re.DOTALL)

_EMAIL = re.compile(r"""[^\s@<>,;:"]+@[\w-]+(?:\.[\w-]+)+""")
_HOST = re.compile(r"(?:\*\.)?[a-z0-9_][a-z0-9_-]*(?:\.[a-z0-9_-]+)*")
_LONGEST_ADDRESS = 254


def storable(text: str) -> str:
    """The text without the characters that PostgreSQL or UTF-8 cannot hold, or nobody can see."""
    return text if text.isprintable() else _UNSTORABLE.sub("", text)


def tidy(text: str) -> str:
    """Storable, trimmed, with one kind of line break, and without a spreadsheet's guard."""
    if not (text.isascii() and text.isprintable()):
        text = _LINE_BREAK.sub("\n", storable(text)).replace("\N{NO-BREAK SPACE}", " ")
        text = unicodedata.normalize("NFC", text)
    text = text.strip()
    if text[:1] in "='" and (guarded := _SPREADSHEET_GUARD.fullmatch(text)):
        return (guarded[1] or guarded[2] or "").strip()
    return text


def clipped(text: str, longest: int) -> str:
    """At most `longest` characters, the last of them an ellipsis if any were cut."""
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"


def one_line(text: str, longest: int) -> str:
    return clipped(" ".join(text.split()), longest)


def read_email(text: str) -> str:
    """Also from "Ada <ada@example.com>" and "mailto:ada@example.com"."""
    address = text.lower()
    if address.endswith(">") and address.count("<") == 1:
        address = address.partition("<")[2][:-1].strip()
    address = address.removeprefix("mailto:")
    if len(address) > _LONGEST_ADDRESS or not _EMAIL.fullmatch(address):
        raise ValueError("not an email address")
    return address


def read_host(text: str) -> str:
    host = text.lower()
    if not _HOST.fullmatch(host):
        try:
            host = _host_of_url(host)
        except ValueError:
            raise ValueError("not a host name") from None
    if len(host) > _LONGEST_ADDRESS:
        raise ValueError("not a host name")
    return host[4:] if host.startswith("www.") and "." in host[4:] else host


def _host_of_url(url: str) -> str:
    if url.count(":") > 1 and not any(mark in url for mark in "/[@"):
        return str(IPv6Address(url))
    host = urlsplit(url if "://" in url else f"//{url.removeprefix('//')}").hostname or ""
    if ":" in host:
        return str(IPv6Address(host))
    if not host.isascii() and len(host) <= _LONGEST_ADDRESS:
        host = host.encode("idna").decode()
    host = host.removesuffix(".")
    if not _HOST.fullmatch(host):
        raise ValueError
    return host
