"""Tags as each platform exports them, and the grants that do and do not get at the data."""

import json

from tests.sources.aws import account as aws

SUBSCRIPTION = "/subscriptions/11111111-1111-1111-1111-111111111111"
STORAGE = f"{SUBSCRIPTION}/resourceGroups/data/providers/Microsoft.Storage/storageAccounts/cedar"
TABLE = f"arn:aws:dynamodb:us-east-1:{aws.ACCOUNT}:table/birch"
RBAC = "rbac.authorization.k8s.io"


def amazon():
    rights = {
        "exact": [aws.allow("s3:GetObject", "arn:aws:s3:::alder/reports/*")],
        "any-bucket": [aws.allow("s3:Get*")],
        "admin": [aws.allow()],
        "fenced": [aws.allow(), aws.deny("s3:*", ["arn:aws:s3:::alder", "arn:aws:s3:::alder/*"])],
        "tables": [aws.allow("dynamodb:Query", "arn:aws:dynamodb:*:*:table/b*")],
        "auditor": [aws.allow(["s3:GetBucket*", "dynamodb:Describe*", "ec2:*"])],
        "neighbour": [aws.allow("s3:*", "arn:aws:s3:::alder-logs/*")],
    }
    tagged = [
        {"ResourceARN": arn, "Tags": [{"Key": "acme:Customer", "Value": customer}]}
        for arn, customer in (("arn:aws:s3:::alder", "Alder"), (TABLE, "birch.example"))
    ]
    roles = aws.details(*(aws.role(name, *statements) for name, statements in rights.items()))
    return {"iam.json": roles, "tags.json": {"ResourceTagMappingList": tagged}}


def kubernetes():
    metadata = {"name": "dogwood", "labels": {"customer": "dogwood-schools"}}
    items = [{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}]
    for name, namespace, rule in (
        ("inside", "dogwood", {"resources": ["configmaps"]}),
        ("one-secret", None, {"resources": ["secrets"], "resourceNames": ["db"]}),
        ("watcher", None, {"resources": ["pods", "events"]}),
        ("elsewhere", "other", {"resources": ["*"]}),
    ):
        kind, named = "Role" if namespace else "ClusterRole", {"name": name, "namespace": namespace}
        head = {"apiVersion": f"{RBAC}/v1", "metadata": named}
        binding = {
            "roleRef": {"kind": kind, "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "ops"}],
        }
        items += [
            head | {"kind": kind, "rules": [{"apiGroups": [""], "verbs": ["get"], **rule}]},
            head | {"kind": f"{kind}Binding", **binding},
        ]
    return {"cluster.json": {"apiVersion": "v1", "kind": "List", "items": items}}


def azure():
    blobs = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs/read"
    authorization = f"{SUBSCRIPTION}/providers/Microsoft.Authorization"
    definitions, assignments = [], []
    for number, (name, permission) in enumerate(
        {
            "blob-reader": {"dataActions": [blobs]},
            "contributor": {"actions": ["*"]},
            "reader": {"actions": ["*/read"]},
            "vault-user": {"dataActions": ["Microsoft.KeyVault/vaults/secrets/getSecret/action"]},
        }.items()
    ):
        key = f"00000000-0000-0000-0000-00000000001{number}"
        role = {"id": f"{authorization}/roleDefinitions/{key}", "roleName": name}
        definitions.append(
            role | {"type": "Microsoft.Authorization/roleDefinitions", "permissions": [permission]}
        )
        assignments.append(
            {
                "id": f"{authorization}/roleAssignments/{key}",
                "type": "Microsoft.Authorization/roleAssignments",
                "roleDefinitionId": role["id"],
                "scope": SUBSCRIPTION,
                "principalId": key,
                "principalName": name,
                "principalType": "ServicePrincipal",
            }
        )
    store = {"id": STORAGE, "name": "cedar", "type": "Microsoft.Storage/storageAccounts"}
    resources = [store | {"location": "uksouth", "tags": {"Customer": "c"}}]
    return {"roles.json": definitions, "assignments.json": assignments, "resources.json": resources}


async def test_a_tag_rule_and_wildcards_on_each_platform(acme):
    names = ("a,Alder,", "b,Birch,birch.example", "c,Cedar,", "d,Dogwood Schools,")
    files = {name: json.dumps(one) for name, one in (amazon() | kubernetes() | azure()).items()}
    files["accounts.csv"] = "\n".join(("id,name,domain", *names))
    assert (await acme.upload(files)).json()["refused"] == []
    await acme.settled()
    await acme.start("addDataTagRule", tag='"customer"')

    found = await acme.all(
        "exposures", "automation { name } exposure { accounts { nodes { sourceId } } }"
    )

    assert {
        one["automation"]["name"]: "".join(
            account["sourceId"] for account in one["exposure"]["accounts"]["nodes"]
        )
        for one in found
    } == {
        "exact": "a",
        "any-bucket": "a",
        "admin": "ab",
        "fenced": "b",
        "tables": "b",
        "blob-reader": "c",
        "contributor": "c",
        "inside": "d",
        "one-secret": "d",
    }
