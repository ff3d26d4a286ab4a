"""A home's PostgreSQL server."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.local.children import Child
from app.local.errors import LocalServerError, log_tail
from app.local.layout import Layout
from app.local.programs import Programs
from app.local.readiness import became_ready, is_listening

_SUPERUSER = "postgres"
_DATABASE = "spine"
_SOCKET = ".s.PGSQL.5432"
_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}
_PREDECESSOR_SECONDS = 20
_PREDECESSOR_SIGNS = ("already exists", "is still in use")

_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "max_connections": "200",
    "shared_buffers": "512MB",
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "4GB",
    "checkpoint_timeout": "15min",
    "random_page_cost": "1.1",
    "jit": "off",
    "default_toast_compression": "lz4",
    # The default lives in /dev/shm, where a container's 64 MB is too little for parallel joins.
    "dynamic_shared_memory_type": "sysv" if sys.platform == "linux" else "posix",
}


def url(layout: Layout) -> str:
    password = layout.home.secret("postgres")
    return f"postgresql://{_SUPERUSER}:{password}@/{_DATABASE}?host={layout.sockets}"


def data_major(layout: Layout) -> int | None:
    version = layout.database / "PG_VERSION"
    return int(version.read_text()) if version.exists() else None


def is_ready(layout: Layout) -> bool:
    return _postmaster(layout)[1] == "ready" and is_listening(layout.sockets / _SOCKET)


@contextmanager
def running(layout: Layout, programs: Programs) -> Iterator[Child]:
    log = layout.log("postgres")
    if not layout.database.exists():
        _create(layout, programs, log)
    settings = {**_SETTINGS, "unix_socket_directories": layout.sockets}
    options = [f"--{name}={value}" for name, value in settings.items()]
    with Child(
        "PostgreSQL",
        [programs.postgres, "-D", layout.database, *options],
        _ENVIRONMENT,
        account=layout.account,
        log=log,
        stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave
        grace_seconds=60,
    ) as server:
        # After a kill, the last run's server may still be on its way out.
        deadline = time.monotonic() + _PREDECESSOR_SECONDS
        while not became_ready(server, lambda: _is_served_by(server, layout)):
            blocked = any(sign in log_tail(log, lines=3) for sign in _PREDECESSOR_SIGNS)
            if not blocked or time.monotonic() > deadline:
                raise LocalServerError(
                    "PostgreSQL did not start. Fix the cause below, "
                    "or choose another SPINE_HOME for an empty database.",
                    log,
                )
            time.sleep(0.2)
            _release_locks_of_zombie(layout)
            server.restart()
        yield server


def _is_served_by(server: Child, layout: Layout) -> bool:
    return _postmaster(layout)[0] == server.pid and is_ready(layout)


def _postmaster(layout: Layout) -> tuple[int, str] | tuple[None, None]:
    """The process id and status that the server last wrote down."""
    try:
        lines = (layout.database / "postmaster.pid").read_bytes().splitlines()
        return int(lines[0]), lines[7].decode().strip()
    except (FileNotFoundError, IndexError, ValueError):
        return None, None


def _release_locks_of_zombie(layout: Layout) -> None:
    """In a container without an init nothing reaps a killed server, so it seems to run on."""
    pid, _ = _postmaster(layout)
    with suppress(OSError):
        if "State:\tZ" in Path(f"/proc/{pid}/status").read_text():
            (layout.sockets / f"{_SOCKET}.lock").unlink(missing_ok=True)
            (layout.database / "postmaster.pid").unlink()


def _create(layout: Layout, programs: Programs, log: Path) -> None:
    """Build the cluster aside and move it into place, so that half of one is never started."""

    def run(argv: list[str | Path], sql: str = "") -> None:
        with log.open("ab") as output:
            finished = subprocess.run(
                argv,
                input=sql.encode(),
                stdout=output,
                stderr=output,
                env=_ENVIRONMENT,
                **layout.account.process_options,
            )
        if finished.returncode != 0:
            raise LocalServerError(
                f"Could not create a database in {layout.folder}. "
                "Fix the cause below, or choose another SPINE_HOME.",
                log,
            )

    for abandoned in layout.folder.glob("draft-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    draft = layout.folder / f"draft-{os.getpid()}"
    draft.mkdir(mode=0o700)
    try:
        data, password = draft / "data", draft / "password"
        layout.account.write_private(password, layout.home.secret("postgres"))
        layout.account.give(draft)
        access = [f"--username={_SUPERUSER}", f"--pwfile={password}", "--auth=scram-sha-256"]
        run([programs.initdb, "-D", data, "--encoding=UTF8", "--locale=C", *access])
        run(
            [programs.postgres, "--single", "-D", data, "--exit_on_error=on", "postgres"],
            sql=f"CREATE DATABASE {_DATABASE}\n",
        )
        data.rename(layout.database)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
