"""Generated operations are compared too, in test_generated.py."""

import asyncio
import math

import pytest
import strawberry
from graphql import get_named_type, is_required_argument
from sqlalchemy import Integer, bindparam, exists, func, select, text
from sqlalchemy.exc import DBAPIError

from domain.paging import kept
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.visibility import EVERYTHING
from models import reads
from models.base import USER_SETTING
from models.database import NO_TENANT, Database, create_engine
from models.reads import Read
from models.roles import Role
from models.spine import entities
from resolvers.executor import Executor
from tests.harness.everything import ROOTS, fill, selection_of
from tests.harness.short_cuts import check_short_cuts
from tests.harness.statements import count_statements

PAGE = """query($first: Int!, $after: String, $named: Boolean! = true) {
  entities(filter: {types: "account"}, first: $first, after: $after) {
    nodes { sourceId name @include(if: $named) } pageInfo { endCursor }
  }
}"""


@strawberry.interface
class Shape:
    name: str


@strawberry.type
class Square(Shape):
    side: int
    corners: list[int | None] | None = None


@strawberry.type
class Circle(Shape):
    @strawberry.field
    def area(self) -> int:
        return 3


@strawberry.type
class Drawing:
    shapes: list[Shape | None]
    square: Square | None = None


@strawberry.type
class Query:
    drawing: Drawing


@pytest.mark.parametrize(
    "drawing",
    [
        lambda: Drawing(shapes=[Square(name="a", side=1, corners=[1, None]), None]),
        lambda: Drawing(shapes=[Square(name="a", side=1), Circle(name="needs a resolver")]),
        lambda: Drawing(shapes=[Square(name=None, side=1), Square(name="b", side="two")]),
        lambda: Drawing(shapes=[Square(name="a", side=2**40, corners="text"), ValueError("no")]),
        lambda: Drawing(shapes=(Circle(name=name) for name in "ab"), square=Circle(name="c")),
        lambda: Drawing(shapes=None),
    ],
)
async def test_whatever_a_resolver_returns_gets_the_stock_executors_reply(drawing):
    operation = """{ drawing {
      shapes { __typename title: name ... on Square { side corners } ... on Circle { area } }
      square { name }
    } }"""

    ours, stock = [
        await strawberry.Schema(Query, types=[Square, Circle], **options).execute(
            operation, root_value=Query(drawing=drawing())
        )
        for options in ({"execution_context_class": Executor}, {})
    ]

    assert (ours.data, repr(ours.errors)) == (stock.data, repr(stock.errors))


@pytest.mark.slow
async def test_every_field_reads_the_same_by_the_short_cuts(acme):
    await fill(acme)
    await acme.settled()
    limited = await acme.colleague("kit", hidden=["account.arr", "contact", "role"])
    whole = selection_of(get_named_type(ROOTS["entity360"].type), depth=2)
    operations = [f"{{ entities {{ edges {{ cursor node {{ overview {{ {whole} }} }} }} }} }}"] + [
        f"{{ {name} {{ {selection_of(get_named_type(field.type), depth=2)} }} }}"
        for name, field in ROOTS.items()
        if not any(map(is_required_argument, field.args.values()))
    ]

    for member in (acme, limited):
        answers = [await check_short_cuts(member, operation) for operation in operations]
        assert answers[0]["entities"]["edges"]


async def test_a_kept_statement_follows_its_tenant_and_its_variables(acme, globex):
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch", "c,Cedar")
    await globex.import_csv("account", "id,name", "g,Ginkgo")

    async def page(member, **variables):
        return (await check_short_cuts(member, PAGE, **variables))["entities"]

    first = await page(acme, first=1)
    second = await page(acme, first=1, after=first["pageInfo"]["endCursor"])
    third = await page(acme, first=1, after=second["pageInfo"]["endCursor"], named=False)
    with count_statements() as statements:
        await globex.query(PAGE, first=1)

    assert second["nodes"] + third["nodes"] == [
        {"sourceId": "b", "name": "Birch"},
        {"sourceId": "c"},
    ]
    assert (await page(globex, first=1))["nodes"] == [{"sourceId": "g", "name": "Ginkgo"}]
    assert len(statements) == 2  # the member, and the page


def test_a_listing_is_not_kept_for_a_long_filter():
    short, long = (EntityFilter(source_ids=("id",) * count) for count in (2, 2_000))

    assert kept(list_entities, EVERYTHING, short) is kept(list_entities, EVERYTHING, short)
    assert kept(list_entities, EVERYTHING, long) is not kept(list_entities, EVERYTHING, long)


async def test_a_read_leaves_its_connection_as_it_found_it(stack, acme, monkeypatch):
    monkeypatch.setattr(reads, "ORDINARY_RUNS", 0)
    await acme.import_csv("account", "id,name", "a,Alder")
    engine = create_engine(stack.deployment.url_for(Role.API), pool_size=1)
    names = select(entities.c.name, func.pg_backend_pid().label("server"))
    names = Read(names.where(exists(select(entities.alias()))))  # which is also tested only once
    waiting = Read(select(func.pg_sleep(60 / bindparam("part", type_=Integer))))

    async def read(statement, tenant_id=acme.tenant_id, **bound):
        async with Database(engine).transaction(tenant_id) as tx:
            return await tx.all(statement, **bound)

    [row] = await read(names)
    async with engine.connect() as connection:
        assert await connection.scalar(text("SELECT count(*) FROM entities")) == 0
    assert await read(names, NO_TENANT) == []
    with pytest.raises(DBAPIError, match="division by zero"):
        await read(waiting, part=0)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(read(waiting, part=1), 0.1)
    assert await read(names) == [row]
    await acme.sql(select(func.pg_terminate_backend(row.server, 5_000)))
    assert [one.name for one in await read(names)] == ["Alder"]
    await engine.dispose()


async def test_reads_that_share_a_round_trip_share_nothing_else(stack, acme, globex, monkeypatch):
    monkeypatch.setattr(reads, "ORDINARY_RUNS", 0)
    monkeypatch.setattr(reads, "QUICK_SECONDS", math.inf)
    await acme.import_csv("account", "id,name", "a,Alder", "b,Birch")
    await globex.import_csv("account", "id,name", "g,Ginkgo")
    engine = create_engine(stack.deployment.url_for(Role.API))
    trip = func.concat(func.pg_backend_pid(), func.now())
    most = 2 // bindparam("part", type_=Integer)
    names = select(entities.c.name, func.current_setting(USER_SETTING), trip.label("trip"))
    names = Read(names.order_by(entities.c.name).limit(most))

    async def read(member, user, part):
        async with Database(engine).transaction(member.tenant_id, user) as tx:
            return await tx.all(names, part=part)

    asked = [(acme, "ana", 1), (acme, "ben", 3), (globex, "gil", 1), (acme, "cy", 2)]
    expected = [[("Alder", "ana"), ("Birch", "ana")], [], [("Ginkgo", "gil")], [("Alder", "cy")]]
    ana, _, gil, cy = found = await asyncio.gather(*(read(*one) for one in asked))
    assert [[row[:2] for row in rows] for rows in found] == expected
    assert ana[0].trip == cy[0].trip != gil[0].trip

    failing = (read(*one) for one in [*asked, (acme, "dee", 0)])
    *found, failure = await asyncio.gather(*failing, return_exceptions=True)
    assert [[row[:2] for row in rows] for rows in found] == expected
    assert "division by zero" in str(failure)

    first, *others = (asyncio.create_task(read(*one)) for one in asked)
    await asyncio.sleep(0)
    first.cancel()
    assert [[row[:2] for row in rows] for rows in await asyncio.gather(*others)] == expected[1:]

    monkeypatch.setattr(reads, "QUICK_SECONDS", 0)
    ana, cy = await asyncio.gather(read(*asked[0]), read(*asked[-1]))
    assert ana[0].trip != cy[0].trip
    await engine.dispose()
