"""The `spine` command, as a real process or inside this one."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app.cli import terminal
from app.cli.main import main

SPINE = Path(sys.executable).with_name("spine")
COLUMNS = 200
terminal.out.width = terminal.err.width = COLUMNS  # they read the environment only when imported


def environment(**settings):
    ours = ("SPINE_", "OTEL_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    given = {
        (name if name.startswith(ours) else f"SPINE_{name.upper()}"): str(value)
        for name, value in settings.items()
    }
    return inherited | {"COLUMNS": str(COLUMNS), "SPINE_EMBEDDING_MODEL": "off"} | given


def spine(*arguments, **settings):
    """As `spine_process`, without the second that a process takes to start."""
    wanted = environment(**settings)
    variables = {name: wanted.get(name) for name in wanted.keys() | os.environ.keys()}
    changes = {name: one for name, one in variables.items() if one != os.environ.get(name)}
    with CliRunner().isolation("", changes) as (stdout, stderr, _):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        sys.stdout.flush()
        sys.stderr.flush()
        printed = stdout.getvalue().decode(), stderr.getvalue().decode()
    return subprocess.CompletedProcess(arguments, ended.value.code, *printed)


def spine_process(*arguments, program=SPINE, **settings):
    command = [program, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), input="", capture_output=True, text=True, timeout=120
    )


@contextmanager
def served(home, *flags, program=SPINE, **settings):
    """`spine serve` on a free port. Yields its process and its address."""
    command = [program, "serve", "--port", "0", *flags]
    with subprocess.Popen(
        command,
        env=environment(home=home, **settings),
        stdout=subprocess.PIPE,
        text=True,
        cwd=home.parent,
    ) as server:
        try:
            ready = next(line for line in server.stdout if "ready" in line)
            yield server, re.search(r"http://[\d.:]+", ready)[0]
        finally:
            server.send_signal(signal.SIGTERM)
            server.wait(60)
