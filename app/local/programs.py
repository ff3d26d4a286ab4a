"""Finds the PostgreSQL and Valkey programs, fetching them once if need be."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from app.local.account import Account
from app.local.children import Child
from app.local.errors import LocalServerError, log_tail
from app.local.layout import make_reachable_folder

POSTGRES_MAJOR = 18
OLDEST_POSTGRES_MAJOR = 15
ROOT_CACHE = Path("/var/cache/spine")
DEBIAN_POSTGRES = Path("/usr/lib/postgresql")
_DOWNLOAD_SECONDS = 600
_COMPLETE = ".complete"


@dataclass(frozen=True)
class Programs:
    postgres: Path
    valkey: Path

    @property
    def initdb(self) -> Path:
        return self.postgres.with_name("initdb")


def find_programs(account: Account, data_major: int | None, say: Callable[[str], None]) -> Programs:
    """Programs of the major version that made the data, or the best at hand for new data."""
    major = data_major or POSTGRES_MAJOR
    prefix = _prefix(account, major)
    fetched = Programs(prefix / "bin/postgres", prefix / "bin/valkey-server")
    if (prefix / _COMPLETE).exists():
        return fetched
    installed = _installed(account, data_major)
    if installed and data_major:
        return installed
    try:
        _fetch(prefix, major, say)
    except (LocalServerError, OSError) as failure:
        if installed:
            say(f"The download failed; using {installed.postgres} and {installed.valkey}.")
            return installed
        wanted = data_major or f"{OLDEST_POSTGRES_MAJOR} or later"
        raise LocalServerError(
            f"Could not fetch the servers from conda-forge: {failure}\n"
            f"Check the network, or install PostgreSQL {wanted} and Valkey or Redis "
            "(Debian: apt install postgresql redis-server; macOS: brew install postgresql valkey), "
            "or set SPINE_DATABASE_URL and SPINE_REDIS_URL to servers of your own."
        ) from failure
    return fetched


def find_client_programs(major: int) -> Path | None:
    """The folder of that version's pg_dump, pg_restore and psql. It fetches nothing."""
    fetched = _prefix(Account.for_servers(), major) / "bin"
    for folder in (fetched, DEBIAN_POSTGRES / f"{major}/bin", *map(Path, os.get_exec_path())):
        programs = (folder / name for name in ("pg_dump", "pg_restore", "psql"))
        if all(os.access(one, os.X_OK) and _major_of(one) == major for one in programs):
            return folder.absolute()
    return None


def _prefix(account: Account, major: int) -> Path:
    cache = ROOT_CACHE if account.is_borrowed else user_cache_path("spine", appauthor=False)
    return cache / f"postgresql-{major}"


def _fetch(prefix: Path, major: int, say: Callable[[str], None]) -> None:
    make_reachable_folder(prefix.parent)
    with FileLock(prefix.with_suffix(".lock")):
        if (prefix / _COMPLETE).exists():
            return
        say(f"Fetching PostgreSQL {major} and Valkey from conda-forge (50 MB, once).")
        # Programs embed their prefix, so they are installed in place and marked when whole.
        shutil.rmtree(prefix, ignore_errors=True)
        make_reachable_folder(prefix)
        log = prefix.with_suffix(".log")
        log.write_text("")
        argv = [sys.executable, "-P", str(Path(__file__).with_name("download.py"))]
        with Child("the download", [*argv, prefix, str(major)], log=log) as download:
            if download.wait(_DOWNLOAD_SECONDS) != 0:
                raise LocalServerError(f"{log_tail(log, lines=1) or 'no answer'} (see {log})")
        (prefix / _COMPLETE).touch()


def _installed(account: Account, data_major: int | None) -> Programs | None:
    def runnable(name: str, folders: list[Path]) -> list[Path]:
        found = (folder / name for folder in folders)
        return [path for path in found if os.access(path, os.X_OK) and account.can_reach(path)]

    on_path = [Path(folder).absolute() for folder in os.get_exec_path()]
    # Valkey and Redis choose their role by the name they are called by, so links stay unresolved.
    valkeys = runnable("valkey-server", on_path) + runnable("redis-server", on_path)
    postgreses = runnable("postgres", [*on_path, *DEBIAN_POSTGRES.glob("*/bin")])
    by_major = {_major_of(path): path.resolve() for path in reversed(postgreses)}
    major = data_major or max([OLDEST_POSTGRES_MAJOR, *by_major])
    return Programs(by_major[major], valkeys[0]) if valkeys and major in by_major else None


def _major_of(program: Path) -> int:
    version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    number = re.search(r"\d+", version)
    return int(number[0]) if number else 0
