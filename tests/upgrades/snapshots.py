"""What a release leaves for later ones, in a folder named for its version."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Snapshot:
    folder: Path

    @property
    def backup(self):
        """What that release's `spine backup` wrote. Its secrets guard nothing else."""
        return self.folder / "backup.zip"

    def read(self, name):
        content = (self.folder / name).read_bytes()
        return json.loads(lzma.decompress(content) if name.endswith(".xz") else content)

    def write(self, name, value):
        content = f"{json.dumps(value, indent=1)}\n".encode()
        packed = lzma.compress(content) if name.endswith(".xz") else content
        (self.folder / name).write_bytes(packed)


def stored_snapshots():
    return [Snapshot(backup.parent) for backup in sorted(FOLDER.glob("*/backup.zip"))]
