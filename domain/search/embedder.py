"""A process's embedding model, which loads in the background and may never arrive."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from domain.search.model import Model

OFF = "off"
RETRY_SECONDS = 300

log = structlog.get_logger()


class Embedder:
    def __init__(self, source: str, cutoff: float) -> None:
        self._source = source
        self.cutoff = cutoff  # the least similarity that is a match
        self.model: Model | None = None
        self.has_failed = False

    @property
    def is_on(self) -> bool:
        return self._source.casefold() != OFF

    @property
    def name(self) -> str:
        """Members are not told where a folder is."""
        return Path(self._source).name if Path(self._source).is_absolute() else self._source

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Neither entering nor leaving waits for a download."""
        ended = threading.Event()
        if self.is_on:
            threading.Thread(target=self._load, args=(ended,), daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _load(self, ended: threading.Event) -> None:
        while self.model is None and not ended.is_set():
            try:
                self.model = Model(self._source)
            except Exception as error:
                if not self.has_failed:
                    log.warning(
                        "the embedding model did not load, so search is by words alone",
                        model=self._source,
                        error=error,
                    )
                self.has_failed = True
                ended.wait(RETRY_SECONDS)
