"""Salesforce's objects, and the queries that read them."""

from domain.registry.columns import map_columns
from domain.registry.model import EntityType
from domain.vendors.api import Api, Json

DATA = "/services/data/v60.0"
OBJECTS = {
    "account": "Account",
    "contact": "Contact",
    "lead": "Lead",
    "opportunity": "Opportunity",
    "ticket": "Case",
    "activity": "Task",
}


async def field_names(api: Api, type_: EntityType) -> list[str]:
    """The org's fields that Spine would read if they were a file's columns."""
    described = await api.get(f"{DATA}/sobjects/{OBJECTS[type_.name]}/describe")
    names = [one["name"] for one in described["fields"]]
    taken = map_columns(type_, names).targets
    return [name for at, name in enumerate(names) if at in taken or name == "MasterRecordId"]


async def query(api: Api, soql: str) -> list[Json]:
    """One batch, deleted and archived rows included."""
    rows: list[Json] = (await api.get(f"{DATA}/queryAll", q=soql))["records"]
    return rows


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"
