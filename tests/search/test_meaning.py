"""With the real model, on a stack of its own whose workers each test starts."""

import csv
import shutil
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from huggingface_hub import snapshot_download
from sqlalchemy import insert, literal, select, text

from app.cli.processes import worker_settings
from app.settings import Settings
from benchmarks import recall
from domain.search import embedder as loading
from domain.search.embedder import Embedder
from jobs.worker import running_worker
from models.search import search_excerpts
from tests.harness.stack import running_stack, until
from tests.harness.workspace import Workspace
from tests.knowledge.shelving import change, hits, paste, titles, upload

pytestmark = pytest.mark.slow

MODEL = Settings.model_fields["embedding_model"].default
CUTOFF = Settings.model_fields["embedding_cutoff"].default
FLORIST = "An online florist that delivers bouquets."
FLOWERS = "Who sells flowers?"


async def status(member):
    return await member.query("{ searchStatus { meaning model embedded waiting } }")


async def reaches(member, **wanted):
    async def check():
        return wanted.items() <= (await status(member)).items()

    await until(check)


@pytest.fixture(scope="module")
async def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    async with running_stack(home, worker=False, embedding_model=MODEL) as running:
        member = await Workspace.create(running)

        async def outcome():
            return {(await status(member))["meaning"]} - {"LOADING"}

        assert await until(outcome, seconds=600) == {"READY"}  # the first time, it is downloaded
        yield running


@pytest.fixture(scope="module")
def working(site):
    usual = Embedder(MODEL, CUTOFF)

    @asynccontextmanager
    async def work(embedder=usual):
        async with running_worker(replace(worker_settings(site.deployment), embedder=embedder)):
            await until(lambda: embedder.model)
            yield

    return work


def of(workspace):
    return search_excerpts.c.tenant_id == workspace.tenant_id


async def florists(site):
    workspace = await Workspace.create(site)
    rows = (f"a,Bramble,{FLORIST}", "b,Saltmarsh,Supplies casks of ale to pubs.")
    await workspace.import_csv("account", "id,name,description", *rows)
    await workspace.settled()
    return workspace


async def test_meaning_finds_what_words_do_not_and_only_for_those_who_may_see(site, working):
    async with working():
        owner = await florists(site)
        diary = {"name": "Diary", "body": "I have decided to quit and work elsewhere."}
        await owner.edit("create", type="note", fields=diary)
        await paste(owner, "Lease", "The landlord may raise the rent each year.", shared=False)
        bramble = (await owner.entity("a"))["id"]
        document_id = await paste(owner, "Vans", "Diesel costs rose.", entityIds=[bramble])
    colleague, stranger = await owner.colleague("colleague"), await Workspace.create(site)
    outsider = await owner.colleague("outsider", hidden=["account"])
    limited = await owner.colleague("limited", hidden=["account.description"])
    asked = (FLOWERS, "resigning from a job", "tenancy agreement", "fuel prices")

    async def found(member):
        return [title for text in asked for title in await titles(member, text)]

    assert await found(owner) == ["Bramble", "Diary", "Lease", "Vans"]
    assert await found(colleague) == ["Bramble", "Vans"]
    assert await found(limited) == ["Vans"]
    assert await found(outsider) == await found(stranger) == []
    assert [(await status(one))["embedded"] for one in (owner, colleague, limited)] == [5, 3, 1]
    assert (await hits(owner, FLOWERS))[0]["snippet"] == f"description: {FLORIST}"
    assert await owner.query(recall.SEARCH, text=FLOWERS, byMeaning=False, first=5) == {"nodes": []}
    for nonsense in ("brmbl sltmrsh", "xqzt vvkk", "契約", "\0", "quantum chromodynamics"):
        assert await titles(owner, nonsense) == []

    await change(owner, "deleteDocument", document_id)
    assert len(await owner.sql(select(search_excerpts.c.id).where(of(owner)))) == 4


async def test_nearer_text_that_is_hidden_or_anothers_moves_no_hit_and_no_score(site, working):
    async with working():
        small, large = await florists(site), await Workspace.create(site)
        await paste(large, "Flowers", FLOWERS)
    limited = await small.colleague("limited", hidden=["account.industry", "ticket"])
    ranking = f'{{ search(text: "{FLOWERS} Online") {{ totalCount edges {{ cursor }} }} }}'
    before = await limited.query(ranking)

    for workspace, changes in (
        (large, {}),
        (small, {"type": "account", "field": "industry"}),
        (small, {"type": "ticket"}),
        (small, {"type": "note", "private_to": "another"}),
    ):
        await copy_excerpt(large, workspace, changes)

    assert before["totalCount"] == 1
    assert await titles(limited, FLOWERS) == ["Bramble"]
    assert await limited.query(ranking) == before


async def copy_excerpt(source, target, changes):
    """More times than a search shortlists. To embed as many would take seconds."""
    given = changes | {"tenant_id": target.tenant_id, "document_id": None}
    fresh = {name: text("gen_random_uuid()::text") for name in ("id", "subject_id")}
    values = {column.name: column for column in search_excerpts.c} | fresh
    values |= {name: literal(value, search_excerpts.c[name].type) for name, value in given.items()}
    copies = select(*values.values()).select_from(search_excerpts, text("generate_series(1, 600)"))
    one = copies.where(of(source), search_excerpts.c.document_id.is_not(None))
    await source.sql(insert(search_excerpts).from_select(list(values), one))


async def test_only_new_text_is_embedded(site, working, monkeypatch):
    async with working():
        owner = await florists(site)
        note = await owner.edit("create", type="note", fields={"name": "Rent", "body": "Too high"})
        await owner.settled()
        embedded, embed = [], loading.Model.embed
        monkeypatch.setattr(
            loading.Model, "embed", lambda model, text: embedded.append(text) or embed(model, text)
        )
        rows = (f"a,Bramble,Leeds,{FLORIST}", "b,Saltmarsh,,Mends boats.")
        await owner.import_csv("account", "id,name,city,description", *rows)
        await owner.edit("update", id=note["id"], fields={"shared": True})
        await owner.settled()

    assert embedded == ["Saltmarsh\nMends boats."]
    assert await titles(owner, "beer brewery") == []
    assert await titles(await owner.colleague("colleague"), "expensive lease") == ["Rent"]


async def test_words_work_without_the_model_or_the_extension(site, working, tmp_path, monkeypatch):
    async def state(stack, meaning):
        member = Workspace(stack, owner.slug, owner.token)
        await reaches(member, meaning=meaning)
        return [await titles(member, text) for text in ("Any bouquet shops?", FLOWERS)]

    owner = await Workspace.create(site)
    await owner.sql(text("DROP EXTENSION vector"))
    try:
        async with working():
            await paste(owner, "Bramble", FLORIST)
        assert await state(site, "EXTENSION_MISSING") == [["Bramble"], []]
    finally:
        await owner.sql(text("CREATE EXTENSION vector"))
    async with working():
        await reaches(owner, embedded=1)
    assert await state(site, "READY") == [["Bramble"], ["Bramble"]]

    async with site.variant(embedding_model=str(tmp_path)) as empty:
        assert await state(empty, "MODEL_UNAVAILABLE") == [["Bramble"], []]
    download = threading.Event()
    monkeypatch.setattr(loading, "Model", lambda source: download.wait())
    async with site.variant() as slow:
        assert await state(slow, "LOADING") == [["Bramble"], []]
    download.set()


async def test_another_model_embeds_anew_and_is_never_compared_with_the_last(
    site, working, tmp_path
):
    async with working():
        owner = await florists(site)
    files = ["tokenizer.json", "onnx/model_quantized.onnx"]
    cached = snapshot_download(MODEL, allow_patterns=files, local_files_only=True)
    folder = shutil.copytree(cached, tmp_path / "other")
    (folder / "tokenizer.json").write_bytes((folder / "tokenizer.json").read_bytes() + b"\n")

    async with site.variant(embedding_model=str(folder)) as changed:
        member = Workspace(changed, owner.slug, owner.token)
        await reaches(member, model="other", embedded=0, waiting=2)
        assert await titles(member, FLOWERS) == []
        async with working(Embedder(str(folder), CUTOFF)):
            await reaches(member, embedded=2)
        assert [await titles(one, FLOWERS) for one in (member, owner)] == [["Bramble"], []]


@pytest.mark.long
async def test_blended_search_answers_more_questions_than_words_do(site, working):
    records = {path.name: path.read_text("utf-8") for path in recall.LIBRARY.glob("*.csv")}
    questions = list(csv.DictReader(records.pop("questions.csv").splitlines()))
    owner = await Workspace.create(site)
    async with working():
        await owner.import_files(records, source="crm")
        await upload(owner, {one.name: one.read_bytes() for one in recall.LIBRARY.glob("*/*.md")})

    async def answered(**way):
        count = 0
        for one in filter(lambda one: one["answer"], questions):
            page = await owner.query(recall.SEARCH, text=one["text"], first=recall.TOP, **way)
            count += recall.is_answered(one, page["nodes"])
        return count

    assert await answered(byMeaning=True) > await answered(byMeaning=False) > len(questions) / 3
