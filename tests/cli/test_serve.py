import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from app.operations import FOLDER
from tests.harness.commands import served, spine, spine_process

ROOT = Path(__file__).parents[2]
SYNCS = "{ syncs { totalCount } }"


def demo(home, operation, run=spine, **options):
    result = run("query", "--tenant", "demo", operation, home=home, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)["data"]


def commands_and_environments(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # PostgreSQL's come and go
            yield process.cmdline(), process.environ()


@pytest.mark.slow
def test_the_demo_serves_its_examples_stops_cleanly_and_keeps_its_data(tmp_path):
    home = tmp_path / "home"
    provider = {"url": "http://127.0.0.1", "client_id": "spine", "client_secret": "hush-hush"}
    settings = {f"providers__staff__{name}": value for name, value in provider.items()}
    settings |= dict.fromkeys(("public_url", "return_urls"), "http://127.0.0.1")
    with served(home, "--demo", **settings) as (server, url):
        examples = [file for file in FOLDER.glob("examples/*") if "live" not in file.name]
        answers = {file.name: json.dumps(demo(home, file)) for file in examples}
        own = json.loads(spine("query", SYNCS, home=home).stdout)
        before = demo(home, SYNCS)
        scrape = httpx.get(f"{url}/metrics", trust_env=False)
        second = spine_process("serve", "--port", "0", home=home)
        processes = psutil.Process(server.pid).children(recursive=True)
        started = list(commands_and_environments(processes))
        [api] = [variables for command, variables in started if "api" in command]
        told = [variables for _, variables in started if "hush-hush" in variables.values()]

    assert server.returncode == 0
    assert psutil.wait_procs(processes, timeout=10)[1] == []
    assert [name for name, answer in answers.items() if '"nodes": [{' not in answer] == []
    assert '"fictional": true' in answers["1_accounts.graphql"]
    assert '"field": "arr", "value": {"amount": "196000"' in answers["2_one_customer.graphql"]
    assert "health fell from 82 to 55" in answers["3_signals.graphql"]
    assert "2 account records into Alder Freight" in answers["8_review_queue.graphql"]
    assert own["data"]["syncs"]["totalCount"] == 0
    assert "already running" in second.stderr
    assert [name for name in api if "DATABASE" in name] == ["SPINE_API_DATABASE_URL"]
    assert told == [api]
    assert "spine_circuit_breaker_trips_total 1.0" in scrape.text

    token = spine_process(
        "token", "--tenant", "demo", "--user", "reader", "--role", "viewer", home=home
    )
    with served(home, "--demo"):
        again = spine("query", SYNCS, home=home, token=token.stdout.strip())
    assert json.loads(again.stdout)["data"] == before


@pytest.mark.slow
@pytest.mark.long
def test_the_wheel_serves_the_demo_outside_the_checkout(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, capture_output=True)

    venv, program = tmp_path / "venv", tmp_path / "venv/bin/spine"
    if shutil.which("uv"):  # as `make install` does, whose downloads it then reuses
        run("uv", "venv", "--python", sys.executable, venv)
        run("uv", "build", "--wheel", "--python", venv, "--out-dir", tmp_path, ROOT)
        install = ("uv", "pip", "install", "--python", venv)
    else:
        run(sys.executable, "-m", "venv", venv)
        run(venv / "bin/pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        install = (venv / "bin/pip", "install", "--no-compile")
    [wheel] = tmp_path.glob("*.whl")
    run(*install, "--constraint", ROOT / "constraints.txt", wheel)

    with served(tmp_path / "home", "--demo", program=program) as (_, url):
        signals = demo(
            tmp_path / "home", "{ signals { totalCount } }", spine_process, program=program
        )
        flags = ("--tenant", "local", "--link")
        link = spine_process("token", *flags, home=tmp_path / "home", program=program).stdout
        page = httpx.get(url, trust_env=False).text

    address, token = link.strip().split("#token=")
    assert (address, token.count(".")) == (f"{url}/", 2)
    assert signals["signals"]["totalCount"] > 0
    names = zipfile.ZipFile(wheel).namelist()
    assert not any(name.startswith("graphql/") or "node_modules" in name for name in names)
    if shutil.which("npm"):
        [script] = re.findall(r'<script[^>]* src="\./([^"]+)"', page)
        built = {f"app/web/bundle/{name}" for name in (script, "graphiql.html", "licenses.md")}
        assert built <= set(names)
    else:
        assert "It needs Node.js" in page
