"""Builds the console into app/web/bundle, unless that was built from these very sources.

If it cannot, it exits with 1 and leaves only the cause there, for Spine to show. It runs before
Spine is installed, so it uses nothing but the standard library.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

CONSOLE = Path(__file__).resolve().parent
ROOT = CONSOLE.parent
BUNDLE = ROOT / "app/web/bundle"
_BUILT_FROM = BUNDLE / "sources.sha256"
_SOURCES = (
    "console/*",
    "console/scripts/*",
    "console/src/**/*",
    "graphql/console/*",
    "schema.graphql",
    "app/web/graphiql.js",
)
_GENERATED = CONSOLE / "src/api/generated.ts"


class Unbuilt(Exception):
    """The cause is for anybody who opens `/`; the output, only for whoever runs Spine."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(f"{cause}\n{output}".strip())


def main() -> None:
    digest = _digest_of_sources()
    if _BUILT_FROM.is_file() and _BUILT_FROM.read_text() == digest:
        return
    try:
        _require_node()
        sys.stderr.write("Building the console...\n")
        if not _has_packages():
            _install_packages()
        _run("npm", "run", "build")
    except Unbuilt as failure:
        shutil.rmtree(BUNDLE, ignore_errors=True)  # an older console may not suit this API
        BUNDLE.mkdir()
        (BUNDLE / "failure.txt").write_text(f"{failure}\n", "utf-8")
        sys.exit(f"The console was not built. {failure}")
    _BUILT_FROM.write_text(digest)


def _digest_of_sources() -> str:
    files = {path for pattern in _SOURCES for path in ROOT.glob(pattern) if path.is_file()}
    digest = hashlib.sha256()
    for file in sorted(files - {_GENERATED}):
        digest.update(bytes(file.relative_to(ROOT)) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _require_node() -> None:
    oldest = json.loads((CONSOLE / "package.json").read_bytes())["engines"]["node"].lstrip(">=")
    needs = f"It needs Node.js {oldest} or later, and npm"
    if missing := [name for name in ("node", "npm") if not shutil.which(name)]:
        raise Unbuilt(f"{needs}, but found no {' or '.join(missing)}.")
    found = _run("node", "--version").strip().removeprefix("v")
    if _release(found) < _release(oldest):
        raise Unbuilt(f"{needs}, but found Node.js {found}.")


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]


def _has_packages() -> bool:
    """`npm ci` would fetch them all again, and remove a developer's checkers."""
    record = CONSOLE / "node_modules/.package-lock.json"
    installed = json.loads(record.read_bytes())["packages"] if record.is_file() else {}
    locked = json.loads((CONSOLE / "package-lock.json").read_bytes())["packages"]
    return all(
        installed.get(path, {}).get("version") == package["version"]
        for path, package in locked.items()
        if path and not package.keys() & {"dev", "optional", "devOptional"}
    )


def _install_packages() -> None:
    """The lock file names no registry, so npm would fetch each package's whole history to find it.

    A copy that has the addresses takes less than half the work.
    """
    registry = _run("npm", "config", "get", "registry").strip().rstrip("/")
    lock = json.loads((CONSOLE / "package-lock.json").read_bytes())
    for path, package in lock["packages"].items():
        if path:
            name = package.get("name") or path.rpartition("node_modules/")[2]
            file = f"{name.rpartition('/')[2]}-{package['version']}.tgz"
            package["resolved"] = f"{registry}/{name}/-/{file}"
    with TemporaryDirectory(dir=CONSOLE, prefix=".installing-") as temporary:
        draft = Path(temporary)
        (draft / "package-lock.json").write_text(json.dumps(lock))
        for name in ("package.json", ".npmrc"):
            shutil.copy(CONSOLE / name, draft)
        _run("npm", "ci", "--omit=dev", "--no-audit", "--no-fund", folder=draft)
        shutil.rmtree(CONSOLE / "node_modules", ignore_errors=True)
        (draft / "node_modules").rename(CONSOLE / "node_modules")


def _run(*command: str, folder: Path = CONSOLE) -> str:
    result = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise Unbuilt(f"`{' '.join(command)}` failed.", result.stdout + result.stderr)
    return result.stdout


if __name__ == "__main__":
    main()
