"""HubSpot's kinds of object, and the calls that read them by id."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from domain.vendors.api import Api, Json
from domain.vendors.faults import VendorDown

BATCH_SIZE = 100
_PRIMARY_COMPANY = (1, 5, 26)  # the association types from a contact, a deal and a ticket
_TO_COMPANY = {"account_id": "companies"}
_TO_CUSTOMER = _TO_COMPANY | {"contact_id": "contacts"}
_TO_DEAL = _TO_CUSTOMER | {"opportunity_id": "deals"}


class ObjectType(NamedTuple):
    name: str  # in paths
    singular: str  # in events
    id: str
    type: str  # Spine's
    links: Mapping[str, str] = {}  # the associated objects, by the field that names one
    meanings: Mapping[str, str] = {}  # the fields of properties whose names do not tell
    modified: str = "hs_lastmodifieddate"
    stage: str | None = None
    pipeline: str | None = None
    rich_text: str | None = None

    @property
    def path(self) -> str:
        return f"/crm/v3/objects/{self.name}"


TASKS = ObjectType(
    "tasks",
    "task",
    "0-27",
    "activity",
    _TO_DEAL,
    {
        "hs_task_subject": "name",
        "hs_task_body": "description",
        "hs_task_status": "status",
        "hs_task_priority": "priority",
        "hs_timestamp": "occurred_at",
    },
    rich_text="hs_task_body",
)
NOTES = ObjectType(
    "notes",
    "note",
    "0-46",
    "activity",
    _TO_DEAL,
    {"hs_note_body": "description", "hs_timestamp": "occurred_at"},
    rich_text="hs_note_body",
)
OBJECT_TYPES = (
    ObjectType("companies", "company", "0-2", "account"),
    ObjectType("contacts", "contact", "0-1", "contact", _TO_COMPANY, modified="lastmodifieddate"),
    ObjectType(
        "deals",
        "deal",
        "0-3",
        "opportunity",
        _TO_CUSTOMER,
        {"dealstage": "stage"},
        stage="dealstage",
        pipeline="pipeline",
    ),
    ObjectType(
        "tickets",
        "ticket",
        "0-5",
        "ticket",
        _TO_CUSTOMER,
        {"hs_pipeline_stage": "status", "source_type": "channel"},
        stage="hs_pipeline_stage",
        pipeline="hs_pipeline",
    ),
    TASKS,
    NOTES,
)


def objects_of(type_: str) -> list[ObjectType]:
    return [one for one in OBJECT_TYPES if one.type == type_]


def next_after(reply: Json) -> str | None:
    after: str | None = ((reply.get("paging") or {}).get("next") or {}).get("after")
    return after


async def read_batch(
    api: Api, objects: ObjectType, ids: Sequence[str], properties: Sequence[str], **more: object
) -> list[Json]:
    """Deleted records are left out. An id that was merged away gives its survivor."""
    found = []
    for start in range(0, len(ids), BATCH_SIZE):
        inputs = [{"id": one} for one in ids[start : start + BATCH_SIZE]]
        asked = {"inputs": inputs, "properties": properties, **more}
        found += _whole(await api.post(f"{objects.path}/batch/read", asked))
    return found


async def associated(
    api: Api, objects: ObjectType, ids: Sequence[str], others: str
) -> dict[str, list[str]]:
    """For each id, the associated ids among `others`: the primary first, then the oldest."""
    found: defaultdict[str, list[Json]] = defaultdict(list)
    inputs = [{"id": one} for one in ids]
    while inputs:
        path = f"/crm/v4/associations/{objects.name}/{others}/batch/read"
        results, inputs = _whole(await api.post(path, {"inputs": inputs})), []
        for result in results:
            found[result["from"]["id"]] += result["to"]
            if after := next_after(result):
                inputs.append({"id": result["from"]["id"], "after": after})
    return {
        key: [str(one["toObjectId"]) for one in sorted(links, key=_precedence)]
        for key, links in found.items()
    }


def _precedence(link: Json) -> tuple[bool, int]:
    own = [one for one in link["associationTypes"] if one["category"] == "HUBSPOT_DEFINED"]
    return not any(one["typeId"] in _PRIMARY_COMPANY for one in own), int(link["toObjectId"])


def _whole(reply: Json) -> list[Json]:
    """A batch can fail in part, and what it then leaves out must not pass for gone."""
    has_failed = any(one["category"] != "OBJECT_NOT_FOUND" for one in reply.get("errors") or ())
    if has_failed or reply["status"] != "COMPLETE":
        raise VendorDown("HubSpot answered only part of a batch")
    results: list[Json] = reply["results"]
    return results
