"""A real `spine serve` in a home of its own, used through its API."""

import asyncio
import json
import os
import socket
import statistics
import sys
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncpg
import psutil

from app.cli.client import Client, Json, client_for
from app.cli.importing import follow_sync
from app.cli.operator import admit, on_database
from app.deployment import Deployment, deployed
from app.local.children import Child
from app.local.home import Home
from app.local.sign_in import find_sign_in
from app.settings import Settings
from models.database import create_engine

SPINE = (sys.executable, "-m", "app.cli")
MOST_FOR_A_REPEAT, MOST_FOR_TEN_TIMES = 1 / 3, 12


@dataclass(frozen=True)
class Run:
    sync: Json
    seconds: float  # from the first byte sent until it is published

    def between(self, first: str, following: str) -> float:
        """From one stage's start to another's, which includes the commit in between."""
        starts = {one["stage"]: one["startedAt"] for one in self.sync["checkpoints"]}
        begun, ended = map(datetime.fromisoformat, (starts[first], starts[following]))
        return (ended - begun).total_seconds()


@dataclass(frozen=True)
class Bench:
    folder: Path
    url: str
    deployment: Deployment
    environment: Mapping[str, str]  # of its server

    def token(self, slug: str, user: str = "bench") -> str:
        return on_database(admit(self.deployment, slug, user, 1))

    @contextmanager
    def tenant(self, slug: str) -> Iterator[Client]:
        with client_for(self.url, self.token(slug)) as client:
            yield client

    @contextmanager
    def listening(
        self, name: str, command: Sequence[str | Path], environment: Mapping[str, str]
    ) -> Iterator[str]:
        """Another server, whose last argument is to be its port. Gives its address."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with Child(name, [*command, str(port)], environment) as server:
            while server.wait(0.1) is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
            yield f"http://127.0.0.1:{port}"

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[asyncpg.Connection]:
        """As the database's owner, outside any transaction."""
        engine = create_engine(self.deployment.owner_url)
        async with engine.connect() as pooled:
            yield (await pooled.get_raw_connection()).driver_connection
        await engine.dispose()

    def run_sql(self, script: str) -> None:
        async def run() -> None:
            async with self.connected() as connection:
                await connection.execute(script)

        asyncio.run(run())

    def process(self, command: str) -> psutil.Process:
        """The server's `api` or `worker`."""
        ours = psutil.Process().children(recursive=True)
        return next(one for one in ours if command in one.cmdline())

    def worker_peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process('worker').pid}/status").read_text(encoding="utf-8")
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def run_import(self, client: Client, files: Mapping[str, str], **choices: str) -> Run:
        for name, text in files.items():
            (self.folder / name).write_text(text, encoding="utf-8")
        begun = time.perf_counter()
        receipt = client.upload([self.folder / name for name in files], choices)
        if receipt["refused"]:
            raise SystemExit(json.dumps(receipt["refused"]))
        sync = follow_sync(client, receipt["syncs"][0]["id"])
        if sync["status"] != "COMPLETED" or sync["metrics"]["recordsQuarantined"]:
            raise SystemExit(json.dumps(sync))
        return Run(sync, time.perf_counter() - begun)


@contextmanager
def running_bench(*, embeds: bool = False) -> Iterator[Bench]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        home = Home(folder / "home")
        inherited = {key: value for key, value in os.environ.items() if key[:6] != "SPINE_"}
        argv = [*SPINE, "serve", "--port", "0"]
        environment = inherited | {
            "SPINE_HOME": str(home.path),
            "SPINE_REQUESTS_PER_CREDENTIAL": "10000000",
            "SPINE_REQUESTS_PER_ADDRESS": "10000000",
        }
        if embeds:
            environment |= {k: v for k, v in os.environ.items() if k.startswith("SPINE_EMBEDDING_")}
        else:
            environment["SPINE_EMBEDDING_MODEL"] = "off"
        with Child("spine serve", argv, environment, log=folder / "serve.log") as server:
            while "ready" not in (folder / "serve.log").read_text():
                if server.wait(0.1) is not None:
                    raise SystemExit((folder / "serve.log").read_text())
            with deployed(Settings.model_construct(home=home.path), print) as deployment:
                yield Bench(folder, find_sign_in(home).url, deployment, environment)


def p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def at_most(figure: float, target: float) -> str:
    return f"{figure:.3g}; target, at most {target:.3g}: {verdict(figure <= target)}"


def at_least(figure: float, target: float) -> str:
    return f"{figure:.3g}; target, at least {target:.3g}: {verdict(figure >= target)}"


def report_repeats(first: Run, unchanged: Run, changed: Run) -> None:
    for label, run in (("unchanged", unchanged), ("1% changed", changed)):
        share = at_most(run.seconds / first.seconds, MOST_FOR_A_REPEAT)
        print(f"  again, {label}, {run.seconds:.1f} s, as a share of the first time: {share}")


def report_growth(tenth: Run, whole: Run) -> None:
    growth = at_most(whole.seconds / tenth.seconds, MOST_FOR_TEN_TIMES)
    print(f"  times what a tenth of it takes, {tenth.seconds:.1f} s: {growth}")
