"""The folder that holds one local installation's secrets, logs and data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from app.local.errors import LocalServerError


def default_home() -> Path:
    return user_data_path("spine", appauthor=False)


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()

    def private_folder(self, name: str) -> Path:
        folder = self.path / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def secret(self, name: str, first: str | None = None) -> str:
        """Made on first use, at random and URL-safe unless it is given, and the same ever after."""
        try:
            file = self.private_folder("secrets") / name
            if not file.exists():
                _write_once(file, first or secrets.token_urlsafe(32))
            return file.read_text().strip()
        except OSError as error:
            raise LocalServerError(
                f"Could not keep a secret ({name}) in {self.path}: {error.strerror}. "
                "Set SPINE_HOME to a folder of your own with free space."
            ) from error

    def find_secret(self, name: str) -> str | None:
        """Without making it."""
        file = self.path / "secrets" / name
        return file.read_text().strip() if file.exists() else None

    def forget_secret(self, name: str) -> None:
        (self.path / "secrets" / name).unlink(missing_ok=True)


def _write_once(file: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole and never replaces, so the first of two racers wins.
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)
