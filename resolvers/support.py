"""Support requests, as members see them."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.support import requests
from domain.support.requests import SupportStatus
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import Id, about, expose, given, resolver, stored
from resolvers.identity.members import Member, find_member
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded

Body = Annotated[str, about(f"Plain text, of up to {requests.LONGEST_MESSAGE:,} characters.")]

expose(
    SupportStatus,
    "Whose turn it is in a support request.",
    OPEN="The operator's.",
    ANSWERED="The operator wrote last.",
    CLOSED="The operator has closed it, and it takes no more messages.",
)


@strawberry.type(description="One message of a support request.")
class SupportMessage:
    record: strawberry.Private[requests.Message]

    body: str = stored("Plain text.")
    sent_at: datetime = stored("When it was written.")

    @resolver("Who wrote it. Null for the operator.")
    async def author(self, info: Info) -> Member | None:
        return await find_member(info, self.record.author_id)


@strawberry.type(description="A conversation with the operator of this installation.")
class SupportRequest:
    record: strawberry.Private[requests.SupportRequest]

    id: strawberry.ID = stored("Opaque, and never reused.")
    subject: str = stored("What it is about.")
    status: SupportStatus = stored("Whose turn it is.")
    opened_at: datetime = stored("When it was opened.")
    updated_at: datetime = stored("When it was last written in, or closed.")

    @resolver("Who opened it.")
    async def author(self, info: Info) -> Member | None:
        return await find_member(info, self.record.opened_by)

    @resolver("The oldest first.")
    async def messages(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[SupportMessage]:
        plan = (requests.list_messages,)
        return await Connection.of_parent(
            info, self.record.id, plan, lambda one: SupportMessage(record=one), first, after
        )


@strawberry.type(description="The outcome of opening a support request, or of writing in one.")
class SupportRequestPayload(Payload):
    request: SupportRequest | None = given("The request.")


def _payload(
    record: requests.SupportRequest | None, errors: list[UserError]
) -> SupportRequestPayload:
    request = SupportRequest(record=record) if record else None
    return SupportRequestPayload(request=request, user_errors=errors)


@strawberry.type
class SupportQueries:
    @guarded(
        "The caller's, the newest first. An admin from whom nothing is hidden sees everybody's.",
        Ability.SELF_SERVE,
    )
    async def support_requests(
        self,
        info: Info,
        statuses: Annotated[list[SupportStatus] | None, about("Only with one of these.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[SupportRequest]:
        listing = requests.list_requests(info.context.member, statuses)
        return await Connection.of(
            info, listing, lambda one: SupportRequest(record=one), first, after
        )

    @guarded("One of the `supportRequests`.", Ability.SELF_SERVE)
    async def support_request(self, info: Info, id: Id) -> SupportRequest | None:
        async with info.context.transaction() as tx:
            record = await requests.find_request(tx, info.context.member, id)
        return SupportRequest(record=record) if record else None


@strawberry.type
class SupportMutations:
    @guarded("Ask the operator for help. The tenant's admins can read it too.", Ability.SELF_SERVE)
    async def open_support_request(
        self,
        info: Info,
        subject: Annotated[
            str, about(f"One line, of up to {requests.LONGEST_SUBJECT} characters.")
        ],
        message: Body,
    ) -> SupportRequestPayload:
        return _payload(*await attempt(info, requests.open_request, subject, message))

    @guarded("Add a message to one of the `supportRequests`.", Ability.SELF_SERVE)
    async def reply_to_support_request(
        self, info: Info, id: Id, message: Body
    ) -> SupportRequestPayload:
        return _payload(*await attempt(info, requests.reply, id, message))
