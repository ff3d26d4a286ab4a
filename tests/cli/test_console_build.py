"""console/build.py, on a tiny checkout, with stand-ins for Node and npm."""

import shutil
import subprocess
import sys
from pathlib import Path

NPM = """case $1 in
  ci) /bin/mkdir node_modules ;;
  run) echo build >> ../calls; [ ! -e ../broken ] || { echo "no such module"; exit 1; } ;;
esac"""


def test_it_builds_once_for_each_change_and_otherwise_leaves_the_cause(tmp_path):
    for folder in ("console", "app/web/bundle", "bin"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("build.py", "package.json", "package-lock.json", ".npmrc"):
        shutil.copy(Path(__file__).parents[2] / "console" / name, tmp_path / "console")
    failure = tmp_path / "app/web/bundle/failure.txt"

    def install(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    def build():
        command = [sys.executable, tmp_path / "console/build.py"]
        result = subprocess.run(command, env={"PATH": tmp_path / "bin"}, capture_output=True)
        return failure.read_text() if result.returncode else "built"

    assert "found no node or npm" in build()
    install("npm", NPM)
    install("node", "echo v20.9.0")
    assert "20.19 or later, and npm, but found Node.js 20.9.0" in build()
    install("node", "echo v22.12.0")
    assert [build(), build()] == ["built", "built"]
    assert (tmp_path / "calls").read_text().split() == ["build"]
    (tmp_path / "broken").touch()
    (tmp_path / "schema.graphql").write_text("type Query")
    assert build().endswith("failed.\nno such module\n")
