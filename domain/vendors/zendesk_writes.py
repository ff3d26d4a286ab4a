"""Notes and changes of fields at Zendesk."""

import html
import re
from typing import Any

import httpx

from domain.vendors.api import Api, Json, json_of
from domain.vendors.faults import Refused
from domain.vendors.writes import Target, Write, Written
from domain.vendors.zendesk_records import RESOURCES, ROOT, paging

# Zendesk's names, by Spine's.
WRITABLE = {
    "account": {"name": "name", "description": "notes"},
    "contact": {"name": "name", "phone": "phone", "description": "notes"},
    "ticket": {
        "name": "subject",
        "status": "status",
        "priority": "priority",
        "category": "type",
        "owner": "assignee_id",
    },
}
_KEYWORDS = ("status", "priority", "type")
_PLACEHOLDER = re.compile(r"\{(?=[{%])")


async def add_note(api: Api, target: Target, write: Write) -> Written:
    comment = {"html_body": _as_html(str(write.body)), "public": False}
    audit = await _change_ticket(api, target.id, {"comment": comment}, write)
    return Written("activity", str(audit["id"]), key=f"{target.id}/audits/{audit['id']}")


async def change_field(api: Api, target: Target, write: Write) -> Written:
    type_, id_ = target.type.name, target.id
    name = WRITABLE[type_][str(write.field)]
    value = shown = write.value.lower() if write.value and name in _KEYWORDS else write.value
    if name == "assignee_id" and value:
        value, shown = await _agent(api, value)
    if type_ == "ticket":
        await _change_ticket(api, id_, {name: value}, write)
    else:
        resource = RESOURCES[type_]
        await api.send("PUT", f"{resource.path}/{id_}", json={resource.name: {name: value}})
    return Written(type_, id_, value=shown)


async def _change_ticket(api: Api, id_: str, change: Json, write: Write) -> Any:
    """Returns its audit, which keeps the marker out of the ticket's text."""
    path, marked = f"{ROOT}/tickets/{id_}", {"spine_action": write.marker}
    after, has_more = None, write.may_be_done
    while has_more:
        reply = await api.get(f"{path}/audits", **paging(after))
        for audit in reply["audits"]:
            if marked.items() <= (audit["metadata"].get("custom") or {}).items():
                return audit
        after, has_more = reply["meta"]["after_cursor"], reply["meta"]["has_more"]
    response = await api.send("PUT", path, json={"ticket": change | {"metadata": marked}})
    return json_of(response).get("audit")


async def _agent(api: Api, wanted: str) -> tuple[int, str]:
    """The search also finds parts of names, and end users."""
    found = [
        (one["id"], one["name"])
        for one in (await api.get(f"{ROOT}/users/search", query=wanted))["users"]
        if one["role"] != "end-user"
        if wanted.casefold() in (one["name"].casefold(), (one["email"] or "").casefold())
    ]
    if len(found) != 1:
        raise Refused(f"Zendesk has {len(found) or 'no'} agents known as {wanted}")
    return found[0]


async def read_note(api: Api, key: str) -> list[tuple[str, Json]]:
    """The note of one audit, unless its ticket has been deleted since."""
    response = await api.send("GET", f"{ROOT}/tickets/{key}", accepting=[httpx.codes.NOT_FOUND])
    if response.is_error:
        return []
    audit = json_of(response)["audit"]
    ticket = (await api.get(f"{ROOT}/tickets/{audit['ticket_id']}"))["ticket"]
    about = {
        "name": f"Note on ticket {ticket['id']}",
        "activity_type": "note",
        "occurred_at": audit["created_at"],
        "account_id": ticket["organization_id"],
        "contact_id": ticket["requester_id"],
    }
    comments = [one["body"] for one in audit["events"] if one["type"] == "Comment"]
    return [(str(audit["id"]), about | {"description": body}) for body in comments]


def _as_html(text: str) -> str:
    """Zendesk would read a plain body as Markdown, and fills in {{placeholders}} in either."""
    return _PLACEHOLDER.sub("{\N{WORD JOINER}", html.escape(text)).replace("\n", "<br>")
