"""How long one tenant's small import takes while another tenant keeps the worker busy."""

import time
from collections.abc import Mapping
from itertools import count
from statistics import median

from app.cli.client import Client
from benchmarks.aws import ACCOUNT, account_export
from benchmarks.bench import Bench

SMALL, LARGE = 20, 50_000
QUEUED = 100
ACCOUNTS, FUNCTIONS = 3, 2_000
_PAUSE_SECONDS = 0.2
_UNFINISHED = "{ syncs(filter: {statuses: [PENDING, RUNNING]}) { totalCount } }"
_serial = count()


def run(bench: Bench) -> None:
    print(f"An import of {SMALL} records, from upload to published")
    with bench.tenant("small") as small, bench.tenant("large") as large:
        _report("alone", [_small_import(bench, small) for _ in range(11)][1:])
        for label, imports in _backlogs().items():
            for files in imports:
                for name, text in files.items():
                    (bench.folder / name).write_text(text)
                large.upload([bench.folder / name for name in files], _choices(files))
            times = []
            while _is_busy(large):
                times.append(_small_import(bench, small))
                time.sleep(_PAUSE_SECONDS)
            _report(f"beside {label}", times)


def _backlogs() -> dict[str, list[dict[str, str]]]:
    export = account_export(FUNCTIONS)
    return {
        f"{QUEUED} queued imports": [{"deals.csv": _deals(SMALL)} for _ in range(QUEUED)],
        f"an import of {LARGE:,} records": [{"deals.csv": _deals(LARGE)}],
        # One's packs are sealed while the next is read, which takes two threads.
        f"{ACCOUNTS} AWS accounts": [
            {name: text.replace(ACCOUNT, f"{number:012}") for name, text in export.items()}
            for number in range(1, ACCOUNTS + 1)
        ],
    }


def _choices(files: Mapping[str, str]) -> dict[str, str]:
    return {"type": "deal", "source": "crm"} if "deals.csv" in files else {}


def _small_import(bench: Bench, client: Client) -> float:
    files = {"deals.csv": _deals(SMALL)}
    return bench.run_import(client, files, **_choices(files)).seconds


def _deals(size: int) -> str:
    batch = next(_serial)
    rows = (f"{batch}-{n},Deal {batch}-{n},{100 + n}" for n in range(size))
    return "\n".join(("id,name,amount", *rows))


def _is_busy(client: Client) -> bool:
    [result] = client.results(_UNFINISHED, {})
    return bool(result["data"]["syncs"]["totalCount"])


def _report(label: str, times: list[float]) -> None:
    print(f"  {label:36} median {median(times):5.2f} s, worst {max(times):5.2f} s, of {len(times)}")
