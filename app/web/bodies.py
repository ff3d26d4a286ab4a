"""An upload arrives by way of the disk, so that one that proves too long was never in memory."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import PureWindowsPath

from anyio import SpooledTemporaryFile
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.types import Message

from domain.registry.text import tidy

_PIECE_BYTES = 1024 * 1024
_MOST_FILES = 1_000
_MOST_FIELDS = 20  # each is held in memory


async def whole_body(request: Request) -> bytes:
    async with _spooled(request) as spool:
        return await spool.read()


@asynccontextmanager
async def whole_form(request: Request) -> AsyncIterator[FormData]:
    """Starlette's parser keeps every small file in memory, so it starts when all have arrived."""
    async with _spooled(request) as spool:

        async def receive() -> Message:
            piece = await spool.read(_PIECE_BYTES)
            return {"type": "http.request", "body": piece, "more_body": bool(piece)}

        arrived = Request(request.scope, receive)
        async with arrived.form(max_files=_MOST_FILES, max_fields=_MOST_FIELDS) as form:
            yield form


def files_in(form: FormData) -> Iterator[tuple[str, UploadFile]]:
    """Each with its name, which some browsers send with its folder."""
    for _, part in form.multi_items():
        if isinstance(part, UploadFile):
            yield tidy(PureWindowsPath(part.filename or "").name)[-255:] or "upload", part


@asynccontextmanager
async def _spooled(request: Request) -> AsyncIterator[SpooledTemporaryFile[bytes]]:
    async with SpooledTemporaryFile(max_size=_PIECE_BYTES) as spool:
        async for chunk in request.stream():
            await spool.write(chunk)
        await spool.seek(0)
        yield spool
