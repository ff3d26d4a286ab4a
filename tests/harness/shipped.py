"""The operations that ship with Spine, as whole documents."""

from graphql import parse

from app.operations import FOLDER


def _read(*files):
    return parse("\n".join(file.read_text(encoding="utf-8") for file in files))


_CONSOLE = sorted(FOLDER.glob("console/*.graphql"))  # which share their fragments
SHIPPED = {"console": _read(*_CONSOLE)} | {
    str(file.relative_to(FOLDER)): _read(file)
    for file in sorted(FOLDER.rglob("*.graphql"))
    if file not in _CONSOLE
}
