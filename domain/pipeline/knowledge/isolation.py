"""Reads a file in a process of its own, so that no file can stall, exhaust or crash a worker."""

import os
import subprocess
import sys

import orjson

from domain.errors import Invalid
from domain.knowledge.formats import Format
from domain.knowledge.splitting import Piece
from domain.pipeline.knowledge import readers

_HARMLESS_BYTES = 20_000  # of plain text or Markdown, which is read sooner than a process starts
_GZIP = b"\x1f\x8b"
_PASSED_ON = ("PYTHONPATH", "LD_LIBRARY_PATH")  # and so none of the worker's secrets


def read_file(format_: Format, content: bytes) -> list[Piece]:
    """Blocks. `Invalid` says why a file cannot be read."""
    is_small = len(content) <= _HARMLESS_BYTES and not content.startswith(_GZIP)
    if is_small and format_ in (Format.TEXT, Format.MARKDOWN):
        return readers.read_pieces(format_, content)
    try:
        reader = subprocess.run(
            [sys.executable, "-P", "-m", readers.__name__, format_],
            input=content,
            capture_output=True,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            timeout=readers.MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Invalid(f"reading it takes more than {readers.MOST_SECONDS} s: split it up") from None
    if reader.returncode < 0:
        raise Invalid("it is damaged, or too complex to read within the limit on memory")
    if reader.returncode:
        raise RuntimeError(f"the reader could not run: {reader.stderr[-500:]!r}")
    outcome = orjson.loads(reader.stdout)
    if isinstance(outcome, str):
        raise Invalid(outcome)
    return [Piece(*piece) for piece in outcome]
