"""A pack for people to read. Names come from users' files, so all text is escaped."""

import re
from collections.abc import Iterator

from domain.evidence.packs import Pack
from domain.evidence.section import Table, cell_text, moment

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&#$]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is only an underscore
    r"|:(?=//)|(?<=www)\.|@"  # or it would become a link
    r"|^[-+=]"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def render(pack: Pack) -> str:
    blocks = [f"# Evidence pack {pack.sequence} for {pack.finding_id}"]
    for section in pack.sections:
        blocks += (f"## {section['title']}", *map(escape, section["text"]))
        for table in section["tables"]:
            blocks += _table(table)
    seal = (
        f"Sealed at {moment(pack.sealed_at)} with key `{pack.key_id}`. "
        f"Integrity hash: `{pack.integrity_hash}`. "
        + (f"Previous: `{pack.previous_hash}`." if pack.previous_hash else "First of its chain.")
    )
    return "\n\n".join((*blocks, "---", seal)) + "\n"


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _table(table: Table) -> Iterator[str]:
    lines = [
        table["columns"],
        ["---"] * len(table["columns"]),
        *(map(escape, map(cell_text, row)) for row in table["rows"]),
    ]
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if table["omitted"]:
        yield f"{table['omitted']} more rows are left out."
