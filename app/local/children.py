"""Processes that live exactly as long as the command that started them."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn, Self

from app.local.account import Account
from app.local.errors import LocalServerError
from app.local.log_files import rotate_if_over

MAX_RESTARTS = 5
RESTART_WINDOW_SECONDS = 60
_POLL_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1

# Leads a child's process group and reads a pipe that closes when we die. It ends what the
# parent-death signal cannot: grandchildren, a child that ignores it, and all of them off Linux.
_GROUP_KEEPER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; sleep 2; kill -KILL 0")


class Child:
    """A process in a group of its own, so that Ctrl-C reaches only its parent.

    `env` is its whole environment (by default ours, without Spine's settings). Output goes to
    `log`, or where ours goes.
    """

    def __init__(
        self,
        name: str,
        argv: Sequence[str | Path],
        env: Mapping[str, str] | None = None,
        *,
        account: Account | None = None,
        log: Path | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        grace_seconds: float = 10,
    ) -> None:
        self.name = name
        self.log = log
        self._argv = argv
        env = _without_settings() if env is None else env
        self._options: dict[str, Any] = {"env": env, **(account.process_options if account else {})}
        self._stop_signal = stop_signal
        self._grace_seconds = grace_seconds
        self._running = ExitStack()
        self._process: subprocess.Popen[bytes]

    def __enter__(self) -> Self:
        with ExitStack() as running:
            # Linux sends the parent-death signal when the spawning *thread* ends.
            spawner = running.enter_context(ThreadPoolExecutor(1, f"{self.name}-parent"))
            try:
                group = running.enter_context(_process_group())
                self._process = spawner.submit(self._spawn, group).result()
            except OSError as error:
                raise LocalServerError(
                    f"Could not run {self.name}: {error}. Check that it is installed and runnable."
                ) from error
            running.callback(self._stop)
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def exit_code(self) -> int | None:
        """None while it runs; negative if a signal ended it."""
        return self._process.poll()

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self.exit_code

    def restart(self) -> None:
        self._running.close()
        self.__enter__()

    def _spawn(self, group: int) -> subprocess.Popen[bytes]:
        with self.log.open("ab") if self.log else nullcontext() as output:
            return subprocess.Popen(
                self._argv,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=group,
                # Runs after the change of user, which would clear the setting.
                preexec_fn=_on_parent_death(self._stop_signal),
                **self._options,
            )

    def _stop(self) -> None:
        try:
            self._process.send_signal(self._stop_signal)
            self.wait(self._grace_seconds)
        finally:
            self._process.kill()
            self._process.wait()


def _without_settings() -> dict[str, str]:
    """Our environment without Spine's settings, some of which are secrets."""
    return {name: one for name, one in os.environ.items() if not name.upper().startswith("SPINE_")}


@contextmanager
def _process_group() -> Iterator[int]:
    with subprocess.Popen(
        _GROUP_KEEPER,
        env=_without_settings(),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as keeper:
        try:
            yield keeper.pid
        finally:
            with suppress(ProcessLookupError):
                os.killpg(keeper.pid, signal.SIGKILL)


def _on_parent_death(send: signal.Signals) -> Callable[[], object] | None:
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl  # looked up now: loading is unsafe between fork and exec
    return lambda: prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(send))


def supervise(
    children: Sequence[Child], say: Callable[[str], None], log_rotation_bytes: int
) -> NoReturn:
    """Block, restarting any child that ends, until one of them keeps ending."""
    restarts: defaultdict[Child, list[float]] = defaultdict(list)
    while True:
        time.sleep(_POLL_SECONDS)
        for child in children:
            if child.log:
                rotate_if_over(child.log, log_rotation_bytes)
            if (code := child.exit_code) is None:
                continue
            now = time.monotonic()
            recent = [at for at in restarts[child] if now - at < RESTART_WINDOW_SECONDS]
            ending = f"exit code {code}" if code >= 0 else f"signal {-code}"
            if len(recent) >= MAX_RESTARTS:
                raise LocalServerError(
                    f"{child.name} keeps stopping ({ending}). "
                    "Fix the cause that its output names, then start again.",
                    child.log,
                )
            say(f"{child.name} stopped ({ending}); restarting it.")
            # What the last run left behind, such as a port or a lock, may need a moment to go.
            time.sleep(_POLL_SECONDS * len(recent))
            restarts[child] = [*recent, now]
            child.restart()


class _StopRequested(BaseException):
    """Not an `Exception`, so that no error handler on the way out keeps it."""


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Leave the block in order on SIGINT, SIGTERM or SIGHUP; further signals change nothing."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise _StopRequested

    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signals.append(signal.SIGHUP)
    with ExitStack() as handlers, suppress(_StopRequested):
        for number in signals:
            handlers.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        finally:
            stopping = True
