from collections import Counter

import pytest

ACCOUNTS = ("id,name,domain", "1,Alder,alder.example", "2,Birch,birch.example")
ACCOUNT_OF = "... on Contact { account { name } }"


async def fields(workspace, source_id):
    return (await workspace.entity(source_id, "fields"))["fields"]


async def test_an_absent_column_keeps_its_value_and_an_empty_cell_clears_it(acme):
    await acme.import_csv("account", "id,name,industry,city", "1,Alder,Freight,Leeds")

    sync = await acme.import_csv("account", "id,name,industry", "1,Alder Ltd,")

    assert await fields(acme, "1") == {"name": "Alder Ltd", "city": "Leeds"}
    assert sync["metrics"]["entitiesUpdated"] == 1
    assert await acme.entity("1", "version") == {"version": 2}


async def test_a_record_older_than_the_stored_one_does_not_overwrite_it(acme):
    await acme.import_csv("account", "id,name,updated_at", "1,New,2025-03-02")

    sync = await acme.import_csv("account", "id,name,updated_at", "1,Old,2025-03-01")

    assert (await fields(acme, "1"))["name"] == "New"
    assert sync["metrics"]["entitiesUnchanged"] == 1


@pytest.mark.parametrize("accounts_first", [True, False])
@pytest.mark.parametrize(
    ("column", "value"),
    [("account_id", "2"), ("account_domain", "BIRCH.example"), ("account_name", "birch")],
)
async def test_a_reference_resolves_whichever_file_comes_first(acme, accounts_first, column, value):
    files = [("account", ACCOUNTS), ("contact", (f"id,email,{column}", f"c,a@b.example,{value}"))]
    for kind, lines in files if accounts_first else reversed(files):
        await acme.import_csv(kind, *lines, source=kind)

    assert await acme.entity("c", ACCOUNT_OF) == {"account": {"name": "Birch"}}


async def test_a_reference_follows_its_record_and_never_guesses(acme):
    await acme.import_csv("account", *ACCOUNTS)
    await acme.import_csv("contact", "id,email,account_id", "c,a@b.example,1")

    await acme.import_csv("contact", "id,email,account_name", "c,a@b.example,Birch")
    assert await acme.entity("c", ACCOUNT_OF) == {"account": {"name": "Birch"}}

    await acme.import_csv("account", "id,name", "3,Birch")
    assert await acme.entity("c", ACCOUNT_OF) == {"account": None}


async def test_a_row_without_an_id_takes_its_natural_key(acme):
    await acme.import_csv("contact", "email,name", "Pat@Alder.example,Pat Example")
    await acme.import_csv("contact", "email,job title", "pat@alder.example,Buyer")

    assert await fields(acme, "pat@alder.example") == {
        "email": "pat@alder.example",
        "name": "Pat Example",
        "first_name": "Pat",
        "last_name": "Example",
        "job_title": "Buyer",
    }


async def test_money_names_its_currency_and_says_when_it_was_assumed(acme):
    await acme.import_csv("opportunity", "id,name,amount,currency", "1,A,10.50,eur", "2,B,7,")

    selection = "fieldNotes { field kind } ... on Opportunity { amount { amount currency } }"
    assert await acme.entity("1", selection) == {
        "amount": {"amount": "10.5", "currency": "EUR"},
        "fieldNotes": [],
    }
    assert await acme.entity("2", selection) == {
        "amount": {"amount": "7", "currency": "USD"},
        "fieldNotes": [{"field": "amount", "kind": "assumed_currency"}],
    }


async def test_a_new_default_currency_relabels_nothing_until_an_import_that_says_so(acme):
    async def currencies():
        return [(await acme.entity(key, "fields"))["fields"]["arr"]["currency"] for key in "abc"]

    rows = "id,name,arr", "a,Alder,7", "b,Birch,8 CHF", "c,Cedar,$9"
    await acme.import_csv("account", *rows)
    for wrong in ('"€"', '"EURO"', '"ABC"', '""'):
        assert await acme.refusal("setDefaultCurrency", currency=wrong) == "INVALID"

    await acme.start("setDefaultCurrency", currency='" eur"')
    viewer = await acme.query("{ viewer { tenant { defaultCurrency } } }")
    assert viewer["tenant"]["defaultCurrency"] == "EUR"
    assert await currencies() == ["USD", "CHF", "USD"]

    [warning] = (await acme.import_csv("account", *rows))["warnings"]
    assert await currencies() == ["EUR", "CHF", "USD"]
    assert "in EUR, which relabels 1 that had USD" in warning


async def test_an_unreadable_value_is_left_empty_kept_raw_flagged_and_reported(acme):
    sync = await acme.import_csv("account", "id,name,renewal date", "1,A,soon", "2,B,2026-01-05")

    selection = "sanityScore sanityFlags { code field } fieldNotes { raw } fields"
    assert await acme.entity("1", selection) == {
        "sanityScore": 90,
        "sanityFlags": [{"code": "invalid_date", "field": "renewal_date"}],
        "fieldNotes": [{"raw": "soon"}],
        "fields": {"name": "A"},
    }
    assert sync["readings"][0]["unreadable"] == {"renewal_date": 1}


async def test_a_doubtful_record_is_held_once_and_keeps_its_last_good_version(acme):
    header = "id,name,arr,health score,renewal date,created at"
    await acme.import_csv("account", header, "1,Alder,100,80,,")

    for _ in range(2):
        await acme.import_csv("account", header, "1,Alder,-5,900,1970-01-01,1980-01-01")

    [held] = await acme.all("quarantine", "reason line values")
    assert (held["reason"], held["line"], held["values"]["arr"]) == (
        "sanity_low_confidence",
        2,
        "-5",
    )
    assert (await fields(acme, "1"))["health_score"] == 80

    await acme.import_csv("account", header, "1,Alder,100,75,,")
    assert await acme.count("quarantine") == 0
    assert await acme.count("quarantine", "{status: RESOLVED}") == 1


async def test_two_rows_that_disagree_about_one_id_are_not_merged_silently(acme):
    lines = ("id,name", "1,Alder", "1,Alder", "1,Birch")
    first, again = [(await acme.import_csv("account", *lines))["metrics"] for _ in range(2)]

    [held] = await acme.all("quarantine", "reason line")
    assert held == {"reason": "duplicate_id", "line": 4}
    assert (first["entitiesCreated"], first["entitiesUnchanged"]) == (1, 1)
    assert (again["entitiesUpdated"], again["entitiesUnchanged"]) == (0, 2)


async def test_two_files_about_one_record_give_the_same_result_each_time(acme):
    files = {"a.csv": "id,name,city\n1,Alder,Leeds", "b.csv": "id,name\n1,Alder Ltd"}
    for _ in range(2):
        await acme.import_files(files, type="account", source="crm")

    assert await acme.entity("1", "version fields") == {
        "version": 1,
        "fields": {"name": "Alder Ltd", "city": "Leeds"},
    }


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.json", '{"kind": "List",\n "items": [,]}', "a.json, line 2, column 12: not valid JSON"),
        ("a.yaml", "kind: List\nitems:\n  - a: [1\n", "a.yaml, line 4"),
        ("accounts.csv", 'id,name,domain\n1,"Alder,a.example\n2,Birch,b', "accounts.csv, line 2"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "photo.png: its content is not recog"),
        ("other.json", '{"hello": "world"}', "other.json: its content is not recognised"),
    ],
)
async def test_a_broken_file_is_named_and_the_others_go_on(acme, name, content, expected):
    alone = await acme.upload({name: content})
    assert alone.status_code == 422
    assert alone.json()["refused"][0]["message"].startswith(expected)
    assert await acme.count("syncs") == 0

    together = (await acme.upload({name: content, "companies.csv": "\n".join(ACCOUNTS)})).json()
    await acme.finished(together["syncs"][0]["id"])
    assert [refusal["file"] for refusal in together["refused"]] == [name]
    assert await acme.count("entities") == 2


async def test_the_hubspot_export_needs_no_flags_and_a_second_import_changes_nothing(
    acme, shared_data
):
    folder = shared_data / "business/exports/hubspot_style"
    files = {file.name: file.read_bytes() for file in folder.glob("*.csv")}

    await acme.import_files(files)
    again = await acme.import_files(files)

    selection = "type overview { related(first: 200) { nodes { type } } }"
    accounts = await acme.all("entities", selection, 'filter: {types: ["company"]}')
    related = Counter(one["type"] for a in accounts for one in a["overview"]["related"]["nodes"])
    counts = Counter(one["type"] for one in await acme.all("entities", "type"))
    assert counts == {"account": 200, "contact": 950, "opportunity": 500, "ticket": 300}
    assert related == {"contact": 679, "opportunity": 500, "ticket": 223}
    assert again["metrics"]["entitiesUnchanged"] == 1950


async def test_an_unreadable_value_keeps_the_stored_one(acme):
    for score in (82, 55, "#REF!"):
        await acme.import_csv("account", "id,name,health score", f"1,Alder,{score}", "2,Birch,70")

    assert await acme.entity("1", "sanityScore fields") == {
        "sanityScore": 90,
        "fields": {"name": "Alder", "health_score": 55},
    }
    assert len(await acme.open_signals()) == 1


@pytest.mark.parametrize("named_in", ["crm", "elsewhere"])
async def test_another_sources_id_does_not_beat_a_name(acme, named_in):
    await acme.import_csv("account", "id,name", "7,Globex", source="billing")
    await acme.import_csv("contact", "id,email,account_id,account_name", "c,a@b.example,7,Initech")
    await acme.import_csv("account", "name,city", "Initech,Leeds", source=named_in)

    assert await acme.entity("c", ACCOUNT_OF) == {"account": {"name": "Initech"}}


async def test_a_file_that_overrides_another_in_one_import_says_so(acme):
    files = {"a.csv": "id,name\n1,Alder\n2,Birch", "b.csv": "id,name,city\n1,Globex,\n2,Birch,York"}

    [warning] = (await acme.import_files(files, type="account", source="crm"))["warnings"]

    assert warning.startswith("b.csv overrides what an earlier file says of 1 records, such as '1'")


async def test_a_malformed_row_is_resolved_by_its_files_next_version(acme):
    await acme.import_csv("account", "name,city", "Birch,York", "Alder, Sons,Leeds")
    assert await acme.count("quarantine") == 1

    await acme.import_csv("account", "name,city", "Birch,York", '"Alder, Sons",Leeds')
    assert await acme.count("quarantine") == 0


async def test_a_namesake_in_another_system_is_not_the_person_referred_to(acme):
    await acme.import_csv("contact", "id,name,email", "c,Sam Hale,sam@alder.example")
    rows = ("1,Late,Sam Hale,s.hale@birch.example", "2,Lost,Sam Hale,")
    await acme.import_csv("ticket", "id,subject,requester,requester email", *rows, source="desk")

    tickets = await acme.all(
        "entities", "... on Ticket { contact { sourceId } }", 'filter: {types: "ticket"}'
    )

    assert tickets == [{"contact": None}, {"contact": {"sourceId": "c"}}]
