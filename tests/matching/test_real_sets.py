"""Public labelled sets and exports, from upload to pending merge candidates."""

import csv

import pytest

from benchmarks.contacts import as_csv, pairwise_score

pytestmark = pytest.mark.slow


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


async def f1(workspace, folder):
    truth = {row["id"]: row["cluster"] for row in read(folder / "truth.csv")}
    found = await workspace.candidates()
    return pairwise_score(([one["sourceId"] for one in g["entities"]] for g in found), truth).f1


@pytest.mark.parametrize(
    ("name", "type_", "least"),
    [
        ("people_febrl3", "contact", 0.997),
        ("people_fake1000", "contact", 0.95),
        ("orgs_chicago_sites", "account", 0.92),
    ],
)
@pytest.mark.long
async def test_labelled_duplicates_are_found(acme, shared_data, name, type_, least):
    folder = shared_data / "business/matching" / name
    await acme.import_files({"records.csv": (folder / "records.csv").read_bytes()}, type=type_)
    assert await f1(acme, folder) >= least


async def test_a_file_in_parts_and_backwards_does_as_well(acme, shared_data):
    folder = shared_data / "business/matching/people_fake1000"
    rows = read(folder / "records.csv")[::-1]
    for start in range(0, len(rows), 100):
        await acme.import_csv("contact", as_csv(rows[start : start + 100], list(rows[0])))
    assert await f1(acme, folder) >= 0.95


@pytest.mark.parametrize("export", ["maven_crm", "hubspot_style", "salesforce_workshop"])
async def test_exports_without_duplicates_yield_no_candidates(acme, shared_data, export):
    paths = (shared_data / "business/exports" / export).glob("*.csv")
    files = {path.name: path.read_bytes() for path in paths if "dictionary" not in path.name}
    await acme.import_files(files, source="crm")
    assert await acme.count("entities", '{types: "opportunity"}') >= 50
    assert await acme.candidates() == []
