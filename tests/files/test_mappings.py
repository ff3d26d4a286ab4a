import json

GERMAN = "Nr;Firma;Verlängerung;Notes\n1;Alder;03/04/2026;private\n"
CHOICES = {
    "type": "account",
    "mapping": json.dumps(
        {"Nr": "id", "firma": "name", "Verlängerung": "renewal_date", "Notes": None}
    ),
}
ANSWER = {"dateOrders": json.dumps({"Verlängerung": "dmy"})}
MAPPING = "id source type mapping dateOrders chosenBy"


async def refusal(workspace, files, **choices):
    response = await workspace.upload(files, **choices)
    assert response.status_code == 422
    return response.json()


async def test_questions_are_answered_previewed_remembered_and_forgotten(acme):
    march = {"kunden 2026-03.csv": GERMAN}
    [asked] = (await refusal(acme, march))["refused"][0]["questions"]
    assert (asked["setting"], "account" in asked["choices"]) == ("type", True)
    [asked] = (await refusal(acme, march, **CHOICES))["refused"][0]["questions"]
    assert [asked[key] for key in ("setting", "column", "choices", "examples")] == [
        "dateOrders",
        "Verlängerung",
        ["dmy", "mdy"],
        [{"line": 2, "value": "03/04/2026"}],
    ]

    preview = await acme.http.post(
        "/api/v1/imports?dryRun=true", files={"files": ("k.csv", GERMAN)}, data=CHOICES | ANSWER
    )
    [table] = preview.json()["dryRuns"][0]["tables"]
    assert [(one["field"], one["examples"][0]["value"]) for one in table["columns"][1:]] == [
        ("name", "Alder"),
        ("renewal_date", "2026-04-03"),
        (None, None),
    ]
    assert await acme.all("columnMappings", "id") == []

    await acme.import_files(march, **CHOICES, **ANSWER)
    april = {"kunden 2026-04.csv": GERMAN.replace("03/04", "05/06")}
    [warning] = (await acme.import_files(april))["warnings"]
    assert "as someone chose for an earlier file" in warning
    assert await acme.entity("1", "fields") == {
        "fields": {"name": "Alder", "renewal_date": "2026-06-05"}
    }

    [mapping] = await acme.all("columnMappings", MAPPING)
    assert (mapping["source"], mapping["dateOrders"]) == ("kunden", {"Verlängerung": "dmy"})
    viewer = await acme.colleague("viewer", role="viewer")
    assert await viewer.refusal("forgetColumnMapping", id=f'"{mapping["id"]}"') == "FORBIDDEN"
    await acme.mutate("forgetColumnMapping", id=f'"{mapping["id"]}"')
    assert (await refusal(acme, april))["refused"][0]["questions"][0]["setting"] == "type"


async def test_each_file_of_one_import_has_its_own_choices(acme):
    files = {"k.csv": GERMAN + "2;Birch;;\n", "l.csv": "Firma;Ort\nCedar;Ulm", "a.pdf": "%PDF-\0"}

    async def tried(per_file):
        response = await acme.http.post(
            "/api/v1/imports?dryRun=true&first=1",
            files=[("files", one) for one in files.items()],
            data={"perFile": json.dumps(per_file)},
        )
        return response.json()

    refused = (await tried({"l.csv": {"type": "vendor"}}))["refused"]
    assert [one["isDocument"] for one in refused] == [False, False, True]
    asked = refused[1]["questions"][0]
    assert (asked["setting"], asked["column"], "name" in asked["choices"], asked["examples"]) == (
        "mapping",
        "Firma",
        True,
        [{"line": 2, "value": "Cedar"}],
    )

    del files["a.pdf"]
    chosen = {
        "k.csv": {"type": "account", "mapping": {"Firma": "name"}, "source": "crm", "mode": "full"},
        "l.csv": {"type": "vendor", "mapping": {"Firma": "name"}},
    }
    runs = {one["connectorId"]: one for one in (await tried(chosen))["dryRuns"]}
    assert {
        name: (one["files"], one["mode"], one["tables"][0]["type"]) for name, one in runs.items()
    } == {
        "crm": (["k.csv"], "FULL", "account"),
        "l": (["l.csv"], "INCREMENTAL", "vendor"),
    }
    crm = runs["crm"]
    assert (crm["metrics"]["entitiesCreated"], len(crm["changes"]["entities"])) == (2, 1)
    assert "renewal_date" in crm["tables"][0]["fieldChoices"]
    assert "'m.csv'" in (await tried(chosen | {"m.csv": {}}))["errors"][0]["message"]
    chosen["l.csv"]["mapping"]["Nr"] = "id"
    assert "l.csv has no column 'Nr'" in (await tried(chosen))["errors"][0]["message"]


async def test_a_mapping_serves_new_headers_of_its_source_and_a_replayed_row(acme):
    await acme.import_csv("account", "id,Firma", "1,Alder", mapping='{"Firma": "name"}')

    await acme.import_csv("account", "id,Firma,City", "2,Birch,York", "2,Cedar,Bath")
    [held] = await acme.all("quarantine", "id")
    await acme.start("replayQuarantinedRecord", held["id"])

    assert await acme.entity("2", "fields") == {"fields": {"name": "Cedar", "city": "Bath"}}


async def test_a_mapping_that_cannot_be_right_is_refused(acme):
    files = {"accounts.csv": "Company,Ort,Stadt\nAlder,Leeds,York"}
    for mapping, expected in {
        '{"Orrt": "city"}': "no file has a column 'Orrt'",
        '{"Ort": "town"}': "the type account has id, name",
        '{"Ort": "city", "Stadt": "city"}': "cannot both go to city",
        '["Ort"]': "mapping: ",
    }.items():
        assert expected in (await refusal(acme, files, mapping=mapping))["errors"][0]["message"]
    assert await acme.count("syncs") == 0
