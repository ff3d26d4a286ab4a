import json

import pytest
from sqlalchemy import text as sql
from sqlalchemy.exc import DBAPIError

from domain.search import entries
from tests.harness.graphs import automation, graph, node
from tests.harness.workspace import Workspace

SEARCH = """query($text: String!, $types: [String!], $first: Int! = 20, $after: String) {
  search(text: $text, types: $types, first: $first, after: $after) {
    totalCount nodes { title snippet } pageInfo { hasNextPage endCursor }
  }
}"""
FILLER = "and so on " * 30
ARN = "arn:aws:iam::123456789012:role/service-role/AWSLambdaBasicExecutionRole"
FILES = {
    "accounts.csv": f"""id,name,domain,city,phone,description
        A-17,Harbour Freight,hf.example,Bristol,+44 (117) 496-0123,
        A-18,Harbour Freight Lines,,Leeds,,
        A-19,Harbourside Hotels,,,,
        A-20,Safeharbour Bank,,,,
        A-21,Quay Cranes,,,,{FILLER}we met at the harbour in May {FILLER}
        A-22,Harbor Lights,,,,
        A-23,Société Générale d'Électricité,,Zürich,,
        A-24,Łódź Großhandel,,,,
        A-25,東京商事,,,,
        A-26,<b>Bold</b> & Co,,,,<script>alert(1)</script>
        A-27,Pumpkin Works,,Bristol,,Moved from Bristol to Ghent""",
    "contacts.csv": """id,name,email,account_name
        C-1,Siobhán O'Connor,s.oconnor@hf.example,Pumpkin Works
        C-2,Christopher Wojciechowski,chris@other.example,""",
    "tickets.csv": "id,subject,contact_email\nT-1,Late,s.oconnor@hf.example",
}


async def hits(workspace, text, **arguments):
    page = await workspace.query(SEARCH, text=text, **arguments)
    return {hit["title"]: hit["snippet"] for hit in page["nodes"]}


async def titles(workspace, text, **arguments):
    return list(await hits(workspace, text, **arguments))


@pytest.fixture(scope="module")
async def owner(stack):
    workspace = await Workspace.create(stack)
    await workspace.mutate("defineType", input='{name: "vessel", domain: BIZOPS}')
    await workspace.mutate("defineField", input='{type: "vessel", name: "flag"}')
    await workspace.import_files(FILES, source="crm")
    await workspace.edit("create", type="vessel", fields={"name": "Albatross", "flag": "Panama"})
    role = node("lambda", "role") | {"sourceId": ARN, "displayName": ARN.rpartition("/")[2]}
    await workspace.ingest(graph([*automation(), role]))
    return workspace


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("HARBOUR freight", "Harbour Freight"),
        ("lines freight", "Harbour Freight Lines"),
        ("harb fre li", "Harbour Freight Lines"),
        ("harbourfreight", "Harbour Freight"),
        ("habrour frieght", "Harbour Freight"),
        ("pmupkin", "Pumpkin Works"),
        ("bumpkin", "Pumpkin Works"),
        ("Kristopher Wojciehowsky", "Christopher Wojciechowski"),
        ("societe generale", "Société Générale d'Électricité"),
        ("electricite", "Société Générale d'Électricité"),
        ("ZU\N{COMBINING DIAERESIS}RICH", "Société Générale d'Électricité"),
        ("lodz grosshandel", "Łódź Großhandel"),
        ("商事", "東京商事"),
        ("siobhan o\N{RIGHT SINGLE QUOTATION MARK}connor", "Siobhán O'Connor"),
        ("o connor", "Siobhán O'Connor"),
        ("S.OConnor@hf.example", "Siobhán O'Connor"),
        ("hf.example", "Harbour Freight"),
        ("https://www.hf.example/", "Harbour Freight"),
        ("441174960123", "Harbour Freight"),
        ("a-21", "Quay Cranes"),
        ("freight leeds", "Harbour Freight Lines"),
        ("payroll", "payroll"),
        (ARN, "AWSLambdaBasicExecutionRole"),
        ("lambda execution", "AWSLambdaBasicExecutionRole"),
        ("albatros", "Albatross"),
        ("panama", "Albatross"),
    ],
)
async def test_the_first_hit_is_the_one_that_was_meant(owner, text, first):
    assert (await titles(owner, text))[:1] == [first]


async def test_names_come_before_other_fields_and_misspellings_last(owner):
    assert await titles(owner, "harbour") == [
        "Harbour Freight",
        "Harbour Freight Lines",
        "Harbourside Hotels",
        "Safeharbour Bank",
        "Quay Cranes",
        "Harbor Lights",
    ]


@pytest.mark.parametrize("text", ["harbour", "harbour fr", "bristol", "s.oconnor@hf.example"])
async def test_of_too_many_matches_the_best_are_kept(owner, monkeypatch, text):
    member = await owner.colleague("cityless", hidden=["account.city"])

    for reader in (owner, member):
        expected = await titles(reader, text)
        with monkeypatch.context() as patch:
            patch.setattr(entries, "MOST_HITS", 2)
            found = await titles(reader, text)
        assert found[:2] == expected[:2] != []


async def test_the_shortest_name_leads_more_namesakes_than_there_can_be_hits(acme, monkeypatch):
    monkeypatch.setattr(entries, "MOST_HITS", 2)
    await acme.import_csv("contact", "id,name", *(f"{n},Alder Freight Fan {n}" for n in range(5)))
    await acme.import_csv("account", "id,name", "a,Alder Freight")

    for text in ("alder", "ald", "alder fr"):
        assert (await titles(acme, text))[0] == "Alder Freight"


@pytest.mark.parametrize(
    "text", ["freight zeppelin", "A-99", "freight zz", "other.org", "qay", "", "  ", "%", "*", "\\"]
)
async def test_outside_prose_every_word_must_match(owner, text):
    assert await hits(owner, text) == {}


async def test_in_prose_any_word_matches_in_any_form(owner):
    [(title, snippet)] = (await hits(owner, "Were there zeppelins in the harbours?")).items()

    assert (title, snippet[:14]) == ("Quay Cranes", "description: …")
    assert "we met at the harbour in May" in snippet


@pytest.mark.parametrize(
    "text", ["quay:*", "!quay", "'quay' & (", "quay <-> | cranes", '"quay\\\0']
)
async def test_no_character_is_syntax(owner, text):
    assert await titles(owner, text) == ["Quay Cranes"]


async def test_a_snippet_is_the_plain_text_that_matched(owner):
    long = (await hits(owner, "harbour"))["Quay Cranes"]

    assert long.startswith("description: …")
    assert "we met at the harbour in May" in long
    assert len(long) <= 200
    assert await hits(owner, "freight leeds") == {"Harbour Freight Lines": "city: Leeds"}
    assert await hits(owner, "alert") == {
        "<b>Bold</b> & Co": "description: <script>alert(1)</script>"
    }


async def test_a_hit_leads_to_its_entity(owner):
    found = await owner.query(
        '{ search(text: "C-1", first: 1) { nodes { entity { type sourceId } } } }'
    )

    assert found["nodes"] == [{"entity": {"type": "contact", "sourceId": "C-1"}}]


async def test_types_narrow_a_search(owner):
    assert await titles(owner, "hf.example", types=["company", "ticket"]) == [
        "Harbour Freight",
        "Late",
    ]
    assert await titles(owner, "hf.example", types=[]) == []


async def test_pages_add_up_to_the_whole_list(owner):
    first = await owner.query(SEARCH, text="harbour", first=4)
    rest = await owner.query(SEARCH, text="harbour", after=first["pageInfo"]["endCursor"])

    assert [hit["title"] for hit in first["nodes"] + rest["nodes"]] == await titles(
        owner, "harbour"
    )
    assert (first["pageInfo"]["hasNextPage"], rest["pageInfo"]["hasNextPage"]) == (True, False)
    assert first["totalCount"] == 6


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ({"text": "a" * 501}, "TOO_LARGE", "500 characters"),
        ({"text": "a " * 101}, "TOO_LARGE", "100 words"),
        ({"text": "a", "types": ["ship"]}, "INVALID", "not an entity type"),
        ({"text": "a", "after": "nonsense"}, "INVALID", "not a cursor"),
    ],
)
async def test_bad_input_is_refused_with_its_cause(owner, arguments, code, cause):
    given, message = await owner.error(SEARCH, **arguments)

    assert (given, cause in message) == (code, True)


async def test_a_hidden_field_is_neither_matched_nor_shown(owner):
    member = await owner.colleague("limited", hidden=["account.city", "account.phone"])

    for text in ("leeds", "lee", "freight leeds", "441174960123", "496"):
        assert await titles(owner, text)
        assert (await member.query(SEARCH, text=text))["totalCount"] == 0
    assert await hits(member, "bristol") == {
        "Pumpkin Works": "description: Moved from Bristol to Ghent"
    }
    assert await hits(member, "freight") == {
        "Harbour Freight": "domain: hf.example · source id: A-17",
        "Harbour Freight Lines": "source id: A-18",
    }


async def test_a_hidden_type_is_not_found_even_where_others_name_it(owner):
    member = await owner.colleague("outsider", hidden=["account"])

    assert await titles(owner, "pumpkin") == ["Pumpkin Works", "Siobhán O'Connor"]
    assert await titles(member, "pumpkin") == []
    assert "Pumpkin" not in (await hits(member, "siobhan"))["Siobhán O'Connor"]


async def test_a_personal_record_is_found_only_by_its_owner_until_it_is_shared(owner):
    colleague = await owner.colleague("colleague")
    note = await owner.edit("create", type="note", fields={"name": "Resignation", "body": "Hush"})
    await owner.settled()

    for text in ("resignation", "resignatoin", "hush"):
        assert await titles(owner, text) == ["Resignation"]
        assert await titles(colleague, text) == []

    await owner.edit("update", id=note["id"], fields={"shared": True})
    await owner.settled()
    assert await titles(colleague, "resignatoin") == ["Resignation"]


async def test_another_tenant_finds_nothing(owner, globex):
    assert await titles(globex, "harbour") == []


async def test_the_apis_role_reads_only_its_own_tenants_entries(stack, owner, globex):
    count = sql("SELECT count(*) FROM own_search_entries")
    for workspace, has_entries in ((owner, True), (globex, False)):
        async with stack.api.transaction(workspace.tenant_id) as tx:
            assert bool(await tx.scalar(count)) is has_entries

    async with stack.api.engine.connect() as without_tenant:
        assert await without_tenant.scalar(count) == 0
        with pytest.raises(DBAPIError, match="permission denied"):
            await without_tenant.execute(sql("SELECT FROM search_entries"))


async def test_the_index_follows_changes_removals_and_rollbacks(acme):
    kept = [f"k{number},Kept {number}" for number in range(9)]
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch", *kept, mode="full")
    sync = await acme.import_csv("account", "id,name", "a,Aspen", *kept, mode="full")
    assert [await titles(acme, name) for name in ("alder", "aspen", "birch")] == [[], ["Aspen"], []]

    await acme.start("rollbackSync", sync["id"])

    assert [await titles(acme, name) for name in ("aspen", "birch")] == [[], ["Birch"]]


async def test_what_is_removed_or_private_is_no_hit_while_the_index_trails(acme):
    await acme.import_csv("account", "id,name", "a,Tree one", "b,Tree two", "c,Tree three")
    for source_id, change in (("a", "removed_at = now()"), ("b", "private_to = 'another'")):
        ours = f"tenant_id = '{acme.tenant_id}' AND source_id = '{source_id}'"
        await acme.sql(sql(f"UPDATE entities SET {change} WHERE {ours}"))

    assert await titles(acme, "tree", first=1) == ["Tree three"]


async def test_a_merged_away_record_leads_to_its_survivor_until_they_part(acme):
    await acme.import_csv("account", "id,name,phone", "new,Meta,555 0199", "old,Facebook,555 0100")
    member = await acme.colleague("limited", hidden=["account.phone"])
    both = [(await acme.entity(source_id))["id"] for source_id in ("new", "old")]
    merging = f'{{entityIds: {json.dumps(both)}, survivorId: "{both[0]}"}}'

    merge = await acme.start("mergeEntities", input=merging)
    assert await hits(acme, "facebok") == {"Meta": "also known as: Facebook"}
    assert await hits(acme, "old") == {"Meta": "source id: old"}
    assert await hits(acme, "555 0100") == {"Meta": "phone: 555 0100"}
    assert await hits(member, "555 0100") == {}

    await acme.start("undoMerge", merge["id"])
    assert await titles(acme, "facebook") == ["Facebook"]


async def test_any_text_can_be_indexed(acme):
    ligatures = "\N{ARABIC LIGATURE BISMILLAH AR-RAHMAN AR-RAHEEM}" * 10_000
    rows = (f"a,{'x' * 5_000},{ligatures}", "b,???,a:1 'b' \\ c:*", f"c,Long,{'word ' * 9_000}")
    await acme.import_csv("account", "id,name,description", *rows)

    assert await titles(acme, "x" * 40) == ["x" * 5_000]
    assert await titles(acme, "b 1") == ["???"]
    assert await titles(acme, "word") == ["Long"]
