"""Real PostgreSQL and Valkey servers for one home, started on demand."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from filelock import FileLock, Timeout

from app.local import postgres, valkey
from app.local.account import Account
from app.local.children import Child
from app.local.errors import LocalServerError
from app.local.home import Home
from app.local.layout import Layout
from app.local.programs import find_programs

_OTHER_START_SECONDS = 900  # it may have to fetch the programs first


@dataclass(frozen=True)
class LocalServers:
    database_url: str = field(repr=False)
    redis_url: str = field(repr=False)
    children: list[Child]  # empty when another process runs the servers


@contextmanager
def local_servers(home: Home, say: Callable[[str], None]) -> Iterator[LocalServers]:
    """Run this home's servers for the length of the block, or use them if they already run."""
    layout = Layout(home, Account.for_servers())
    with ExitStack() as stack:
        try:
            home.path.mkdir(parents=True, exist_ok=True)
            children = _start(layout, stack, say) if _take_charge(layout, stack, say) else []
            servers = LocalServers(postgres.url(layout), valkey.url(layout), children)
        except OSError as error:
            raise LocalServerError(
                f"Could not set up the servers of {home.path}: {error}. "
                "Set SPINE_HOME to a folder of your own with free space."
            ) from error
        yield servers


def has_database(home: Home) -> bool:
    return Layout(home, Account.for_servers()).database.exists()


def running_servers(home: Home) -> LocalServers | None:
    """Those that another process runs. It starts none."""
    layout = Layout(home, Account.for_servers())
    if has_database(home) and postgres.is_ready(layout):
        return LocalServers(postgres.url(layout), valkey.url(layout), [])
    return None


def _take_charge(layout: Layout, stack: ExitStack, say: Callable[[str], None]) -> bool:
    """Get the home's lock (True), or wait until its holder's servers are ready (False)."""
    lock = FileLock(layout.home.path / "servers.lock", mode=0o600, thread_local=False)
    began, announced = time.monotonic(), False
    while (waited := time.monotonic() - began) < _OTHER_START_SECONDS:
        try:
            stack.enter_context(lock.acquire(timeout=0.05))
        except Timeout:
            if postgres.is_ready(layout) and valkey.is_ready(layout):
                return False
        else:
            return True
        if waited > 3 and not announced:
            say("Waiting for another Spine process to start or stop this home's servers.")
            announced = True
    raise LocalServerError(
        f"Another process holds {lock.lock_file}, but its servers do not answer. "
        "Stop it and start again."
    )


def _start(layout: Layout, stack: ExitStack, say: Callable[[str], None]) -> list[Child]:
    stack.enter_context(layout.prepared())
    major = postgres.data_major(layout)
    programs = find_programs(layout.account, major, say)
    if major is None:
        say(f"Creating a database in {layout.database}.")
    return [
        stack.enter_context(postgres.running(layout, programs)),
        stack.enter_context(valkey.running(layout, programs)),
    ]
