"""Plan changes from a billing system, signed as the Standard Webhooks specification says."""

from base64 import b64decode
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from sqlalchemy import select
from standardwebhooks import Webhook, WebhookVerificationError

from domain.errors import Invalid, NotFound, Unauthenticated
from domain.plans.changes import Outcome, Source, change_plan
from domain.plans.plans import NAME_PATTERN
from models.database import Database
from models.tenancy import tenants

M = TypeVar("M", bound=BaseModel)

PLAN_CHANGED = "plan.changed"

_SHORTEST_SECRET = 24  # bytes, as the specification asks
_LONGEST_ID = 255
_CLOCK_SKEW = timedelta(minutes=5)


class _Event(BaseModel):
    type: str


class _Subject(BaseModel):
    tenant: UUID
    plan: Annotated[str, Field(pattern=NAME_PATTERN)]


class _PlanChanged(_Event):
    timestamp: AwareDatetime
    data: _Subject


class Billing:
    def __init__(self, secret: str) -> None:
        try:
            key = b64decode(secret.removeprefix("whsec_") + "==")
        except ValueError:
            key = b""
        if len(key) < _SHORTEST_SECRET:
            raise Invalid(
                f"the billing secret must be {_SHORTEST_SECRET} or more random bytes, in base64"
            )
        self._webhook = Webhook(key)

    async def receive(
        self, database: Database, body: bytes, headers: Mapping[str, str]
    ) -> Outcome | None:
        """None for an event of another type."""
        try:
            self._webhook.verify(body, dict(headers), json_parse=False)
        except WebhookVerificationError as error:
            raise Unauthenticated(f"the event cannot be verified: {str(error).lower()}") from None
        if _read(_Event, body).type != PLAN_CHANGED:
            return None
        event, event_id = _read(_PlanChanged, body), headers["webhook-id"]
        if len(event_id) > _LONGEST_ID:
            raise Invalid(f"webhook-id has at most {_LONGEST_ID} characters")
        if event.timestamp > datetime.now(UTC) + _CLOCK_SKEW:  # it would outrank all until then
            raise Invalid("timestamp: it is in the future. Send a change when it takes effect")
        async with database.transaction(event.data.tenant) as tx:
            if not await tx.first(select(tenants.c.id).filter_by(id=tx.tenant_id)):
                raise NotFound("there is no tenant with this id")
            return await change_plan(tx, event.data.plan, Source.BILLING, event_id, event.timestamp)


def _read(model: type[M], body: bytes) -> M:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise Invalid.of(error, "the body") from None
