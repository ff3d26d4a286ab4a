"""An AWS account of functions, each with its own role and bucket. A fifth also read `*`."""

import json
from typing import Any

from benchmarks.bench import Bench, report_growth, verdict

ACCOUNT = "111122223333"
FUNCTIONS, MOST_SECONDS = 1_000, 10


def run(bench: Bench) -> None:
    print("An AWS account, from upload to published")
    runs = []
    for size in (FUNCTIONS, 10 * FUNCTIONS):
        with bench.tenant(f"aws-{size}") as client:
            done = bench.run_import(client, account_export(size))
        runs.append(done)
        counted = done.sync["metrics"]
        print(
            f"  {size:6,} functions {done.seconds:6.1f} s: "
            f"{counted['entitiesCreated']:,} entities, "
            f"{counted['authorityPathsCreated']:,} paths, {counted['evidencePacksSealed']:,} packs"
        )
    print(f"  target, under {MOST_SECONDS} s: {verdict(runs[0].seconds < MOST_SECONDS)}")
    report_growth(*runs)


def account_export(size: int) -> dict[str, str]:
    roles = list(map(_role, range(size)))
    functions = [
        {
            "FunctionName": f"function-{number}",
            "FunctionArn": f"arn:aws:lambda:eu-west-1:{ACCOUNT}:function:function-{number}",
            "Runtime": "python3.13",
            "Role": role["Arn"],
        }
        for number, role in enumerate(roles)
    ]
    details = {"UserDetailList": [], "GroupDetailList": [], "RoleDetailList": roles, "Policies": []}
    return {"iam.json": json.dumps(details), "lambda.json": json.dumps({"Functions": functions})}


def _role(number: int) -> dict[str, Any]:
    bucket = f"arn:aws:s3:::bucket-{number}"
    statements = [_allow(["s3:GetObject", "s3:PutObject"], Resource=f"{bucket}/*")]
    if number % 5 == 0:
        statements.append(_allow(["s3:GetObject"], Resource="*"))
    trust = _allow(["sts:AssumeRole"], Principal={"Service": "lambda.amazonaws.com"})
    return {
        "RoleName": f"role-{number}",
        "RoleId": f"AROA{number:017}",
        "Arn": f"arn:aws:iam::{ACCOUNT}:role/role-{number}",
        "Path": "/",
        "CreateDate": "2024-01-01T00:00:00Z",
        "AssumeRolePolicyDocument": _policy([trust]),
        "RolePolicyList": [{"PolicyName": "data", "PolicyDocument": _policy(statements)}],
        "AttachedManagedPolicies": [],
        "InstanceProfileList": [],
    }


def _allow(actions: list[str], **rest: Any) -> dict[str, Any]:
    return {"Effect": "Allow", "Action": actions, **rest}


def _policy(statements: list[dict[str, Any]]) -> dict[str, Any]:
    return {"Version": "2012-10-17", "Statement": statements}
