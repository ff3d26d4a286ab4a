"""The bodies of HubSpot's tasks and notes, which are HTML."""

import html

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = "br, p, div, li, tr, blockquote, h1, h2, h3, h4, h5, h6"


def as_html(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


def as_text(markup: str) -> str:
    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return "\n".join(filter(None, map(str.strip, page.text().splitlines())))
