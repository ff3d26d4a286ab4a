"""Operations past a limit are refused whole, with a code of their own, on every transport."""

import pytest
from graphql import get_introspection_query, get_operation_ast, parse
from hypothesis import given, settings
from hypothesis import strategies as st

from app.settings import Settings
from resolvers.limits import weights
from resolvers.limits.cost import measure
from resolvers.schema import schema
from tests.harness.everything import selection_of
from tests.harness.shipped import SHIPPED
from tests.harness.sockets import open_socket
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace

DEFAULTS = Settings.model_construct()
TYPES = schema._schema.type_map
SIGN_IN = 'signIn(input: {email: "a@b.example", password: "p"}) { userErrors { code } }'


def cost_of(text, **variables):
    document = parse(text)
    return measure(schema._schema, document, get_operation_ast(document), variables)[2]


def aliased(field, times):
    return " ".join(f"a{n}: {field}" for n in range(times))


def nested(depth):
    return '{ evidencePack(id: "a") {' + "previous {" * (depth - 1) + "id" + "}" * (depth + 1)


def doubling(levels):
    fragments = (f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(levels))
    return f"{{ ...F0 }} {' '.join(fragments)} fragment F{levels} on Query {{ viewer {{ role }} }}"


RELATED = "nodes { overview { related(first: 200) {"
PAGES_OF_PAGES = "{ entities(first: 200) {" + RELATED * 2 + "nodes { id }" + "}" * 8
REFUSED = {
    "tokens": ("{" + "a " * 6_000 + "}", "TOO_MANY_TOKENS"),
    "comments": ("#\n" * 6_000 + "{ __typename }", "TOO_MANY_TOKENS"),
    "characters": (" " * 200_000 + "{ __typename }", "TOO_LARGE"),
    "depth": (nested(13), "TOO_DEEP"),
    "brackets": ("{ entity(id: " + "[" * 2000 + "]" * 2000 + ") { id } }", "TOO_DEEP"),
    "aliases": (f"{{ {aliased('__typename', 51)} }}", "TOO_MANY_ALIASES"),
    "pages of pages": (PAGES_OF_PAGES, "TOO_COSTLY"),
    "doubling fragments": (doubling(60), "TOO_COSTLY"),
    "one field again and again": ("{" + "__typename " * 1_000 + "}", "TOO_COSTLY"),
    "exports": (f"{{ {aliased('entitiesCsv { fields }', 11)} }}", "TOO_COSTLY"),
    "passwords": (f"mutation {{ {aliased(SIGN_IN, 4)} }}", "TOO_COSTLY"),
    "recursive introspection": (
        "{ __schema { types { fields { type { fields { type { fields { name } } } } } } } }",
        "TOO_DEEP",
    ),
    "repeated introspection": (
        f"{{ {aliased('__schema { types { fields { name description } } }', 50)} }}",
        "TOO_COSTLY",
    ),
    "syntax": ("{", "INVALID"),
    "no operation": ("fragment F on Query { a }", "INVALID"),
    "a cycle": ("{ ...F } fragment F on Query { ...F }", "INVALID"),
}


@pytest.fixture(scope="module")
async def member(stack):
    return await Workspace.create(stack)


@pytest.mark.parametrize("name", REFUSED)
async def test_a_refusal_is_alike_on_every_transport_and_runs_nothing(member, name):
    document, code = REFUSED[name]

    with count_statements() as signing_in:
        await member.execute("{ __typename }")
    with count_statements() as statements:
        reply = await member.execute(document)
    async with member.subscribe(document) as results:
        streamed = await anext(results)
    async with open_socket(member) as socket:
        await socket.start(document)
        on_socket = await socket.receive()
        await socket.start("{ __typename }")
        assert await socket.next() == "Query"

    errors = reply["errors"] + streamed["errors"] + on_socket["payload"]
    assert [error["extensions"]["code"] for error in errors] == [code] * 3
    assert all(error["extensions"]["requestId"] for error in errors)
    assert "data" not in reply
    assert len(statements) == len(signing_in)


@pytest.mark.parametrize(
    "document",
    [
        nested(12),
        f"{{ {aliased('__typename', 50)} }}",
        get_introspection_query(True, True, True, True, True),
    ],
    ids=["depth", "aliases", "introspection"],
)
async def test_an_operation_within_the_limits_runs_and_is_told_its_cost(member, document):
    reply = await member.execute(document)

    assert "errors" not in reply
    assert 0 < reply["extensions"]["cost"]["requested"] <= reply["extensions"]["cost"]["limit"]


async def test_variables_are_bounded(member):
    deep = []
    for _ in range(70):
        deep = [deep]

    assert (await member.error("{ __typename }", many=[0] * 20_001))[0] == "TOO_LARGE"
    assert (await member.error("{ __typename }", deep=deep))[0] == "TOO_DEEP"


async def test_the_limits_are_settings(member):
    changes = {"max_tokens": 20, "max_depth": 1, "max_aliases": 1, "max_cost": 3}
    async with member.stack.variant(**changes, max_socket_operations=1) as strict:
        caller = Workspace(strict, member.slug, member.token)
        documents = (nested(9), nested(2), "{ a: __typename b: __typename }")
        codes = [(await caller.error(document))[0] for document in documents]
        costly = await caller.execute("{ viewer { role userId __typename } }")
        async with open_socket(caller) as socket:
            for name in "12":
                await socket.start("subscription { hitlFeed { cursor } }", name)
            refusal = await socket.receive()

    assert codes == ["TOO_MANY_TOKENS", "TOO_DEEP", "TOO_MANY_ALIASES"]
    assert costly["extensions"]["cost"] == {"requested": 4, "limit": 3}
    assert refusal["id"] == "2"
    assert refusal["payload"][0]["extensions"]["code"] == "TOO_MANY_OPERATIONS"


@settings(max_examples=20)
@given(st.integers(1, 200))
def test_a_page_costs_the_same_however_its_size_is_given(size):
    page = "entities(first: %s) { nodes { id name } }"
    costs = {
        cost_of(f"{{ {page % size} }}"),
        cost_of(f"query($n: Int!) {{ {page % '$n'} }}", n=size),
        cost_of(f"query($n: Int! = {size}) {{ {page % '$n'} }}"),
        cost_of(
            f"{{ entities(first: {size}) {{ ...F }} }} fragment F on EntityConnection"
            " { ... { nodes { id name } } }"
        ),
    }

    assert costs == {3 + 2 * size}


@pytest.mark.parametrize(
    ("document", "cost"),
    [
        ("{ entities { nodes { id } } }", 2 + 50),
        ("query($n: Int) { entities(first: $n) { nodes { id } } }", 3 + 50),
        ("{ entities(first: -9) { nodes { id } } }", 3 + 1),
        ("{ entities { pageInfo { endCursor } totalCount } }", 1 + 2 + 20),
        ('{ entity360s(ids: ["a", "b", "c"]) { entity { id } } }', 1 + 4 + 3 * 2),
        ("{ agents { id } }", 1 + 5),
        ("{ entities(filter: {where: [$w]}) { __typename } }", 1 + 3 + 10_000 + 1),
        ("{ spaces { personal { tasks(where: [$w]) { __typename } } } }", 3 + 2 + 10_000 + 1),
        ('{ node(id: "a") { ... on Account { id name } ... on Contact { id } } }', 2 + 2),
    ],
)
def test_cost_counts_the_values_that_a_reply_can_hold(document, cost):
    assert cost_of(document) == cost


def test_a_whole_entity360_for_a_page_of_entities_is_within_the_budget():
    whole = selection_of(TYPES["Entity360"], depth=2)

    assert cost_of(f"{{ entities {{ nodes {{ overview {{ {whole} }} }} }} }}") < DEFAULTS.max_cost


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_operations_are_within_the_limits(name):
    document = SHIPPED[name]
    for operation in (one for one in document.definitions if hasattr(one, "operation")):
        depth, _, cost = measure(schema._schema, document, operation, {"first": 200})

        assert depth <= DEFAULTS.max_depth
        assert cost <= DEFAULTS.max_cost


def test_every_weight_names_a_field():
    for path in filter(lambda key: "." in key, weights.WEIGHTS | weights.SIZES):
        type_, field = path.split(".")
        assert field in TYPES[type_].fields
