"""A file as it arrived, within the limits."""

import gzip
import io
import math
import zlib
from dataclasses import dataclass
from functools import cached_property

import charset_normalizer

from domain.errors import TooLarge, UnreadableFile

_PIECE_BYTES = 256 * 1024


class NotText(UnreadableFile):
    pass


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 512 * 1024 * 1024  # after decompression
    records: int = 2_000_000
    nesting: int = 64


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    received: bytes
    limits: Limits = Limits()

    @cached_property
    def content(self) -> bytes:
        self._check_size(len(self.received))
        if not self.received.startswith(b"\x1f\x8b"):
            return self.received
        try:
            with gzip.open(io.BytesIO(self.received)) as unpacked:
                while unpacked.read(_PIECE_BYTES):  # measured first, so that too much is never held
                    self._check_size(unpacked.tell())
                size = unpacked.tell()
                unpacked.seek(0)
                return unpacked.read(size)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableFile(self.name, f"the gzip data is damaged ({error})") from error

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def encoding(self) -> str:
        return self._decoded[1]

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        # The first encoding that fits wins. Judged on a larger sample, by how plausible the text
        # looks, short files of valid UTF-8 come out as something else.
        decoded = charset_normalizer.from_bytes(
            self.content,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=math.inf,  # or a first character such as # would look implausible
            preemptive_behaviour=False,
        ).best()
        if decoded is None:
            raise NotText(self.name, "this is not text in UTF-8, UTF-16 or Windows-1252")
        return str(decoded), decoded.encoding

    def check_record_count(self, count: int) -> None:
        if count > self.limits.records:
            raise TooLarge(f"{self.name}: over the limit of {self.limits.records:,} records")

    def too_deep(self) -> TooLarge:
        return TooLarge(f"{self.name}: nested over the limit of {self.limits.nesting} levels")

    def _check_size(self, size: int) -> None:
        if size > self.limits.upload_bytes:
            raise TooLarge(f"{self.name}: over the limit of {self.limits.upload_bytes:,} bytes")
