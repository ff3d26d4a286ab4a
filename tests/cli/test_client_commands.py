import asyncio
import csv
import json
from importlib.metadata import version

import pytest

from tests.harness.commands import spine, spine_process
from tests.harness.graphs import automation, graph, node
from tests.memories.remembering import do, remember


@pytest.fixture
def run(acme, tmp_path):
    def run(*arguments, **settings):
        given = {"home": tmp_path / "home", "url": acme.stack.url, "token": acme.token} | settings
        return asyncio.to_thread(spine, *arguments, **given)

    return run


async def test_import_names_what_it_cannot_read_and_goes_on(run, tmp_path):
    exports = tmp_path / "exports"
    exports.mkdir()
    (exports / "companies (1).csv").write_text("id,name,domain,[red]\n1,Alder,a.example,x\n")
    (exports / "broken.json").write_text('{"items": [')
    (exports / "deals.csv").write_text("Deal,Close date\nA,03/04/2026")

    result = await run("import", exports, tmp_path / "absent.csv")

    assert result.returncode == 1
    assert "broken.json, line 1" in result.stderr
    assert "--date-order dmy or --date-order mdy" in " ".join(result.stderr.split())
    assert "absent.csv: no such file" in result.stderr
    for expected in ("companies: completed (incremental scan", "1 created", "[red]"):
        assert expected in result.stdout


async def test_import_prints_each_sync_as_a_line_and_query_reads_it_back(run, tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.csv").write_text("id;name;renewal date\n1;Alder;03/04/2026\n")

    flags = ("--type", "account", "--date-order", "dmy", "--json")
    imported = await run("import", *sorted(tmp_path.glob("*.csv")), *flags)
    operation = "query($s: String) { entities(filter: {sourceSystem: $s}) { nodes { fields } } }"
    queried = await run("query", operation, "--variables", '{"s": "two"}')

    syncs = list(map(json.loads, imported.stdout.splitlines()))
    assert [(one["connectorId"], one["status"]) for one in syncs] == [
        ("one", "COMPLETED"),
        ("two", "COMPLETED"),
    ]
    [account] = json.loads(queried.stdout)["data"]["entities"]["nodes"]
    assert account["fields"]["renewal_date"] == "2026-04-03"


@pytest.mark.parametrize(
    ("document", "settings", "expected"),
    [
        ("{ nothing }", {}, "Cannot query field"),
        ("absent.graphql", {}, "not an operation or a readable file"),
        ("{ syncs { totalCount } }", {"token": "forged"}, "the token is not valid"),
        ("{ __typename }", {"max_records": "many"}, "SPINE_MAX_RECORDS"),
    ],
)
async def test_a_failure_is_one_clear_message(run, document, settings, expected):
    result = await run("query", document, **settings)

    assert result.returncode == 1
    assert expected in result.stdout + result.stderr


def test_a_real_process_ends_with_the_message_and_no_traceback(tmp_path):
    result = spine_process("query", "{ __typename }", home=tmp_path)

    assert result.returncode == 1
    assert result.stderr.startswith("No server: start `spine serve`")


@pytest.mark.slow
async def test_a_dry_run_a_review_and_a_rollback_from_the_terminal(acme, run, tmp_path):
    await acme.import_csv("account", "id,name", "1,Alder", "2,Birch", "3,Cedar")
    file = tmp_path / "crm.csv"
    file.write_text("id,name\n1,Alder Ltd\n")
    importing = ("import", file, "--type", "account", "--mode", "full")

    dry = await run(*importing, "--dry-run")
    assert 'name: "Alder" -> "Alder Ltd"' in dry.stdout
    assert "- account Birch (2) (held)" in dry.stdout

    assert "entities: 2 of 3 (67%, over 50%)" in (await run(*importing)).stdout
    item = (await run("review")).stdout.split()[0]
    unseen = await run("review", item, "--approve")
    assert ("account Cedar" in unseen.stdout, "--revision 1" in unseen.stderr) == (True, True)
    assert await acme.count("entities") == 3

    assert (await run("review", item, "--approve", "--revision", 1)).returncode == 0
    assert await acme.count("entities") == 1
    assert "already been approved" in (await run("review", item, "--deny", "--revision", 1)).stderr

    [hold] = await acme.holds("APPROVED")
    assert (await run("rollback", hold["sync"]["id"])).returncode == 0
    assert await acme.count("entities") == 3


async def test_findings_are_listed_exported_and_can_fail_a_build(acme, run, tmp_path):
    formula = node("payroll", "workload") | {"sourceId": "=cmd()", "displayName": "[a](b) {0}"}
    await acme.ingest(graph([*automation(sensitivity="restricted"), formula]))

    table = await run("findings", "--fail-on", "critical")
    sheet = await run("findings", "--format", "csv", "--fail-on", "HIGH", "-o", tmp_path / "f.csv")
    sarif = await run("findings", "--format", "sarif", "--paths")

    assert (table.returncode, sheet.returncode) == (0, 1)
    assert table.stdout.splitlines()[1].startswith("HIGH      Role payroll-role grants sensitive")
    assert "dormant_authority is not evaluable" in table.stderr
    rows = list(csv.DictReader((tmp_path / "f.csv").read_text().splitlines()))
    assert [row["entity"] for row in rows] == ["'=cmd()"] * 2
    results = json.loads(sarif.stdout)["runs"][0]["results"]
    assert [one["level"] for one in results] == ["error", "error", "warning", "warning"]
    assert results[0]["message"]["text"].startswith(r"Workload \[a\](b) {{0}} can reach")
    assert (await run("findings", "--group", "group:typo")).returncode == 1
    assert "## Remediation" in (await run("evidence", "show", rows[0]["id"])).stdout


@pytest.mark.slow
async def test_review_shows_and_decides_a_memory_and_a_cited_action(acme, run):
    await acme.import_csv("account", "id,name,health score", "a,Alder,80")
    author, alder = await acme.colleague("ada", role="member"), (await acme.entity("a"))["id"]
    memory = await remember(author, "Health is now 45.", alder)
    request = (await do(author, "share", memory))["shareRequest"]["id"]
    source = f'sourceId: "{memory["id"]}", quote: "now 45", discloseQuote: true'
    change = f'{{{source}, entityId: "{alder}", field: "health_score", value: 45}}'
    proposed = await author.mutate("proposeFromContext", "proposal { id }", input=change)

    for item, words in ((request, "Health is now 45."), (proposed["proposal"]["id"], "now 45")):
        shown = (await run("review", item)).stdout
        assert (words in shown, " 80" in shown) == (True, True)
        assert "approved" in (await run("review", item, "--approve", "--revision", 1)).stdout
    assert await acme.count("memories") == 1


async def test_review_shows_a_merge_and_export_prints_its_result(acme, run):
    header = "id,name,domain,industry"
    await acme.import_csv("account", header, "a,Alder Freight,alder.example,Freight")
    await acme.import_csv("account", header, "b,Alder Freight,alder.example,Other", source="erp")
    [candidate] = await acme.candidates()

    shown = await run("review", candidate["id"])
    await acme.decide(candidate)
    exported = await run("export", "company", "--fields", "name,industry")

    assert 'industry "Other" over "Freight"' in shown.stdout
    [row] = csv.DictReader(exported.stdout.splitlines())
    assert (row["name"], row["industry"], row["spine_source"]) == ("Alder Freight", "Other", "crm")


async def test_documents_add_names_what_it_cannot_read_and_goes_on(run, tmp_path):
    for name, text in {"a.md": "# A\nOne\n# B\nTwo", "b.csv": "id", "c.txt": "..."}.items():
        (tmp_path / name).write_text(text)

    result = await run("documents", "add", tmp_path, tmp_path / "absent.pdf", "--personal")

    assert result.returncode == 1
    assert result.stdout.split()[1:] == ["a:", "2", "passages"]
    for cause in ("absent.pdf: no such file", "b.csv: a document is", "c.txt: it has no text"):
        assert cause in result.stderr


async def test_the_version_is_printed_with_no_server(run):
    assert (await run("--version", url="")).stdout == f"spine {version('spine-workspace')}\n"
