import json

import pytest
from sqlalchemy import func, select

from domain.knowledge.formats import MOST_BYTES
from models import metadata
from tests.harness.workspace import Workspace
from tests.knowledge.shelving import change, paste, read, send, texts, upload

AGREEMENT = "# Agreement\n\n## Fees\n\nDue in 45 days.\n\n## Term\n\nThree years.\n"
TABLES = ("documents", "document_files", "document_links", "passages", "search_excerpts")


@pytest.fixture(scope="module")
async def owner(stack):
    workspace = await Workspace.create(stack)
    files = {
        "accounts.csv": "id,name\nalder,Alder\nbirch,Birch\nbeech,Beech",
        "tickets.csv": "id,subject,account name\noutage,Outage,Alder",
    }
    await workspace.import_files(files, source="crm")
    return workspace


@pytest.fixture(scope="module")
async def ids(owner):
    return {one["sourceId"]: one["id"] for one in await owner.all("entities", "id sourceId")}


@pytest.fixture(scope="module")
async def member(owner):
    return await owner.colleague("member", role="member")


async def about(reader, entity_id, as_of=None):
    overview = await reader.overview(entity_id, "documents { nodes { title } }", as_of)
    return [one["title"] for one in overview["documents"]["nodes"]]


async def rows(workspace):
    tables = [metadata.tables[name] for name in TABLES]
    counts = (select(func.count()).where(one.c.tenant_id == workspace.tenant_id) for one in tables)
    return list((await workspace.sql(select(*(one.scalar_subquery() for one in counts))))[0])


async def test_a_file_becomes_passages_and_can_be_had_back(owner, ids):
    name = "Vertrag; für 東京.md"
    [document] = await upload(owner, {name: AGREEMENT}, entityIds=ids["outage"])
    first, _ = document["passages"]["nodes"]
    original = await owner.http.get(f"/api/v1/documents/{document['id']}")
    cited = f'{{ node(id: "{first["id"]}") {{ ... on Passage {{ text document {{ id }} }} }} }}'

    assert (document["title"], document["status"]) == ("Vertrag; für 東京", "READY")
    assert (document["creator"], document["shared"]) == ({"userId": "operator"}, True)
    assert texts(document) == ["Due in 45 days.", "Three years."]
    assert first["heading"] == "Agreement > Fees"
    assert await owner.query(cited) == {"text": first["text"], "document": {"id": document["id"]}}
    assert (original.text, original.headers["content-type"]) == (
        AGREEMENT,
        "application/octet-stream",
    )
    assert original.headers["content-disposition"] == (
        "attachment; filename*=UTF-8''Vertrag%3B%20f%C3%BCr%20%E6%9D%B1%E4%BA%AC.md"
    )
    assert await about(owner, ids["alder"]) == [document["title"]]  # through its ticket
    assert await about(owner, ids["alder"], "2999-01-01T00:00:00Z") == [document["title"]]
    imported_at = (await owner.all("syncs", "finishedAt"))[-1]["finishedAt"]
    assert await about(owner, ids["alder"], imported_at) == []

    assert await change(owner, "updateDocument", document["id"], input='{title: "Deal"}') is None
    await owner.settled()
    assert await read(owner, document["id"]) == document | {"title": "Deal"}


async def test_a_file_is_stored_once_and_goes_with_its_last_document(owner, member, ids):
    before = await rows(owner)
    [personal] = await upload(member, {"mine.txt": "Same words."}, shared="false")
    [shared] = await upload(owner, {"ours.txt": "Same words."})
    again = await send(member, {"copy.txt": "Same words."}, entityIds=ids["alder"])

    [receipt] = again.json()["documents"]
    assert (receipt["id"], receipt["title"], receipt["isNew"]) == (shared["id"], "ours", False)
    assert (await read(owner, shared["id"]))["entities"]["nodes"] == [{"name": "Alder"}]
    assert [now - was for now, was in zip(await rows(owner), before, strict=True)][:2] == [2, 1]

    assert await change(member, "deleteDocument", shared["id"]) == "FORBIDDEN"
    assert await change(owner, "deleteDocument", shared["id"]) is None
    assert (await member.http.get(f"/api/v1/documents/{personal['id']}")).text == "Same words."
    assert await change(member, "deleteDocument", personal["id"]) is None
    assert await rows(owner) == before


async def test_who_sees_a_document(owner, member, ids, globex):
    limited = await owner.colleague("limited", hidden=["ticket", "note"])
    document_id = await paste(member, "Post-mortem", "It broke.", shared=False)
    [passage] = (await read(member, document_id))["passages"]["nodes"]

    async def sees(reader):
        ways = {
            await read(reader, document_id) is not None,
            await reader.query(f'{{ node(id: "{passage["id"]}") {{ id }} }}') is not None,
            {"id": document_id} in await reader.all("documents", "id"),
            (await reader.http.get(f"/api/v1/documents/{document_id}")).status_code == 200,
            await change(reader, "linkDocument", document_id, entityIds="[]") is None,
        }
        [answer] = ways
        return answer

    assert [await sees(one) for one in (member, owner)] == [True, False]

    await change(member, "updateDocument", document_id, input="{shared: true}")
    note = await member.edit("create", type="note", fields={"name": "To myself"})
    await change(member, "linkDocument", document_id, entityIds=json.dumps(note["id"]))
    assert [await sees(one) for one in (owner, limited, globex)] == [True, True, False]
    assert (await read(owner, document_id))["entities"]["nodes"] == []
    assert await change(owner, "updateDocument", document_id, input="{shared: false}") == (
        "FORBIDDEN"
    )

    ticket = json.dumps(ids["outage"])
    assert await change(limited, "linkDocument", document_id, entityIds=ticket) == "NOT_FOUND"
    await change(owner, "linkDocument", document_id, entityIds=ticket)
    assert await sees(limited) is False
    await change(owner, "unlinkDocument", document_id, entityIds=ticket)
    assert await sees(limited) is True


async def test_links_follow_a_merge_and_its_undoing(owner, ids):
    survivor, merged = ids["birch"], ids["beech"]
    kept = await paste(owner, "Kept", "About Beech.", entityIds=[merged])
    unlinked = await paste(owner, "Unlinked", "Not about Beech.", entityIds=[merged])
    merging = f'{{entityIds: {json.dumps([survivor, merged])}, survivorId: "{survivor}"}}'

    merge = await owner.start("mergeEntities", input=merging)
    assert await about(owner, survivor) == ["Unlinked", "Kept"]
    assert (await read(owner, kept))["entities"]["nodes"] == [{"name": "Birch"}]
    await change(owner, "unlinkDocument", unlinked, entityIds=json.dumps(survivor))

    await owner.start("undoMerge", merge["id"])
    assert (await about(owner, survivor), await about(owner, merged)) == ([], ["Kept"])


@pytest.mark.parametrize(
    ("files", "choices", "status", "cause"),
    [
        ({"a.txt": ""}, {}, 422, "a.txt: the file is empty"),
        ({"a.csv": "id,name"}, {}, 422, "records are imported"),
        ({"a.docx": b"\xd0\xcf\x11\xe0\xa1"}, {}, 422, "has a password"),
        ({"a.txt": bytes(MOST_BYTES + 1)}, {}, 413, "up to 25 MB"),
        ({"a.txt": "A"}, {"entityIds": "nobody\0"}, 404, "no entity with the id nobody"),
        ({"a.txt": "A"}, {"shard": "false"}, 422, "shard"),
        ({"a.txt": "A"}, {"shared": "perhaps"}, 422, "shared"),
        ({"a.txt": "A"}, {"title": "x" * 256}, 422, "255 characters"),
        ({"a.txt": "A", "b.txt": "B"}, {"title": "Both"}, 422, "for one file"),
        ({}, {}, 422, "at least one file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_an_upload_is_refused_with_its_cause(owner, files, choices, status, cause):
    before = await rows(owner)

    response = await send(owner, files, **choices)

    assert response.status_code == status
    assert cause in response.json()["errors"][0]["message"]
    assert await rows(owner) == before


async def test_a_viewer_adds_nothing(owner):
    viewer = await owner.colleague("viewer", role="viewer")

    assert (await send(viewer, {"a.txt": "A"})).status_code == 403
