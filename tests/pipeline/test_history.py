from tests.harness.graphs import automation, automations, graph

AS_OF = """query($id: ID!, $at: DateTime) { entity360(id: $id, asOf: $at) {
  entity { name removedAt } related { nodes { name } } signals { nodes { title } }
  findings { nodes { severity evidencePack { sequence } } } versions { totalCount }
} }"""


async def finished_at(workspace, sync):
    found = await workspace.query("query($s: ID!) { sync(id: $s) { finishedAt } }", s=sync["id"])
    return found["finishedAt"]


async def test_versions_and_the_timeline_tell_what_happened(acme):
    await acme.import_csv("account", "id,name,health score,city", "1,Alder,82,Leeds")
    await acme.import_csv("contact", "id,email,account_id", "c,pat@a.example,1")
    fall = await acme.import_csv("account", "id,name,health score,city", "1,Alder,55,")

    selection = """overview {
      versions { nodes { change syncId fieldChanges { field before after } } }
      timeline { nodes { kind event summary } }
    }"""
    overview = (await acme.entity("1", selection))["overview"]

    assert overview["versions"]["nodes"][0] == {
        "change": "UPDATED",
        "syncId": fall["id"],
        "fieldChanges": [
            {"field": "city", "before": "Leeds", "after": None},
            {"field": "health_score", "before": 82, "after": 55},
        ],
    }
    assert [tuple(entry.values()) for entry in overview["timeline"]["nodes"]] == [
        ("SIGNAL", "opened", "Alder: health fell from 82 to 55"),
        ("ENTITY", "updated", "Alder: city and health score changed"),
        ("RELATION", "linked", "Linked to the contact pat@a.example"),
        ("ENTITY", "created", "Alder was added"),
    ]
    limited = await acme.colleague("kit", hidden=["account.health_score"])
    told = await limited.entity("1", "overview { timeline(first: 1) { nodes { summary } } }")
    assert told["overview"]["timeline"]["nodes"] == [{"summary": "Alder: city changed"}]
    own = "overview { timeline(kinds: ENTITY) { nodes { version { fieldChanges { field } } } } }"
    entries = (await limited.entity("1", own))["overview"]["timeline"]["nodes"]
    assert [[one["field"] for one in entry["version"]["fieldChanges"]] for entry in entries] == [
        ["city"],
        ["city", "name"],
    ]
    paged = await acme.query(
        "query($id: ID!) { entity360(id: $id) { timeline(first: 3) { pageInfo { endCursor } } } }",
        id=(await acme.entity("1"))["id"],
    )
    cursor = paged["timeline"]["pageInfo"]["endCursor"]
    rest = await acme.entity(
        "1", f'overview {{ timeline(after: "{cursor}") {{ nodes {{ event }} }} }}'
    )
    assert rest["overview"]["timeline"]["nodes"] == [{"event": "created"}]


async def test_entity360_as_of_a_time_is_what_it_was_then(acme):
    steps = [
        ("account", "id,name,health score", "1,Alder,82"),
        ("contact", "id,name,email,account_id", "c,Pat,pat@a.example,1"),
        ("account", "id,name,health score", "1,Alder,55"),
        ("account", "id,name,health score", "1,Alder Ltd,40"),
        ("contact", "id,name,email,account_id", "c,Pat,pat@a.example,"),
        ("account", "id,name,health score", "1,Alder Ltd,90"),
    ]
    seen = {}
    for step in steps:
        at = await finished_at(acme, await acme.import_csv(*step))
        account_id = (await acme.entity("1"))["id"]
        seen[at] = await acme.query(AS_OF, id=account_id)

    assert len({str(view) for view in seen.values()}) == len(steps)
    assert {at: await acme.query(AS_OF, id=account_id, at=at) for at in seen} == seen
    assert await acme.query(AS_OF, id=account_id, at="2020-01-01") is None


async def test_paths_and_findings_as_of_a_time_are_what_they_were_then(acme):
    rest = automations(4)
    scans = [
        automation(sensitivity="confidential"),
        automation("payroll", ["write"], "restricted"),
        [],
    ]
    seen = {}
    for items in scans:
        at = await finished_at(acme, await acme.ingest(graph(items + rest)))
        workload_id = (await acme.entity("payroll"))["id"]
        paths = await acme.all("authorityPaths", "actions resource { fields }")
        seen[at] = paths, await acme.query(AS_OF, id=workload_id)

    for at, (paths, view) in seen.items():
        then = f'filter: {{asOf: "{at}"}}'
        assert await acme.all("authorityPaths", "actions resource { fields }", then) == paths
        assert await acme.query(AS_OF, id=workload_id, at=at) == view
    assert [await acme.count("entities", f'{{asOf: "{at}"}}') for at in seen] == [25, 25, 20]


async def test_a_sync_lists_what_it_changed(acme):
    await acme.ingest(graph(automations(5)))
    items = [*automations(3), *automation("job3", ["write"]), *automation("new")]

    sync = await acme.ingest(graph(items))

    found = await acme.query(
        """query($s: ID!) { sync(id: $s) {
          changes { nodes { change entity { name } } }
          pathChanges { nodes { change path { workload { name } } } }
        } }""",
        s=sync["id"],
    )
    entities = {one["entity"]["name"]: one["change"] for one in found["changes"]["nodes"]}
    paths = {
        one["path"]["workload"]["name"]: one["change"] for one in found["pathChanges"]["nodes"]
    }
    assert paths == {"job3": "UPDATED", "job4": "REMOVED", "new": "CREATED"}
    assert len(entities) == 11
    assert [entities[name] for name in ("job3-permission", "job4", "new")] == list(
        map(paths.get, ("job3", "job4", "new"))
    )
