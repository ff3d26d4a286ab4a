from domain.tenancy.roles import MemberRole
from tests.harness.graphs import automations, graph, owned

HEADER = "id,name,health score"


async def test_a_wrong_file_is_undone(acme):
    await acme.import_csv("account", HEADER, "1,Alder,80", "2,Birch,70", "3,Cedar,60")
    await acme.import_csv("contact", "id,email,account_name", "c,a@b.example,Alder")
    before = await acme.state()
    rows = ("1,Wrong,99", "2,Birch,10", "4,Stray,50", "5,too,many,cells")
    wrong = await acme.import_csv("account", HEADER, *rows, mode="full")

    undo = await acme.start("rollbackSync", wrong["id"])

    assert await acme.state() == before
    assert await acme.entity("c", "... on Contact { account { name } }") == {
        "account": {"name": "Alder"}
    }
    assert await acme.open_signals() == []  # the wrong 99 is no peak for 80 to have fallen from
    assert await acme.count("quarantine") == 0
    assert await acme.entity("4", "removedBySyncId") == {"removedBySyncId": undo["id"]}


async def test_what_changed_since_is_skipped_and_listed(acme):
    await acme.import_csv("account", HEADER, "1,Alder,80", "2,Birch,70")
    wrong = await acme.import_csv("account", HEADER, "1,Wrong,80", "2,Wrong,70")
    await acme.import_csv("account", HEADER, "2,Corrected,70")

    undo = await acme.start("rollbackSync", wrong["id"])

    assert await acme.all("entities", "name") == [{"name": "Alder"}, {"name": "Corrected"}]
    assert undo["skippedEntities"] == [{"type": "account", "name": "Corrected"}]
    assert undo["metrics"]["rowsSkipped"] == 1


async def test_syncs_can_be_undone_newest_first_and_a_rollback_can_be_too(acme):
    states, syncs = [await acme.state()], []
    for name in ("First", "Second"):
        syncs.append(await acme.import_csv("account", HEADER, f"1,{name},80"))
        states.append(await acme.state())

    await acme.start("rollbackSync", syncs[1]["id"])
    last = await acme.start("rollbackSync", syncs[0]["id"])
    assert await acme.state() == states[0]

    await acme.start("rollbackSync", last["id"])
    assert await acme.state() == states[1]


async def test_a_wrong_owner_leaves_no_past(acme):
    await acme.ingest(graph(automations(3)))
    before = await acme.state()
    wrong = await acme.ingest(graph([*automations(3), *owned("job0", "stranger")]))

    await acme.start("rollbackSync", wrong["id"])

    assert await acme.state() == before


async def test_rolling_back_a_held_sync_cancels_its_hold(acme):
    await acme.ingest(graph(automations(4)))
    held = await acme.ingest(graph([]))
    about = f'{{ sync(id: "{held["id"]}") {{ holdId canBeRolledBack }} }}'
    [hold] = await acme.holds()
    assert await acme.query(about) == {"holdId": hold["id"], "canBeRolledBack": True}

    await acme.start("rollbackSync", held["id"])

    assert await acme.query(about) == {"holdId": hold["id"], "canBeRolledBack": False}
    assert (len(await acme.holds("CANCELLED")), await acme.count("entities")) == (1, 20)


async def test_a_rollback_is_refused_twice_and_to_a_mere_member(acme):
    sync_id = (await acme.import_csv("account", HEADER, "1,Alder,80"))["id"]
    member = await acme.colleague("analyst", role=MemberRole.MEMBER)

    assert await member.refusal("rollbackSync", id=f'"{sync_id}"') == "FORBIDDEN"
    await acme.start("rollbackSync", sync_id)
    assert await acme.refusal("rollbackSync", id=f'"{sync_id}"') == "CONFLICT"
