import json

import pytest

from tests.harness.workspace import Workspace
from tests.vendors.fake_model import STALL, says

SUGGEST = """mutation($type: String! = "account", $columns: [String!]) {
  suggestFields(type: $type, columns: $columns) {
    suggestions {
      column { name } existingField reason newField { type name kind headers refersTo }
    }
    userErrors { code field }
  }
}"""
DEFINE = (
    "mutation($input: DefineFieldInput!) { defineField(input: $input) { userErrors { code } } }"
)


def suggests(*rows):
    names = ("column", "field", "isNew", "kind", "refersTo")
    given = [dict(zip(names, row, strict=False), reason="It\nfits.") for row in rows]
    return says(f"```json\n{json.dumps({'suggestions': given})}\n```")


async def refusal(workspace, **variables):
    [error] = (await workspace.query(SUGGEST, **variables))["userErrors"]
    return error["code"]


@pytest.fixture(scope="module")
async def imported(stack):
    acme = await Workspace.create(stack)
    await acme.import_csv(
        "account",
        "id,name,Branche,Plätze,Betreuer,Stufe,Leer,API key",
        "1,Alder,Forestry,12,Robin,Gold,,hunter2",
        "2,Birch,Joinery,40,Robin,,,hunter2",
    )
    return acme


@pytest.fixture
async def acme(imported):
    await imported.mutate("setModelUses", uses="[FIELD_SUGGESTIONS]")
    return imported


async def test_the_model_sees_no_values_and_only_sound_suggestions_come_back(acme, model):
    model.script.append(
        suggests(
            ("Umsatz", "arr", False),  # was not asked about
            ("Branche", "line_of_work", False),  # is no field
            ("Branche", "sector", True),  # is a header of `industry`
            ("Branche", "industry", False),
            ("Branche", "trade", True),  # has its answer
            ("Plätze", "Seat Count", True),
            ("Plätze", "seats_sold", True, "quantity"),
            ("Plätze", "seats_sold", True),
            ("Betreuer", "carer", True, "text", "note"),
            ("Betreuer", "carer", True, "text", "team_member"),
            ("Stufe", "industry", False),  # is taken
            ("Stufe", "carer", True),  # so is this
            ("Stufe", "id", False),
            (None, 7),
        )
    )
    before = await acme.query("{ entityTypes { fields { name } } }")
    suggestions = (await acme.query(SUGGEST))["suggestions"]

    [request] = model.requests
    assert json.loads(request["messages"][-1]["content"])["columns"] == [
        {"header": "Betreuer", "kind": "text", "filled": "100%"},
        {"header": "Branche", "kind": "text", "filled": "100%"},
        {"header": "Plätze", "kind": "integer", "filled": "100%"},
        {"header": "Stufe", "kind": "text", "filled": "50%"},
    ]
    assert not any(value in str(request) for value in ("Alder", "Forestry", "Robin", "hunter2"))
    existing, seats, carer = suggestions
    assert list(existing.values()) == [{"name": "Branche"}, "industry", "It fits.", None]
    assert list(seats["newField"].values()) == [
        "account",
        "seats_sold",
        "INTEGER",
        ["Plätze"],
        None,
    ]
    assert carer["newField"]["refersTo"] == "team_member"
    assert await acme.query("{ entityTypes { fields { name } } }") == before

    for one in (seats, carer):
        assert await acme.query(DEFINE, input=one["newField"]) == {"userErrors": []}
    assert await refusal(acme, columns=["Plätze"]) == "INVALID"


async def test_nothing_is_sent_without_consent_the_right_or_a_column(stack, acme, model):
    assert await refusal(await acme.colleague("sam", role="member")) == "FORBIDDEN"
    restricted = await acme.colleague("kim", role="admin", hidden=["ticket"])
    assert await refusal(restricted) == "FORBIDDEN"
    assert await refusal(acme, type="workload") == "INVALID"
    assert await acme.query(SUGGEST, type="contact") == {"suggestions": [], "userErrors": []}
    same_server = model.settings["model_url"].replace("127.0.0.1", "localhost")
    async with stack.variant(model_url=same_server) as moved:
        assert await refusal(Workspace(moved, acme.slug, acme.token)) == "FORBIDDEN"
    await acme.mutate("setModelUses", uses="[ASSISTANT, RECORD_CHECKS]")
    assert await refusal(acme) == "FORBIDDEN"
    assert model.requests == []


async def test_an_outage_junk_or_a_stall_is_an_error_with_a_code(stack, acme, model):
    model.script += [model.otherwise, says('{"suggestions": "none"}'), [STALL]]
    errors = [await acme.error(SUGGEST, columns=["stufe"]) for _ in range(2)]
    async with stack.variant(model_timeout_seconds=0.2) as hasty:
        errors.append(await Workspace(hasty, acme.slug, acme.token).error(SUGGEST))

    assert errors == [
        ("MODEL_FAILED", "the language model answered with status 500"),
        ("MODEL_FAILED", "the language model did not answer in the form that was asked for"),
        ("MODEL_FAILED", "the language model did not finish within 0.2 s"),
    ]
