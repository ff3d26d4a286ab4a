"""Writes to HubSpot, which has no idempotency key: a retry first looks for the earlier attempt."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from domain.registry.model import Kind
from domain.registry.values import parser_for
from domain.vendors.api import Api, Json
from domain.vendors.faults import Refused
from domain.vendors.hubspot_glossary import (
    OWNER,
    Glossary,
    load_glossary,
    load_owners,
    load_pipelines,
)
from domain.vendors.hubspot_objects import (
    NOTES,
    TASKS,
    ObjectType,
    associated,
    objects_of,
    read_batch,
)
from domain.vendors.hubspot_text import as_html
from domain.vendors.values import Choice, amount_in, choose
from domain.vendors.writes import Target, Write, WriteKind, Written

# HubSpot's association types, by what a task or a note is about.
ASSOCIATIONS = {
    "account": {"tasks": 192, "notes": 190},
    "contact": {"tasks": 204, "notes": 202},
    "opportunity": {"tasks": 216, "notes": 214},
    "ticket": {"tasks": 230, "notes": 228},
}


async def add_activity(api: Api, target: Target, write: Write) -> Written:
    objects = TASKS if write.kind is WriteKind.TASK else NOTES
    made = await _marked(api, objects, target, write.marker) if write.may_be_done else None
    if made is None:
        type_id = ASSOCIATIONS[target.type.name][objects.name]
        link = {"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": type_id}
        new = {
            "properties": await _activity(api, objects, write),
            "associations": [{"to": {"id": target.id}, "types": [link]}],
        }
        made = await api.post(objects.path, new)
    return Written("activity", made["id"], made.get("url"))


async def change_field(api: Api, target: Target, write: Write) -> Written:
    [objects], field = objects_of(target.type.name), target.type.field[str(write.field)]
    glossary = await load_glossary(api, objects, target.type)
    if not (name := glossary.properties.get(field.name)):
        raise Refused(f"HubSpot's {objects.name} have no property for {field.name}")
    about = list(filter(None, (objects.pipeline, glossary.properties.get("currency"), name)))
    found = await read_batch(api, objects, [target.id], about, propertiesWithHistory=[name])
    if not found:
        raise Refused(f"HubSpot no longer has this {objects.singular}")
    [record], value, shown = found, write.value, None
    if value is not None and field.kind is Kind.MONEY:
        currency = record["properties"].get(glossary.properties.get("currency"))
        value = amount_in(currency or glossary.currency, value, "HubSpot")
    elif value is not None and name in glossary.labels:
        choices = await _choices(api, objects, glossary, name, record)
        wanted = value if isinstance(value, list) else [value]
        chosen = [choose(choices, one, f"HubSpot's choices of {field.name}") for one in wanted]
        value = [one.code for one in chosen]
        shown = parser_for(field)(";".join(one.label for one in chosen))
    if not (write.may_be_done and _has_changed(record, name, write.started_at)):
        change = {"properties": {name: _spelt(value)}}
        await api.send("PATCH", f"{objects.path}/{record['id']}", json=change)
    return Written(objects.type, record["id"], record.get("url"), value=shown)


async def _activity(api: Api, objects: ObjectType, write: Write) -> Json:
    body = "\n\n".join(filter(None, (write.body, f"Ref: {write.marker}")))
    # Noon is the same day in nearly every time zone.
    at = f"{write.due_on}T12:00:00Z" if write.due_on else f"{write.started_at:%Y-%m-%dT%H:%M:%SZ}"
    properties = {str(objects.rich_text): as_html(body), "hs_timestamp": at}
    if write.title:
        properties |= {"hs_task_subject": write.title, "hs_task_status": "NOT_STARTED"}
    if write.assignee:
        properties[OWNER] = choose(await _owners(api), write.assignee, "HubSpot's owners").code
    return properties


async def _marked(api: Api, objects: ObjectType, target: Target, marker: str) -> Json | None:
    """What an earlier attempt left, found by the record's associations, since searches lag."""
    [about], body = objects_of(target.type.name), str(objects.rich_text)
    links = await associated(api, about, [target.id], objects.name)
    items = await read_batch(api, objects, [one for ids in links.values() for one in ids], [body])
    return next((one for one in items if marker in (one["properties"].get(body) or "")), None)


async def _choices(
    api: Api, objects: ObjectType, glossary: Glossary, name: str, record: Json
) -> list[Choice]:
    if name == OWNER:
        return await _owners(api)
    if name == objects.stage:  # other pipelines have stages of the same names
        ours = record["properties"].get(objects.pipeline)
        return [
            Choice(stage["id"], stage["label"])
            for pipeline in await load_pipelines(api, objects)
            if ours in (None, pipeline["id"])
            for stage in pipeline["stages"]
        ]
    return [Choice(code, label) for code, label in glossary.labels[name].items()]


async def _owners(api: Api) -> list[Choice]:
    return [Choice(*one) for one in await load_owners(api, archived=False)]


def _has_changed(record: Json, name: str, since: datetime) -> bool:
    """Whether the earlier attempt, or somebody since, has changed the property."""
    history: Iterable[Json] = (record.get("propertiesWithHistory") or {}).get(name, ())
    return any(datetime.fromisoformat(one["timestamp"]) >= since for one in history)


def _spelt(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case list():
            return ";".join(value)
    return str(value)
