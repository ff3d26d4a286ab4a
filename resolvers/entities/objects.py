"""Which GraphQL object serves each entity type."""

from datetime import datetime

from domain.store import entity as store
from domain.store.entities import load_entities, load_survivors
from resolvers.context import Info
from resolvers.entities import access, business
from resolvers.entities.interface import Entity

OBJECTS: dict[str, type[Entity]] = {
    "account": business.Account,
    "contact": business.Contact,
    "opportunity": business.Opportunity,
    "ticket": business.Ticket,
    "lead": business.Lead,
    "vendor": business.Vendor,
    "product": business.Product,
    "activity": business.Activity,
    "goal": business.Goal,
    "order": business.Order,
    "invoice": business.Invoice,
    "payment": business.Payment,
    "subscription": business.BillingSubscription,
    "note": business.Note,
    "task": business.Task,
    "workload": access.Workload,
    "identity": access.Identity,
    "credential": access.Credential,
    "connection": access.OutboundHost,
    "role": access.Role,
    "permission": access.Permission,
    "resource": access.Resource,
    "owner": access.Owner,
}


def object_for(type_name: str) -> type[Entity]:
    return OBJECTS.get(type_name, business.Record)


def entity_object(record: store.Entity, as_of: datetime | None = None) -> Entity:
    return object_for(record.type)(record=record, as_of=as_of)


async def find_entity(info: Info, id: str | None, as_of: datetime | None = None) -> Entity | None:
    """The id of a record that was merged away leads to its survivor."""
    record = await info.context.load(load_survivors, id, as_of)
    return entity_object(record, as_of) if record else None


async def get_entity(info: Info, id: str, as_of: datetime | None = None) -> Entity:
    return entity_object(await info.context.require(load_entities, id, as_of), as_of)
