import pytest
from sqlalchemy import update

from domain.pipeline import evaluation, ingestion, publication, writing
from models.syncs import syncs
from tests.harness.graphs import automation, graph
from tests.harness.jobs import failing


async def test_a_fault_is_retried_from_the_payload(acme, monkeypatch):
    failing(monkeypatch, acme, ingestion, "update_quarantine", times=2)

    sync = await acme.ingest(graph(automation()))

    assert [one["attempts"] for one in sync["checkpoints"]] == [3, 3, 3, 3, 1, 1]
    assert (sync["lastError"], sync["metrics"]["entitiesCreated"]) == (None, 5)


async def test_a_lasting_fault_fails_the_sync_and_writes_nothing(acme, monkeypatch):
    failing(monkeypatch, acme, ingestion, "update_quarantine", times=6)

    sync = await acme.ingest(graph(automation()), status="FAILED")

    assert (sync["failedStage"], sync["checkpoints"][-1]["attempts"]) == ("PROJECT", 6)
    assert "RuntimeError" in sync["lastError"]
    assert "quotes" not in sync["lastError"]
    assert await acme.count("entities") == await acme.count("authorityPaths") == 0
    assert (await acme.ingest(graph(automation())))["metrics"]["entitiesCreated"] == 5


async def test_a_connectors_syncs_run_one_at_a_time_in_order(acme):
    scans = [graph(automation(actions=[f"action{number}"])) for number in range(5)]
    for scan in scans:
        await acme.send(scan)
    await acme.settled()

    runs = (await acme.all("syncs", "finishedAt checkpoints { startedAt }"))[::-1]
    times = [at for one in runs for at in (one["checkpoints"][0]["startedAt"], one["finishedAt"])]
    assert times == sorted(times)
    assert await acme.all("authorityPaths", "actions") == [{"actions": ["action4"]}]


@pytest.mark.parametrize(
    ("module", "name", "stage"),
    [
        (ingestion, "resolve", "RESOLVE"),
        (evaluation, "evaluate_signals", "EVALUATE"),
        (publication, "publish_batch", "PUBLISH"),
    ],
)
async def test_a_replay_goes_on_from_the_job_that_failed(acme, monkeypatch, module, name, stage):
    failing(monkeypatch, acme, module, name, times=6)
    failed = await acme.ingest(graph(automation()), status="FAILED")
    assert failed["failedStage"] == stage

    sync = await acme.start("replaySync", failed["id"])

    assert (sync["id"], sync["lastError"]) == (failed["id"], None)
    assert sync["checkpoints"][0]["attempts"] == (7 if stage == "RESOLVE" else 1)
    assert (sync["metrics"]["entitiesCreated"], sync["metrics"]["evidencePacksSealed"]) == (5, 2)
    assert await acme.all("deadLetters", "id") == []
    assert await acme.refusal("replaySync", id=f'"{sync["id"]}"') == "CONFLICT"


async def test_a_dead_letter_explains_itself_and_can_be_redriven_or_discarded(acme, monkeypatch):
    failing(monkeypatch, acme, ingestion, "resolve", times=12)
    for connector in ("a", "b"):
        await acme.ingest(graph(automation(connector), connector), status="FAILED")
    first, second = await acme.all("deadLetters", "id kind attempts sync { id failedStage }")
    assert (first["kind"], first["attempts"]) == ("sync_ingestion", 6)

    await acme.mutate("redriveDeadLetter", id=f'"{first["id"]}"')
    await acme.mutate("discardDeadLetter", id=f'"{second["id"]}"')

    statuses = [(await acme.finished(one["sync"]["id"]))["status"] for one in (first, second)]
    assert statuses == ["COMPLETED", "FAILED"]
    assert await acme.refusal("redriveDeadLetter", id=f'"{first["id"]}"') == "NOT_FOUND"


async def test_a_stored_payload_can_be_replayed_as_a_new_sync(acme):
    original = await acme.import_csv("account", "id,name", "1,Alder")
    await acme.start("rollbackSync", original["id"])

    replay = await acme.start("replaySync", original["id"], start="PAYLOAD")

    assert replay["id"] != original["id"]
    assert await acme.all("entities", "name") == [{"name": "Alder"}]


async def nothing(*_):
    return False


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        (writing, "write_paths", "0 paths are active, where 1 should be"),
        (writing, "write_paths", "1 paths have active findings, but are not active"),
        (publication, "publish_batch", "2 changed findings have no evidence pack"),
    ],
)
async def test_a_broken_invariant_is_reported_on_its_sync(
    acme, monkeypatch, module, name, expected
):
    monkeypatch.setattr(module, name, nothing)

    sync = await acme.ingest(graph(automation()), status="COMPLETED_WITH_ERRORS")

    assert expected in sync["lastError"]


async def test_a_sync_that_has_lost_its_job_is_failed_by_the_next(acme):
    lost = await acme.ingest(graph([]))
    await acme.sql(
        update(syncs).filter_by(id=lost["id"]).values(status="RUNNING", finished_at=None)
    )

    await acme.ingest(graph([], "other"))

    assert (await acme.finished(lost["id"]))["lastError"] == "its job was lost"
