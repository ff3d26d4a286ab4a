import pytest
from structlog.testing import capture_logs

from tests.harness.graphs import automations, graph
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace

PAGE = """query($after: String, $order: EntityOrder! = NAME, $first: Int! = 2) {
  entities(first: $first, after: $after, orderBy: $order) {
    totalCount edges { cursor node { name } } pageInfo { hasNextPage endCursor }
  }
}"""


async def add(workspace, *names):
    await workspace.import_csv("account", "id,name", *(f"{name},{name}" for name in names))


def names(page):
    return [edge["node"]["name"] for edge in page["edges"]]


@pytest.fixture(scope="module")
async def reader(stack):
    """Its tenant's accounts were written in the order Birch, 100%, alpha. No test changes them."""
    workspace = await Workspace.create(stack)
    await add(workspace, "Birch")
    await add(workspace, "100%")
    await workspace.import_csv("account", "id,name", "x,alpha", source="other")
    return workspace


async def test_a_write_between_pages_shifts_nothing(acme):
    await add(acme, "birch", "Cedar", "dogwood", "Elm")
    first = await acme.query(PAGE)

    await add(acme, "Alder")
    second = await acme.query(PAGE, after=first["pageInfo"]["endCursor"])

    assert names(first) + names(second) == ["birch", "Cedar", "dogwood", "Elm"]
    assert (second["totalCount"], second["pageInfo"]["hasNextPage"]) == (5, False)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("NAME_DESC", ["Birch", "alpha", "100%"]),
        ("UPDATED_AT", ["Birch", "100%", "alpha"]),
        ("UPDATED_AT_DESC", ["alpha", "100%", "Birch"]),
    ],
)
async def test_each_ordering_pages_to_the_end(reader, order, expected):
    first = await reader.query(PAGE, order=order)
    second = await reader.query(PAGE, order=order, after=first["edges"][-1]["cursor"])

    assert names(first) + names(second) == expected


async def test_filters_combine(reader):
    assert await reader.count("entities", '{nameStartsWith: "AL", sourceSystem: "other"}') == 1
    assert await reader.count("entities", '{nameStartsWith: "AL", sourceSystem: "crm"}') == 0
    assert await reader.count("entities", '{nameStartsWith: "b", sourceSystem: "crm"}') == 1
    assert await reader.count("entities", '{nameStartsWith: "%"}') == 0
    assert await reader.count("entities", "{types: []}") == 0


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("{ entities(first: 201) { totalCount } }", "between 0 and 200"),
        ('{ entities(after: "nonsense") { totalCount } }', "not a cursor"),
        ('{ entities(filter: {types: ["ship"]}) { totalCount } }', "not an entity type"),
        ('{ entity(id: "\\u0000") { id } }', "cannot be stored"),
        ('{ entity(id: "a", asOf: "yesterday") { id } }', "A DateTime is written like"),
        ("{ nothing }", "Cannot query field"),
        ("{ entities {", "Syntax Error"),
    ],
    ids=lambda value: value[:30],
)
async def test_a_bad_request_gets_a_code_and_a_cause(reader, operation, expected):
    code, message = await reader.error(operation)

    assert code == "INVALID"
    assert expected in message


async def test_a_cursor_belongs_to_its_ordering(reader):
    cursor = (await reader.query(PAGE))["pageInfo"]["endCursor"]

    assert (await reader.error(PAGE, after=cursor, order="NAME_DESC"))[0] == "INVALID"


async def test_a_fault_is_masked(reader, monkeypatch):
    monkeypatch.setattr("domain.store.lists.list_entities", lambda *_: {}["a private detail"])

    with capture_logs():  # to draw the traceback takes a second
        code, message = await reader.error(PAGE)

    assert (code, "private" in message) == ("INTERNAL", False)


async def test_statements_do_not_grow_with_the_page(acme):
    await acme.ingest(graph(automations(6, sensitivity="restricted")))
    await acme.settled()
    operation = """query($first: Int!) { findings(first: $first, filter: {onPaths: true}) { nodes {
      entity { name } group { title } evidencePack { sequence }
      path { activeFindingCount resource { name } grants { role { name } } }
    } } }"""

    with count_statements() as few:
        await acme.query(operation, first=2)
    with count_statements() as many:
        await acme.query(operation, first=60)

    assert len(few) == len(many) > 0
