"""The real JavaScript clients, and the example app, against a real server. See clients/."""

import asyncio
import json
import os
from datetime import timedelta
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest
from graphql import OperationDefinitionNode, parse

from domain.feeds import hub
from domain.identity import sessions

pytestmark = pytest.mark.node

CLIENTS = Path(__file__).parents[2] / "clients"
SUITES = sorted(file.name.partition(".")[0] for file in CLIENTS.glob("tests/*.test.ts"))


async def run(stack, *command, **variables):
    environment = os.environ | {"SPINE_URL": stack.url, "NO_PROXY": "127.0.0.1"} | variables
    process = await asyncio.create_subprocess_exec(
        *command, cwd=CLIENTS, env=environment, stdout=PIPE, stderr=STDOUT
    )
    try:
        async with asyncio.timeout(180):
            output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        pytest.fail(output.decode(), pytrace=False)


@pytest.fixture(scope="module")
async def built(stack):
    """The example app and the shipped operations, through codegen and `tsc --strict`."""
    await run(stack, "npm", "run", "build")


@pytest.fixture(scope="module")
def coverage(tmp_path_factory):
    return tmp_path_factory.mktemp("coverage")


@pytest.mark.parametrize("suite", SUITES)
async def test_suite(suite, stack, built, coverage, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.2)
    if suite == "expiry":
        monkeypatch.setattr(sessions, "ACCESS_LIFETIME", timedelta(seconds=3))

    await run(
        stack,
        "node",
        "--import=./build/tests/harness/browser.js",
        "--test-reporter=spec",
        "--test-force-exit",
        f"build/tests/{suite}.test.js",
        NODE_V8_COVERAGE=str(coverage),
    )


def test_those_suites_ran_all_of_the_example_app(built, coverage):
    examples = {
        file.as_uri(): file.read_text(encoding="utf-8")
        for file in CLIENTS.glob("build/example/src/*.js")
        if file.stem != "generated"
    }
    loaded, functions, called = set(), set(), set()
    for report in coverage.iterdir():
        for script in json.loads(report.read_bytes())["result"]:
            if text := examples.get(script["url"]):
                loaded.add(script["url"])
                for whole, *_ in (function["ranges"] for function in script["functions"]):
                    function = script["url"], text[whole["startOffset"] : whole["endOffset"]]
                    functions.add(function)
                    if whole["count"]:
                        called.add(function)
    operations = [
        definition.name.value
        for file in CLIENTS.glob("example/src/*.graphql")
        for definition in parse(file.read_text(encoding="utf-8")).definitions
        if isinstance(definition, OperationDefinitionNode)
    ]

    assert loaded == examples.keys() != set()
    assert functions - called == set()
    assert [
        name for name in operations if f"{name}Document" not in "".join(examples.values())
    ] == []
