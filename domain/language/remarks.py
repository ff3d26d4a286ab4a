"""A model's own words, for when they are kept or shown beside data."""

_LONGEST = 200


def remark(text: str) -> str:
    """One short line of plain text."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
