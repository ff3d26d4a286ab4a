"""Building a wheel, even an editable one, builds the console first."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ConsoleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A failure stops nothing: the rest of Spine works, and says why it has no console.
        subprocess.run([sys.executable, Path(self.root, "console/build.py")], check=False)
