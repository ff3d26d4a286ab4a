"""`SPINE_TEST_EXAMPLES=20 pytest -m slow tests/api/test_generated.py` tries far more."""

import asyncio
import os

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from tests.harness.everything import fill, read_lists
from tests.harness.generated import Vocabulary, operations
from tests.harness.operations import ROOT_FIELDS, id_places
from tests.harness.short_cuts import check_short_cuts
from tests.harness.workspace import Workspace

EXAMPLES = int(os.environ.get("SPINE_TEST_EXAMPLES", "2"))


def calls_of(kind, name, vocabulary):
    found = []

    @seed(name)
    @settings(
        max_examples=EXAMPLES + 1, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(operations(kind, name, vocabulary, ids_for(kind, name, vocabulary)))
    def collect(example):
        found.append(example)

    collect()
    return found[-EXAMPLES:]  # the first is always the plainest


def ids_for(kind, name, vocabulary):
    """Those of the types that the field is named after, or else those of entities."""
    field = ROOT_FIELDS[kind, name]
    about = f"{name} {field.type} {list(id_places(field.args))}".lower()
    types = [type_ for type_ in sorted(vocabulary.ids) if type_ and type_.lower() in about]
    types += ["MergeCandidate", "DeletionHold"] if "hitl" in about else []
    types += ["Finding"] if "evidence" in about or "risk" in about else []
    return [sorted(vocabulary.ids[type_]) for type_ in types or ["Entity"]]


def codes_in(reply):
    return {error["extensions"]["code"] for error in reply.get("errors", ())}


def has_worked(reply):
    if codes_in(reply):
        return False
    payloads = reply["data"].values()
    return not any(isinstance(one, dict) and one.get("userErrors") for one in payloads)


async def listen(workspace, operation, replies):
    async with workspace.subscribe(operation) as results:
        async for reply in results:
            replies.append((operation, reply))


@pytest.mark.slow
async def test_generated_operations_meet_no_internal_error_and_no_short_cut_shows(acme):
    """Subscriptions are opened first, so that the mutations give them events."""
    await fill(acme)
    await acme.colleague("second", role="member")
    await acme.settled()
    vocabulary = Vocabulary(await read_lists(acme))
    replies, listeners, worked = [], [], set()

    for kind, name in sorted(ROOT_FIELDS, key=lambda field: field[0] != "subscription"):
        for operation in await asyncio.to_thread(calls_of, kind, name, vocabulary):
            if kind == "subscription":
                listeners.append(asyncio.create_task(listen(acme, operation, replies)))
                continue
            reply = await acme.execute(operation)
            if kind == "query":
                await check_short_cuts(acme, operation)
            replies.append((operation, reply))
            if has_worked(reply):
                worked.add(name)
            if "UNAUTHENTICATED" in codes_in(reply) and "data" not in reply:  # it has left
                acme = await Workspace.create(acme.stack, acme.slug, role="owner", hidden=[])
    await acme.settled()
    for listener in listeners:
        listener.cancel()
    endings = await asyncio.gather(*listeners, return_exceptions=True)

    assert [operation for operation, reply in replies if "INTERNAL" in codes_in(reply)] == []
    assert [ending for ending in endings if isinstance(ending, Exception)] == []
    assert len(worked) > len(ROOT_FIELDS) / 2
    assert any(one.startswith("subscription") and has_worked(reply) for one, reply in replies)
    assert await acme.count("deadLetters", filter=None) <= 1  # the one that `fill` leaves
