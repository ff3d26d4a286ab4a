"""Ranking over 50,000 findings by the ARR of 10,000 accounts, and keeping that up to date."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from app.cli.client import Client
from app.cli.importing import follow_sync
from benchmarks.asking import ask
from benchmarks.bench import Bench

SIZE = 10_000
READS = 5
ACCOUNT = "111122223333"
FIGURES = "exposure { accountCount arr { amount currency } }"
WHOLE = (
    "exposure { accountCount arr { amount currency } accounts(first: 5) { nodes { name } }"
    " renewals { accountCount arr { amount currency } } }"
)
QUESTIONS = {
    "50 findings by exposure": "{ findings(orderBy: EXPOSURE) { nodes { id } } }",
    "  with counts and ARR": f"{{ findings(orderBy: EXPOSURE) {{ nodes {{ {FIGURES} }} }} }}",
    "  and accounts and renewals": f"{{ findings(orderBy: EXPOSURE) {{ nodes {{ {WHOLE} }} }} }}",
    "groups by exposure": f"{{ findingGroups(orderBy: EXPOSURE) {{ nodes {{ {FIGURES} }} }} }}",
    "50 automations, with the total": "{ exposures(filter: {ownerless: true, callsModel: true})"
    f" {{ total {{ accountCount arr {{ amount }} }} nodes {{ {FIGURES} }} }} }}",
    "reachedBy of 20 accounts": "{ accounts(first: 20) { nodes { overview { reachedBy {"
    " totalCount nodes { automation { name } resources(first: 3) { nodes { name } } } } } } } }",
}


def run(bench: Bench) -> None:
    with bench.tenant("exposure") as client:
        bench.run_import(client, {"accounts.csv": _accounts(SIZE, 0)}, source="crm")
        bench.run_import(client, {"iam.json": _aws_account()})
        edit = partial(bench.run_import, client, source="crm")
        _measure("editing an account, with no links", lambda: edit({"one.csv": _accounts(1, 1)}))
        _measure(f"importing {SIZE:,} links", partial(_link, client))
        _measure("editing an account", lambda: edit({"one.csv": _accounts(1, 2)}))
        counts = ask(client, "{ findings { totalCount } exposures { totalCount } }")
        print(", ".join(f"{one['totalCount']:,} {name}" for name, one in counts.items()))
        for name, operation in QUESTIONS.items():
            _measure(name, partial(ask, client, operation), READS)


def _measure(name: str, work: Callable[[], object], times: int = 1) -> None:
    """CPU time of all the server's processes, PostgreSQL's among them."""
    before = _cpu_seconds()
    for _ in range(times):
        work()
    print(f"{name:36}{(_cpu_seconds() - before) / times:8.2f} s of CPU", flush=True)


def _cpu_seconds() -> float:
    return sum(sum(one.cpu_times()[:4]) for one in psutil.Process().children(recursive=True))


def _link(client: Client) -> None:
    rows = (f"{_bucket(number)}/*,customer-{number}.example" for number in range(SIZE))
    report = client.send_links(Path("map.csv"), "\n".join(("ARN,Customer", *rows)).encode(), {})
    if report["problems"]:
        raise SystemExit(report["problems"][:3])
    follow_sync(client, report["sync"]["id"])


def _accounts(count: int, rise: int) -> str:
    rows = (
        f"{n},Customer {n},customer-{n}.example,{1_000 + n + rise},{'EUR' if n % 5 else 'USD'},"
        f"{2026 + n % 3}-{1 + n % 12:02}-15"
        for n in range(count)
    )
    return "\n".join(("id,name,domain,arr,currency,renewal date", *rows))


def _bucket(name: object) -> str:
    return f"arn:aws:s3:::data-{name}"


def _aws_account() -> str:
    """A function for each customer. One in 100 reads every bucket, and one in 100 a ninth."""
    roles, functions = [], []
    for number in range(SIZE):
        wider = {0: ["*"], 50: [_bucket(f"{1 + number % 9}*")]}.get(number % 100, [])
        readable = [f"{_bucket(number)}/*", *wider]
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": readable}
        role = f"arn:aws:iam::{ACCOUNT}:role/job-{number}"
        roles.append(
            {
                "Arn": role,
                "AssumeRolePolicyDocument": {"Statement": []},
                "RolePolicyList": [
                    {"PolicyName": "own", "PolicyDocument": {"Statement": statement}}
                ],
            }
        )
        hosts = ("https://api.openai.com", "https://partner.example.com")[: 1 + number % 2]
        functions.append(
            {
                "FunctionArn": f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:job-{number}",
                "Role": role,
                "Environment": {"Variables": {f"URL_{at}": url for at, url in enumerate(hosts)}},
            }
        )
    others = {name: [] for name in ("UserDetailList", "GroupDetailList", "Policies")}
    return "\n".join(
        map(json.dumps, (others | {"RoleDetailList": roles}, {"Functions": functions}))
    )
