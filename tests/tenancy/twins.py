"""Two tenants that are alike, but for what one member keeps private and another may not see."""

import json
from dataclasses import dataclass

from domain.registry.modules import modules_of
from domain.registry.schema import BUILT_IN
from tests.harness.everything import fill
from tests.harness.graphs import automation, graph
from tests.harness.live import propose
from tests.harness.survey import survey
from tests.harness.workspace import Workspace
from tests.memories.remembering import remember, share

HIDDEN_FIELDS = {
    "account.arr": "90000",
    "contact.phone": "555",
    "contact.mobile_phone": "555",
    "opportunity.stage": "Demo",
}
HIDDEN = [*HIDDEN_FIELDS, "ticket"]
_DIARIES = (
    '{title: "Diary", text: "Net worth, and days to go.", shared: false}',
    '{title: "Recipes", text: "# Soup\\n\\nLeeks\\n\\n# Bread\\n\\nFlour", shared: false}',
)
MODULES = [
    one.id for one in modules_of(BUILT_IN).values() if {"invoice", "role"}.isdisjoint(one.types)
]


@dataclass
class Twin:
    owner: Workspace
    writer: Workspace  # of personal records
    limited: Workspace  # an admin, so that no role stands between them and a field
    private_id: str
    owners_view: dict  # from when the twins differed only in what is private

    @classmethod
    async def grow(cls, stack, side):
        def either(*both):
            return both[side]

        owner = await Workspace.create(stack)
        await fill(owner)
        writer, limited = (
            await owner.colleague("writer", role="member"),
            await owner.colleague("kit"),
        )
        grant = f"{{role: ADMIN, modules: {json.dumps(MODULES)}, hidden: {json.dumps(HIDDEN)}}}"
        assert not (await owner.mutate("updateMember", userId='"kit"', grant=grant))["userErrors"]
        private_id = await _write_privately(writer, either)
        owners_view = await survey(owner)
        await _import_secrets(owner, either)
        return cls(owner, writer, limited, private_id, owners_view)


async def _write_privately(writer, either):
    tasks = either(
        ["id,name,account name,mood", "1,Resign,Alder,grim", "2,Pack,Oak,", "3,too,many,cells,x"],
        ["id,name,due date", "7,See the dentist,2020-01-01"],
    )
    await writer.import_files(
        {either("leaving.csv", "teeth.csv"): "\n".join(tasks)}, type="task", source="own"
    )
    draft = either({"name": "Rant", "account_name": "Alder"}, {"name": "Praise", "body": "Kind"})
    note = await writer.edit("create", type="note", fields=draft)
    final = {"name": "Minutes", "body": "Agreed", "account_name": None, "shared": True}
    await writer.edit("update", id=note["id"], fields=final)
    view = either('{name: "Exits", filter: {types: "task"}}', '{name: "Mine"}')
    await writer.mutate("createSavedView", input=view)
    alder = (await writer.entity("a", type="account"))["id"]
    for text in either(["Health is 3.", "They lie"], ["Health is 55."]):
        await remember(writer, text, alder)
    await writer.mutate("createDocument", input=either(*_DIARIES))
    private_id = (await writer.entity(either("1", "7"), type="task"))["id"]
    await writer.mutate("sendHeartbeat", viewing=json.dumps(private_id))
    await writer.settled()
    return private_id


async def _import_secrets(owner, either):
    """Each difference sets off something else: a signal, a flag, a match, a total, a rejection."""
    files = {
        "accounts.csv": [
            "id,name,domain,arr,health score,city",
            f"a,Alder,,{either('90000', '-5')},55,",
            f"e,Elm,,{either('10', 'unreadable')},,",
            f"f,Fir Ltd,fir.example,{either('', '70000')},,",
            f"g,Fir Limited,fir.example,{either('70000', '')},,Leeds",
        ],
        "contacts.csv": [
            "id,name,phone,mobile phone",
            f"l,Lee Marsh,{either('0113 496 0555', '')},{either('07700 900555', '')}",
            f"m,L. Marsh,{either('0113 496 0555', '202 555 0100')},{either('07700 900555', '')}",
        ],
        "opportunities.csv": [
            "id,name,stage,amount,probability,close date,account name",
            f"o,Renewal,{either('Demo', 'Closed Won')},500,20,2020-01-01,Alder",
        ],
        "tickets.csv": [
            "id,subject,status,account name",
            *(f"t{n},Outage,open,Alder" for n in range(either(5, 1))),
            *either(["too,many,cells,for,it"], []),
        ],
        "invoices.csv": [
            "id,number,status,amount,due date,account name",
            f"i,17,{either('unpaid', 'paid')},300,2020-01-01,{either('Alder', 'Elm')}",
        ],
    }
    await owner.import_files({name: "\n".join(rows) for name, rows in files.items()}, source="crm")
    await owner.ingest(graph(automation("backup")[: either(9, 2)], connector="other"))
    alder, ticket = await owner.entity("a", type="account"), await owner.entity("t0")
    text = either("An outage of days", "Calm")
    report = f'{{title: "Report", text: "{text}", entityIds: "{ticket["id"]}"}}'
    await owner.mutate("createDocument", input=report)
    notes = either(["Angry", "Angrier"], ["Calm"])
    proposals = [await propose(owner, "add_note", ticket["id"], body=body) for body in notes]
    arr = either(1, 2)
    proposals.append(await propose(owner, "update_field", alder["id"], field="arr", value=arr))
    author = await owner.colleague("writer")
    await share(
        author, owner, await remember(author, f"ARR is {either('$90k', '$7k')}", alder["id"])
    )
    assert all(isinstance(one, dict) for one in proposals), proposals
