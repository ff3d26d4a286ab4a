"""A model's own words, for when they are kept or shown beside data."""

from domain.registry.text import clipped

_LONGEST = 200


def remark(text: str) -> str:
    """One short line of plain text."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return clipped(line, _LONGEST)
