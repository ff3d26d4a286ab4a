import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness.workspace import Workspace

pytestmark = pytest.mark.usefixtures("one_day")

HEADER = "id,name,owner,arr,health score,renewal date,industry,employees"
CSV = """query($filter: EntityFilter, $fields: [String!], $after: String) {
  entitiesCsv(filter: $filter, fields: $fields, after: $after) { csv fields nextCursor }
}"""


def day(offset):
    return datetime.now(UTC).date() + timedelta(offset)


@pytest.fixture(scope="module")
async def manager(stack):
    workspace = await Workspace.create(stack, user="Kit@larkspur.example")
    await workspace.import_csv("team_member", "id,name,email", "u7,Kit Aldous,kit@larkspur.example")
    await workspace.import_csv(
        "account",
        HEADER,
        f"a,Alder,KIT ALDOUS,900,59.5,{day(90)},Freight,9",
        f"b,Birch,kit@larkspur.example,10000,10,{day(0)},100% Care,10",
        f"c,Cedar,u7,,20,{day(30)},Freight,",
        f"d,Dogwood,Kit Aldous,5000 EUR,60,{day(30)},,200",
        f"e,Elm,Kit Aldous,7000,30,{day(91)},,",
        f"f,Fir,Kit Aldous,7000,30,{day(-1)},,",
        f"g,=Ginkgo(),Someone Else,8000,30,{day(30)},,",
        f"h,Hazel,Kit Aldous,6000,,{day(30)},,",
    )
    return workspace


async def listed(workspace, root, arguments):
    """Two at a time, so that cursors cross from those with a value to those without."""
    found, after = "", None
    while True:
        page = await workspace.query(
            f"query($after: String) {{ {root}({arguments} first: 2, after: $after)"
            " { totalCount nodes { sourceId } pageInfo { hasNextPage endCursor } } }",
            after=after,
        )
        found += "".join(one["sourceId"] for one in page["nodes"])
        after = page["pageInfo"]["endCursor"]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(found)
            return found


@pytest.mark.parametrize(
    ("filter", "order", "expected"),
    [
        (
            "mine: true, healthScore: {lessThan: 60}, renewalDate: {withinDays: 90}",
            "ARR_DESC",
            "bac",
        ),
        ("renewalDate: {withinDays: -1}", "RENEWAL_DATE", "fb"),
        (f'renewalDate: {{atLeast: "{day(90)}"}}', "RENEWAL_DATE_DESC", "ea"),
        ('arr: {atLeast: "5000", atMost: "6000"}', "ARR", "dh"),
        ('arr: {atLeast: "5000", currency: "EUR"}', "NAME", "d"),
        ('owner: "someone else"', "NAME", "g"),
        ("renewalDate: {withinDays: 30}", "HEALTH_SCORE", "bcgdh"),
    ],
)
async def test_accounts_are_filtered_and_ordered(manager, filter, order, expected):
    assert await listed(manager, "accounts", f"filter: {{{filter}}}, orderBy: {order}") == expected


@pytest.mark.parametrize(
    ("where", "order", "expected"),
    [
        ('{field: "industry", equals: "FREIGHT"}', 'field: "name"', "ac"),
        ('{field: "industry", contains: "%"}', 'field: "name"', "b"),
        ('{field: "industry", isEmpty: false}', 'field: "employees"', "abc"),
        ('{field: "employees", oneOf: [9, "200"]}', 'field: "employees", descending: true', "da"),
        ('{field: "employees", greaterThan: 9, atMost: 10}', 'field: "name"', "b"),
        ("[]", 'field: "employees", descending: true', "dbagcefh"),
    ],
)
async def test_any_field_filters_and_orders(manager, where, order, expected):
    arguments = f'filter: {{types: "account", where: {where}}}, orderByField: {{{order}}}'

    assert await listed(manager, "entities", arguments) == expected


async def test_a_text_keeps_what_has_each_word_in_a_field_that_the_caller_sees(manager):
    async def having(member, text):
        return await listed(member, "entities", f'filter: {{types: "account", text: "{text}"}}')

    texts = ("FREIGHT  ald", "%", "else g", "7000", " ")
    assert [await having(manager, one) for one in texts] == ["a", "b", "g", "", "gabcdefh"]
    limited = await manager.colleague("sam", hidden=["account.industry"])
    assert [await having(limited, one) for one in ("freight", "cedar")] == ["", "c"]


@pytest.mark.parametrize(
    ("filter", "cause"),
    [
        ('text: "ash"', "just one type"),
        (f'types: "account", text: "{"a " * 21}"', "at most 20 words"),
        ('where: {field: "arr", equals: 1}', "just one type"),
        ('types: "account", where: {field: "arr", equals: "much"}', "arr: the value is"),
        ('types: "account", where: {field: "arr"}', "compared with"),
        ('types: "account", where: {field: "arr", withinDays: 3}', "takes a date"),
        ('types: "account", where: {field: "size", equals: 1}', "no field 'size'"),
        (
            'types: "account", asOf: "9999-12-31T00:00:00Z",'
            ' where: {field: "renewal_date", withinDays: 3}',
            "off the calendar",
        ),
    ],
)
async def test_a_filter_that_means_nothing_says_why(manager, filter, cause):
    code, message = await manager.error(f"{{ entities(filter: {{{filter}}}) {{ totalCount }} }}")

    assert (code, cause in message) == ("INVALID", True), message


async def test_a_bound_with_a_huge_exponent_is_refused_before_it_is_written_out(manager):
    for bound in ("1e5000", "0e-5000"):
        asked = f'{{ accounts(filter: {{arr: {{atLeast: "{bound}"}}}}) {{ totalCount }} }}'
        assert await manager.error(asked) == ("INVALID", "arr: a bound has at most 100 digits")


async def test_a_hidden_field_is_not_filtered_sorted_or_exported(manager):
    limited = await manager.colleague("limited", hidden=["account.arr"])

    for root in ("accounts(orderBy: ARR)", 'accounts(filter: {arr: {atLeast: "1"}})'):
        assert (await limited.error(f"{{ {root} {{ totalCount }} }}"))[0] == "INVALID"
    assert (await limited.error(CSV, fields=["arr"]))[0] == "INVALID"
    assert not re.search(r"\b10000\b", (await limited.query(CSV))["csv"])  # an id may hold it


async def test_an_export_comes_in_parts_holds_no_formula_and_imports_back(
    manager, globex, monkeypatch
):
    monkeypatch.setattr("domain.store.exporting.ROWS_AT_ONCE", 5)
    accounts = {"types": ["account"]}
    first = await manager.query(CSV, filter=accounts)
    rest = await manager.query(
        CSV, filter=accounts, fields=first["fields"], after=first["nextCursor"]
    )
    text = first["csv"] + rest["csv"]

    rows = list(csv.DictReader(io.StringIO(text)))
    assert (len(rows), rest["nextCursor"], rows[0]["name"]) == (8, None, "'=Ginkgo()")
    assert (rows[4]["arr"], rows[4]["currency"]) == ("5000", "EUR")

    await globex.import_files({"accounts.csv": text}, type="account", source="crm")
    typed = "sourceId owner arr { amount currency } healthScore renewalDate industry employees"
    assert await globex.all("accounts", typed) == await manager.all("accounts", typed)


async def test_case_is_ignored_in_any_alphabet_and_a_day_is_all_of_it(stack):
    owner = await Workspace.create(stack, user="Özge")
    await owner.import_csv(
        "account",
        "id,name,owner,created at,domain",
        "a,Élan,ÖZGE,2026-03-01 00:00,elan.example",
        "b,Берёза,özge,2026-03-01 23:59,",
        "c,Cedar,Ozge,2026-03-02 00:00,Cedar.example",
    )
    for narrowing, expected in (
        ("mine: true", "ab"),
        ('where: {field: "name", oneOf: ["éLAN", "БЕРЁЗА"]}', "ab"),
        ('where: {field: "name", contains: "éL"}', "a"),
        ('where: {field: "domain", equals: "https://www.ELAN.example/"}', "a"),
        ('where: {field: "domain", oneOf: ["CEDAR.example", "fir.example"]}', "c"),
        ('where: {field: "created_at", equals: "2026-03-01"}', "ab"),
        ('where: {field: "created_at", greaterThan: "2026-03-01"}', "c"),
        ('where: {field: "created_at", atMost: "2026-03-01T12:00:00Z"}', "a"),
    ):
        arguments = f'filter: {{types: "account", {narrowing}}}'
        assert await listed(owner, "entities", arguments) == expected, narrowing
