"""The `.graphql` files that the commands, the assistant and GraphiQL share with clients."""

from pathlib import Path

_INSTALLED = Path(__file__).parent / "graphql_operations"
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "graphql"


def command_operation(name: str) -> str:
    return (FOLDER / "commands" / f"{name}.graphql").read_text(encoding="utf-8")


def tool_operations() -> dict[str, str]:
    files = (FOLDER / "tools").glob("*.graphql")
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


def example_operations() -> list[str]:
    files = sorted((FOLDER / "examples").glob("*.graphql"), key=_number)
    return [file.read_text(encoding="utf-8") for file in files]


def _number(file: Path) -> tuple[int, str]:
    return int(file.name.partition("_")[0]), file.name
