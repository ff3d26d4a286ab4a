"""The `spine` command, as real processes."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

SPINE = Path(sys.executable).with_name("spine")


def environment(**settings):
    ours = ("SPINE_", "OTEL_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    given = {
        (name if name.startswith(ours) else f"SPINE_{name.upper()}"): str(value)
        for name, value in settings.items()
    }
    return inherited | {"COLUMNS": "200", "SPINE_EMBEDDING_MODEL": "off"} | given


def spine(*arguments, program=SPINE, **settings):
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
