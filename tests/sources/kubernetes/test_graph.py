import pytest

from tests.sources.kubernetes.cluster import (
    Source,
    account,
    binding,
    deployment,
    live,
    namespace,
    obj,
    role,
    rule,
    subject,
)

WEB = "ServiceAccount/shop/web"
WORKLOAD = "Deployment/shop/web"
RBAC_GROUP = "rbac.authorization.k8s.io"


def bound(*roles, at="b"):
    return Source(binding(at, "ClusterRole r", subject("shop/web")), *roles)


@pytest.mark.parametrize(
    ("granted", "at", "name", "breadth", "sensitivity"),
    [
        (rule("*", group="*"), "b", "all resources cluster-wide", 4, "restricted"),
        (rule("*", group="*"), "a/b", "all resources in namespace a", 3, "restricted"),
        (rule("*"), "b", "all core resources cluster-wide", 3, "restricted"),
        (rule("*", group="apps"), "a/b", "all apps resources in namespace a", 2, "internal"),
        (rule(), "b", "secrets cluster-wide", 2, "restricted"),
        (rule(group="*"), "b", "secrets of any API group cluster-wide", 2, "restricted"),
        (rule(group="x.io"), "b", "secrets.x.io cluster-wide", 2, "internal"),
        (rule(resourceNames=["db"]), "a/b", "secrets named db in namespace a", 0, "restricted"),
        (rule("*/token"), "b", "token of all core resources cluster-wide", 2, "restricted"),
        (rule("*/scale", group="*"), "b", "scale of all resources cluster-wide", 2, "internal"),
        (rule("roles", group=RBAC_GROUP), "b", f"roles.{RBAC_GROUP} cluster-wide", 2, "restricted"),
        (rule("nodes/proxy"), "b", "nodes/proxy cluster-wide", 2, "restricted"),
        (rule("nodes/proxy"), "a/b", "nodes/proxy in namespace a", 1, "internal"),
        (rule("pods/log"), "a/b", "pods/log in namespace a", 1, "internal"),
        ({"nonResourceURLs": ["/logs/*"], "verbs": ["get"]}, "b", "URL /logs/*", 1, "internal"),
    ],
)
def test_a_pattern_is_named_and_rated(granted, at, name, breadth, sensitivity):
    source = bound(role("r", granted), at=at)
    [(_, _, resource)] = source.paths(WEB)
    rated = [source[resource][field] for field in ("name", "breadth", "sensitivity")]
    assert rated == [name, breadth, sensitivity]


def test_verbs_add_up_per_pattern():
    rules = rule(verbs=["list"]), rule(), rule("pods"), rule("pods", ["*"]), rule("pods/*")
    assert bound(role("r", *rules)).reach(WEB) == {
        "secrets cluster-wide": ["get", "list"],
        "pods cluster-wide (running code)": ["*"],
    }


def test_an_empty_resource_name_allows_only_requests_that_have_none():
    source = bound(role("r", rule(verbs=["get", "list"], resourceNames=[""])))
    assert source.reach(WEB) == {"secrets with no name cluster-wide": ["get", "list"]}


@pytest.mark.parametrize(
    ("operator", "selected"),
    [("In", "a"), ("NotIn", "b none"), ("Exists", "a b"), ("DoesNotExist", "none")],
)
def test_aggregation_selects_by_expression(operator, selected):
    selector = {"matchExpressions": [{"key": "tier", "operator": operator, "values": ["a"]}]}
    source = bound(
        role("r", aggregationRule={"clusterRoleSelectors": [selector]}),
        live(role("none", rule("none"))),
        *(role(tier, rule(tier), metadata={"labels": {"tier": tier}}) for tier in "ab"),
    )
    assert sorted(source.reach(WEB)) == [f"{name} cluster-wide" for name in selected.split()]


def test_an_aggregated_role_keeps_its_rules_only_if_a_cluster_filled_them_in():
    everything = {"clusterRoleSelectors": [{}]}
    aggregated = role("r", rule(), aggregationRule=everything)
    assert bound(aggregated, live(role("loop", aggregationRule=everything))).reach(WEB) == {}
    assert bound(live(aggregated)).reach(WEB) == {"secrets cluster-wide": ["get"]}


def test_what_is_only_referred_to_is_a_placeholder():
    subjects = subject("shop/web"), subject("ada", "User"), subject("nowhere")
    source = Source(binding("b", "ClusterRole r", *subjects))
    placeholders = {name for name, node in source.nodes.items() if node.placeholder}
    assert placeholders == {WEB, "User/ada", "ClusterRole/r"}
    assert source.scan.warnings == [
        "ClusterRole/r is bound but not imported, so what it grants is unknown",
        "ClusterRoleBinding/b: a ServiceAccount subject has no namespace, so it names nobody",
    ]


def test_accounts_join_only_the_groups_that_a_binding_names():
    groups = (subject(f"system:serviceaccounts:{name}", "Group") for name in ("shop", "other"))
    source = Source(account("shop/web"), binding("b", "ClusterRole r", *groups))
    assert source.targets(WEB, "MEMBER_OF") == ["Group/system:serviceaccounts:shop"]


@pytest.mark.parametrize(
    ("on_account", "on_pod", "mounted"),
    [(None, None, True), (False, None, False), (False, True, True), (True, False, False)],
)
def test_the_pod_decides_on_its_token_before_the_account(on_account, on_pod, mounted):
    source = Source(
        account("shop/web", automountServiceAccountToken=on_account),
        deployment("shop/web", serviceAccount="web", automountServiceAccountToken=on_pod),
    )
    assert source[WORKLOAD]["token_mounted"] is mounted


def test_a_suspended_cron_job_is_disabled():
    spec = {"suspend": True, "jobTemplate": {"spec": {"template": {"spec": {}}}}}
    created = {"creationTimestamp": "2026-03-01T05:00:00+01:00"}
    source = Source(obj("batch/v1", "CronJob", "shop/nightly", created, spec=spec))
    assert source["CronJob/shop/nightly"]["status"] == "disabled"
    assert source["CronJob/shop/nightly"]["created_at"] == "2026-03-01T04:00:00+00:00"
    assert source.targets("CronJob/shop/nightly", "RUNS_AS") == ["ServiceAccount/shop/default"]


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({}, [("group/shop", True, "label team on Namespace shop")]),
        (
            {"labels": {"acme.io/team": "Web"}, "annotations": {"owner": "Ada <Ada@example.com>"}},
            [
                ("group/web", False, "label acme.io/team on Deployment web"),
                ("person/ada@example.com", True, "annotation owner on Deployment web"),
            ],
        ),
        (
            {"annotations": {"owners": "ada, Zoe\u0308, ZO\u00cb, team-web"}},
            [
                (owner, False, "annotation owners on Deployment web")
                for owner in ("group/team-web", "person/ada", "person/zo\u00eb")
            ],
        ),
    ],
)
def test_owners_come_from_the_object_or_else_its_namespace(metadata, expected):
    source = Source(namespace("shop", labels={"team": "shop"}), deployment("shop/web", metadata))
    assert [
        (edge.target.source_id, edge.properties)
        for edge in source.scan.edges
        if (edge.source.source_id, edge.type) == (WORKLOAD, "OWNED_BY")
    ] == [(f"Owner/{owner}", {"primary": one, "from": origin}) for owner, one, origin in expected]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("HTTPS://API.OpenAI.com/v1?key=x", {"api.openai.com": "llm"}),
        ("http://a.shop:80,http://b.io", {"a.shop": "internal", "b.io": "external"}),
        ("jdbc:postgresql://db:5432/x -v", {"db": "internal"}),
        ("redis://:p@ss@cache.x.svc:6379", {"cache.x.svc": "internal"}),
        ("tcp://10.0.0.1 http://[fd00::1]:80", {"10.0.0.1": "internal", "fd00::1": "internal"}),
        ("https://sec/ret@example.com", {}),
        ("amqp://user:12#ret@example.com", {}),
        ("s3://bucket http://localhost:80 http://api.$(DOMAIN) example.com", {}),
    ],
)
def test_hosts_in_settings_become_connections(setting, expected):
    source = Source(deployment("shop/web", initContainers=[{"env": [{"value": setting}]}]))
    called = [source[host] for host in source.targets(WORKLOAD, "CALLS")]
    assert {host["host"]: host["egress"] for host in called} == expected


def test_only_what_kubernetes_alone_manages_is_platform_managed():
    bootstrap = {"labels": {"kubernetes.io/bootstrapping": "rbac-defaults"}}
    accounts = map(subject, ("kube-system/controller", "kube-system/borrowed", "shop/added"))
    source = Source(
        binding("system:controller", "ClusterRole r", *accounts, metadata=bootstrap),
        binding("system:ours", "ClusterRole r", subject("kube-system/borrowed")),
        deployment("kube-system/coredns", serviceAccountName="coredns"),
        deployment("kube-system/ours", serviceAccountName="ours"),
        deployment("shop/web"),
        account("shop/default"),
        account("idle/default"),
    )
    assert {name for name in source.nodes if source[name].get("platform_managed")} == {
        "ClusterRoleBinding/system:controller",
        "ServiceAccount/kube-system/controller",
        "Deployment/kube-system/coredns",
        "ServiceAccount/kube-system/coredns",
        "ServiceAccount/idle/default",
    }


@pytest.mark.parametrize(
    ("granted", "confidential"),
    [
        (rule("pods", ["get", "list", "delete"]), {}),
        (rule("pods", ["get", "create"]), {"pods in namespace a (running code)": ["create"]}),
        (rule("pods", ["create"], resourceNames=["p"]), {}),
        (rule("deployments/scale", ["patch"], "apps"), {}),
        (rule("jobs", ["create"], "example.com"), {}),
        (rule("*", ["*"], "batch"), {"all batch resources in namespace a (running code)": ["*"]}),
        (rule("*", ["create"]), {}),  # restricted as it is
        (
            rule("serviceaccounts", ["create", "impersonate"]),
            {"serviceaccounts in namespace a (impersonation)": ["impersonate"]},
        ),
    ],
)
def test_only_verbs_that_widen_authority_are_rated_for_it(granted, confidential):
    source = bound(role("r", granted), at="a/b")
    paths = [(verbs, source[resource]) for _, verbs, resource in source.paths(WEB)]
    assert {
        on["name"]: verbs for verbs, on in paths if on["sensitivity"] == "confidential"
    } == confidential
    assert sorted(verb for verbs, _ in paths for verb in verbs) == sorted(granted["verbs"])


ROLE_ARN, CLIENT_ID = "eks.amazonaws.com/role-arn", "azure.workload.identity/client-id"
GUID = "0a1b2c3d-0000-4000-8000-00000000abcd"


@pytest.mark.parametrize(
    ("annotation", "value", "target"),
    [
        (ROLE_ARN, "arn:aws:iam::111122223333:role/web", ("aws/111122223333", "Role/web")),
        (ROLE_ARN, "arn:aws-cn:iam::111122223333:role/a/b/W ", ("aws/111122223333", "Role/W")),
        (CLIENT_ID, GUID.upper(), ("entra-clients", f"Client/{GUID}")),
    ],
)
def test_an_annotated_account_claims_a_cloud_identity(annotation, value, target):
    [edge] = Source(account("shop/web", metadata={"annotations": {annotation: value}})).scan.edges
    assert edge[:3] == ("AUTHENTICATES_TO", ("prod", WEB), target)
    assert edge.properties == {
        "subject": "system:serviceaccount:shop:web",
        "from": f"annotation {annotation} on ServiceAccount web",
    }


@pytest.mark.parametrize("annotation", [ROLE_ARN, CLIENT_ID])
def test_a_malformed_claim_is_reported(annotation):
    scan = Source(account("shop/web", metadata={"annotations": {annotation: "${ID}"}})).scan
    assert (scan.edges, scan.warnings) == ([], [f"{WEB}: {annotation} is malformed"])


def test_workloads_accounts_and_bindings_say_when_they_were_created():
    created = {"creationTimestamp": "2026-03-01T04:00:00Z"}
    source = Source(
        deployment("shop/web", created),
        account("shop/web", metadata=created),
        binding("b", "ClusterRole r", metadata=created),
    )
    assert [source[name]["created_at"] for name in source.listed] == [
        "2026-03-01T04:00:00+00:00"
    ] * 3
