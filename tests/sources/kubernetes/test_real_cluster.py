"""Against an export of a real API server, and that server's own authorization answers."""

import json
import math
import random
import re
from copy import copy

import pytest
from pydantic.alias_generators import to_snake

from domain.sources.kubernetes.access import Request
from tests.sources.kubernetes.cluster import Source


@pytest.fixture(scope="module")
def files(shared_data):
    return shared_data / "access/kubernetes"


@pytest.fixture(scope="module")
def cluster(files):
    return Source().load_file(files / "cluster.json")


@pytest.fixture(scope="module")
def manifests(files):
    source = Source().load_file(files / "bootstrap-rbac.yaml")
    for path in sorted((files / "manifests").glob("*.yaml")):
        source.load_file(path)
    return source


def request_of(question):
    fields = {to_snake(name): value for name, value in question.items()}
    return Request(**{name: fields.get(name) for name in Request.__annotations__})


@pytest.mark.parametrize("imported", ["cluster", "manifests"])
def test_paths_and_decisions_agree_with_the_api_server(imported, files, request):
    source = request.getfixturevalue(imported)
    access = source.access
    questions = [json.loads(line) for line in (files / "verdicts.jsonl").read_text().splitlines()]
    assert len(questions) == 368

    for question in questions:
        bindings = source.covering(request_of(question))
        verdict, reasons = access.decide(request_of(question))
        assert verdict == ("ALLOW" if question["allowed"] else "IMPLICIT_DENY"), question
        assert bool(bindings) == question["allowed"], question
        if question["allowed"]:
            kind, name, namespace = re.search(
                r'by (\w+) "([^/"]+)/?(.*?)"', question["reason"]
            ).groups()
            assert (kind, name, namespace) in {
                (b["subtype"], b["name"], b.get("namespace", "")) for b in bindings
            }
            named = f"{kind} {namespace}/{name} " if namespace else f"{kind} {name} "
            assert any(reason.startswith(named) for reason in reasons), question


def test_argo_cd_reaches_every_secret_through_its_cluster_role_binding(cluster):
    name = "argocd-application-controller"
    [identity] = cluster.targets(f"StatefulSet/argocd/{name}", "RUNS_AS")
    secrets = {
        (binding, cluster[resource]["name"])
        for binding, _, resource in cluster.paths(identity)
        if "Secrets" in cluster[resource]["sensitivity_reason"]
    }
    assert secrets == {
        (f"ClusterRoleBinding/{name}", "all resources cluster-wide"),
        (f"RoleBinding/argocd/{name}", "secrets in namespace argocd"),
    }
    assert cluster[f"ClusterRoleBinding/{name}"]["assigns"] == f"ClusterRole {name}"


def test_the_export_has_the_workloads_of_its_manifests(cluster, manifests):
    def runs_as(source):
        return [edge for edge in source.scan.edges if edge.type == "RUNS_AS"]

    assert len(runs_as(cluster)) == 30
    assert runs_as(cluster) == runs_as(manifests)


def test_a_later_export_of_the_same_cluster_changes_nothing(cluster, files):
    export = json.loads((files / "cluster.json").read_text())
    random.Random(1).shuffle(export["items"])
    for item in export["items"]:
        item["metadata"]["resourceVersion"] += "0"
        if item["kind"] == "Pod" and item["metadata"].get("ownerReferences"):
            item["metadata"]["name"] += "x"

    assert copy(cluster).load(export).graph == cluster.graph


def test_one_export_per_kind_gives_the_same_graph(cluster, files):
    export = json.loads((files / "cluster.json").read_text())
    kinds = sorted({item["kind"] for item in export["items"]})
    for order in (kinds, kinds[::-1]):
        source = Source()
        for kind in order:
            source.load(export | {"items": [i for i in export["items"] if i["kind"] == kind]})
        assert source.graph == cluster.graph


@pytest.mark.parametrize(
    ("rounded", "list_per_kind"), [(math.floor, False), (math.ceil, False), (math.floor, True)]
)
def test_an_export_cut_to_a_tenth_drops_the_rest(rounded, list_per_kind, cluster, files):
    export = json.loads((files / "cluster.json").read_text())
    kinds = sorted({item["kind"] for item in export["items"]})
    whole = ([item for item in export["items"] if item["kind"] == kind] for kind in kinds)
    tenths = [items[: rounded(len(items) / 10)] for items in whole]
    lists = tenths if list_per_kind else [[item for items in tenths for item in items]]
    cut = [export | {"items": items} for items in lists]

    source = copy(cluster).load(*cut)

    assert source.listed == Source(*cut).listed
    assert len(source.listed) < len(cluster.listed) / 5


def test_view_reaches_nothing_sensitive_and_edit_does(cluster):
    def levels(identity):
        return {cluster[resource]["sensitivity"] for *_, resource in cluster.paths(identity)}

    assert levels("ServiceAccount/billing/viewer") == {"internal"}
    assert "restricted" in levels("ServiceAccount/billing/editor")
