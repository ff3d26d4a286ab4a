import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from app.local import children
from app.local.children import MAX_RESTARTS, Child, stopping_on_signals, supervise
from app.local.errors import LocalServerError
from app.local.readiness import came_true
from tests.local.processes import all_end, descendants, python

STUBBORN = "trap '' TERM; sleep 60 & echo up; wait"

PARENT = """
import os, sys
from app.local.children import Child, stopping_on_signals, supervise
with stopping_on_signals(), Child("shell", ["sh", "-c", sys.argv[1]]) as child:
    os.write(1, b"up\\n")
    supervise([child], print, 10_000)
"""


def wait_until_both_are_up(parent):
    """The shell may speak first, while its parent is not yet ready to stop it in order."""
    assert [parent.stdout.readline() for _ in range(2)] == ["up\n"] * 2


def test_a_child_gets_its_environment_and_time_to_finish(tmp_path):
    log = tmp_path / "log"
    script = "trap 'sleep 0.1; echo $FAREWELL; exit' TERM; echo up; sleep 60 & wait"

    with Child("shell", ["sh", "-c", script], {**os.environ, "FAREWELL": "bye"}, log=log):
        assert came_true(log.read_text, seconds=20)

    assert log.read_text().split() == ["up", "bye"]


def test_a_child_that_will_not_stop_is_killed_with_its_own_children(tmp_path):
    log = tmp_path / "log"

    with Child("shell", ["sh", "-c", STUBBORN], log=log, grace_seconds=0.1) as child:
        assert came_true(log.read_text, seconds=20)
        grandchildren = descendants(child)

    assert child.exit_code == -signal.SIGKILL
    assert all_end(grandchildren)


def test_a_child_outlives_the_thread_that_started_it():
    child = Child("sleep", ["sleep", "60"])
    with ThreadPoolExecutor(1) as thread:
        thread.submit(child.__enter__).result()
    try:
        assert child.wait(0.2) is None
    finally:
        child.__exit__()


def test_a_missing_program_is_named_and_leaves_no_process(tmp_path):
    before = set(psutil.Process().children())

    missing = Child("worker", [tmp_path / "absent"])
    with pytest.raises(LocalServerError, match=r"worker.*absent"), missing:
        pass

    assert set(psutil.Process().children()) <= before


def test_supervision_restarts_a_child_then_gives_up_with_its_log(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "_POLL_SECONDS", 0.01)
    log, said = tmp_path / "log", []

    with (
        Child("worker", ["sh", "-c", "echo disk full; exit 3"], log=log) as child,
        pytest.raises(LocalServerError, match=r"(?s)worker keeps stopping.*disk full"),
    ):
        supervise([child], said.append, 10_000)

    assert said == ["worker stopped (exit code 3); restarting it."] * MAX_RESTARTS
    assert log.read_text().count("disk full") == MAX_RESTARTS + 1


def test_supervision_keeps_a_running_childs_log_small(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "MAX_RESTARTS", 0)
    log = tmp_path / "server.log"
    script = 'printf %0200d 0; while [ -s "$0" ]; do sleep 0.01; done; echo later'

    with (
        Child("server", ["sh", "-c", script, log], log=log) as child,
        pytest.raises(LocalServerError),
    ):
        supervise([child], print, 100)

    assert log.read_text() == "later\n"
    assert (tmp_path / "server.previous.log").read_text() == "0" * 200


def test_further_signals_do_not_interrupt_the_unwinding():
    steps, handler = [], signal.getsignal(signal.SIGTERM)

    with stopping_on_signals():
        try:
            signal.raise_signal(signal.SIGTERM)
            steps.append("carried on")
        finally:
            signal.raise_signal(signal.SIGINT)
            steps.append("tidied")

    assert steps == ["tidied"]
    assert signal.getsignal(signal.SIGTERM) == handler


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_parents_group_reaches_the_child_only_as_an_orderly_stop(number):
    if number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("hang-ups are ignored, as under nohup")
    script = "trap 'echo asked; exit' TERM; echo up; sleep 60 & wait"
    with python(PARENT, script) as parent:
        wait_until_both_are_up(parent)
        family = descendants(parent)
        assert parent.pid not in {os.getpgid(member.pid) for member in family}

        os.killpg(parent.pid, number)

        assert parent.wait(20) == 0
        assert parent.stdout.read() == "asked\n"
        assert all_end(family)


@pytest.mark.slow
def test_even_stubborn_descendants_end_with_a_killed_parent():
    with python(PARENT, STUBBORN) as parent:
        wait_until_both_are_up(parent)
        family = descendants(parent)

        parent.kill()

        assert all_end(family)
