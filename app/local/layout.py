"""Where a home's servers keep their data and sockets."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.local.account import Account
from app.local.errors import LocalServerError
from app.local.home import Home
from app.local.log_files import previous

ROOT_DATA = Path("/var/lib/spine")

# With the socket's name this stays under the limit of 103 bytes on macOS and 107 on Linux.
# Other characters mean something in URLs or in the servers' settings.
_FIT_FOR_SOCKETS = re.compile(r"[\w./-]{1,88}", re.ASCII)


class Layout:
    """`HOME/servers` is a folder, or a link to one if the servers' account cannot enter HOME."""

    def __init__(self, home: Home, account: Account) -> None:
        self.home = home
        self.account = account
        self._entry = home.path / "servers"

    @property
    def folder(self) -> Path:
        return self._entry.resolve()

    @property
    def database(self) -> Path:
        return self.folder / "postgres"

    @property
    def sockets(self) -> Path:
        beside_data = self.folder / "run"
        if _FIT_FOR_SOCKETS.fullmatch(str(beside_data)):
            return beside_data
        # The secret keeps others from taking the name first. TMPDIR may itself be too deep.
        name = hashlib.sha256(os.fsencode(beside_data) + self.home.secret("sockets").encode())
        return Path("/tmp", f"spine-{name.hexdigest()[:20]}")

    def log(self, server: str) -> Path:
        """An empty log for this run. The last run's is kept beside it."""
        log = self.home.private_folder("logs") / f"{server}.log"
        with suppress(FileNotFoundError):
            log.replace(previous(log))
        log.touch()
        return log

    @contextmanager
    def prepared(self) -> Iterator[None]:
        """Make the folders. Only the holder of the home's lock may."""
        if self._entry.is_symlink():
            self._check_link()
        elif self._entry.exists() or self.account.can_reach(self.home.path):
            make_reachable_folder(self._entry)
        else:
            self._link_outside()
        if self.database.exists() and not self.account.can_reach(self.database):
            raise LocalServerError(
                f"The servers' account (user id {self.account.uid}) cannot enter {self.database}. "
                "Run Spine as the user who made this home, with the folders above it as they "
                "were then, or choose another SPINE_HOME."
            )
        sockets = self.sockets
        self._claim(sockets)
        try:
            yield
        finally:
            with suppress(OSError):
                sockets.rmdir()

    def _claim(self, folder: Path) -> None:
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            self.account.give(folder)
        found = folder.lstat()
        private = stat.S_ISDIR(found.st_mode) and not found.st_mode & 0o077
        if not private or found.st_uid != self.account.uid:
            raise LocalServerError(
                f"{folder} is not a private folder of the servers' account. "
                "Remove it and start again."
            )

    def _link_outside(self) -> None:
        make_reachable_folder(ROOT_DATA)
        _remove_data_of_deleted_temporary_homes()
        folder = ROOT_DATA / secrets.token_hex(8)
        make_reachable_folder(folder)
        self._entry.symlink_to(folder)
        (folder / "home").symlink_to(self.home.path)

    def _check_link(self) -> None:
        if not self.folder.is_dir():
            raise LocalServerError(
                f"This home's data was in {self.folder}, which is gone. "
                f"Restore it, or remove {self._entry} to start with an empty database."
            )
        way_back = self.folder / "home"
        if not way_back.is_symlink() or way_back.resolve() == self.home.path:
            return
        if _is_in_use(self.folder):
            raise LocalServerError(
                f"{self.home.path} is a copy of {way_back.readlink()} and would share its data. "
                f"Remove {self._entry} to start with an empty database."
            )
        way_back.unlink()  # the home was moved
        way_back.symlink_to(self.home.path)


def make_reachable_folder(folder: Path) -> None:
    """Make a folder that the servers' account can enter, whatever the umask."""
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        folder.chmod(0o755)


def _is_in_use(folder: Path) -> bool:
    return (folder / "home" / "servers").resolve() == folder.resolve()


def _remove_data_of_deleted_temporary_homes() -> None:
    # Any other missing home may be on a disk that is not mounted, so its data stays.
    temporary = Path(tempfile.gettempdir()).resolve()
    for folder in ROOT_DATA.iterdir():
        with suppress(OSError):  # another start is making or removing this one
            if (folder / "home").readlink().is_relative_to(temporary) and not _is_in_use(folder):
                shutil.rmtree(folder)
