"""A server's log is two files of bounded size."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def previous(log: Path) -> Path:
    return log.with_suffix(".previous.log")


def rotate_if_over(log: Path, most_bytes: int) -> None:
    """By copying, since the server keeps its file open. A full disk only loses the copy."""
    with suppress(OSError):
        if log.stat().st_size > most_bytes:
            try:
                shutil.copyfile(log, previous(log))
            finally:
                os.truncate(log, 0)
