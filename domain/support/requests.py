"""Support requests: a conversation between a member and the operator."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, func, insert, select, update

from domain.errors import Conflict, Invalid, NotFound
from domain.ids import Prefix, derive_id
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.registry.text import storable
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.database import Transaction
from models.support import support_messages, support_requests

LONGEST_SUBJECT = 200
LONGEST_MESSAGE = 10_000
MOST_UNCLOSED = 20
MOST_MESSAGES = 200


class SupportStatus(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"
    CLOSED = "closed"


class SupportRequest(NamedTuple):
    id: str
    opened_by: str
    subject: str
    status: SupportStatus
    opened_at: datetime
    updated_at: datetime


class Message(NamedTuple):
    author_id: str | None  # None for the operator
    body: str
    sent_at: datetime


REQUEST_COLUMNS = support_requests.c[SupportRequest._fields]
MESSAGE_COLUMNS = support_messages.c[Message._fields]


def list_requests(
    member: Member, statuses: Iterable[SupportStatus] | None
) -> Listing[SupportRequest]:
    """The newest first. Only an admin with nothing hidden sees others': they may quote data."""
    statement = select(*REQUEST_COLUMNS)
    if Ability.ADMINISTER not in member.abilities or member.visibility.hidden:
        statement = statement.where(support_requests.c.opened_by == member.user_id)
    if statuses is not None:
        statement = statement.where(support_requests.c.status.in_(set(statuses)))
    ordering = Ordering(support_requests.c["opened_at", "id"], descending=True)
    return Listing(statement, ordering, request_from)


async def find_request(tx: Transaction, member: Member, request_id: str) -> SupportRequest | None:
    row = await tx.first(list_requests(member, None).statement.where(_is(tx, request_id)))
    return request_from(row) if row else None


def list_messages(_: Visibility) -> Listing[Message]:
    """Of each request, in order."""
    return Listing(
        select(*MESSAGE_COLUMNS).where(support_messages.c.request_id == EACH_PARENT),
        Ordering((support_messages.c.position,)),
        lambda row: Message._make(row[: len(Message._fields)]),
    )


async def open_request(
    tx: Transaction, member: Member, subject: str, message: str
) -> SupportRequest:
    subject = _clean(" ".join(subject.split()), LONGEST_SUBJECT, "subject")
    await tx.lock(f"support:{member.user_id}")
    own = support_requests.c
    unclosed = (own.opened_by == member.user_id) & (own.status != SupportStatus.CLOSED)
    if await tx.scalar(select(func.count()).where(unclosed)) >= MOST_UNCLOSED:
        raise Invalid(f"a member has at most {MOST_UNCLOSED} requests that are not closed")
    request_id = derive_id(Prefix.SUPPORT, uuid4())
    about = {"opened_by": member.user_id, "subject": subject, "status": SupportStatus.OPEN}
    await tx.execute(insert(support_requests).values(id=request_id, **about))
    return await add_message(tx, request_id, member.user_id, message)


async def reply(tx: Transaction, member: Member, request_id: str, message: str) -> SupportRequest:
    if await find_request(tx, member, request_id) is None:
        raise NotFound("there is no support request with this id", field="id")
    return await add_message(tx, request_id, member.user_id, message)


async def add_message(
    tx: Transaction, request_id: str, author_id: str | None, message: str
) -> SupportRequest:
    """It is then the other side's turn."""
    body = _clean(message, LONGEST_MESSAGE, "message")
    status = SupportStatus.ANSWERED if author_id is None else SupportStatus.OPEN
    request = await set_status(tx, request_id, status)  # which locks it
    own = support_messages.c
    count = await tx.scalar(
        select(func.count()).where(own.tenant_id == tx.tenant_id, own.request_id == request_id)
    )
    if author_id is not None and count >= MOST_MESSAGES:
        raise Invalid(f"it has {MOST_MESSAGES} messages: open a new request", field="id")
    sent = {"request_id": request_id, "position": count + 1, "author_id": author_id, "body": body}
    await tx.execute(insert(support_messages).values(sent))
    return request


async def set_status(tx: Transaction, request_id: str, status: SupportStatus) -> SupportRequest:
    row = await tx.first(
        update(support_requests)
        .where(_is(tx, request_id), support_requests.c.status != SupportStatus.CLOSED)
        .values(status=status, updated_at=func.clock_timestamp())
        .returning(*REQUEST_COLUMNS)
    )
    if row is None:
        raise Conflict("the request is closed", field="id")
    return request_from(row)


def request_from(row: AnyRow) -> SupportRequest:
    request = SupportRequest._make(row[: len(SupportRequest._fields)])
    return request._replace(status=SupportStatus(request.status))


def _is(tx: Transaction, request_id: str) -> ColumnElement[bool]:
    return (support_requests.c.tenant_id == tx.tenant_id) & (support_requests.c.id == request_id)


def _clean(text: str, longest: int, field: str) -> str:
    text = storable(text).strip()
    if not 0 < len(text) <= longest:
        raise Invalid(f"a {field} has 1 to {longest:,} characters", field=field)
    return text
