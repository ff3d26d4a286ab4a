"""What every mutation shares: one transaction, and what a person can fix returned as data."""

from collections.abc import Awaitable, Callable
from enum import StrEnum
from typing import Concatenate, ParamSpec, Self, TypeVar

import strawberry

from domain.errors import Conflict, Forbidden, Invalid, NotFound, QuotaExceeded
from domain.tenancy.members import Member
from models.database import Transaction
from resolvers.context import Info
from resolvers.fields import expose, given
from resolvers.permissions import needs_of

P = ParamSpec("P")
T = TypeVar("T")


class ErrorCode(StrEnum):
    NOT_FOUND = NotFound.code
    INVALID = Invalid.code
    CONFLICT = Conflict.code
    FORBIDDEN = Forbidden.code
    QUOTA_EXCEEDED = QuotaExceeded.code


expose(
    ErrorCode,
    "Why a mutation was refused.",
    NOT_FOUND="Nothing that the caller may see has that id.",
    INVALID="The input cannot be right.",
    CONFLICT="Things have changed since the caller looked.",
    FORBIDDEN="The caller may not do this.",
    QUOTA_EXCEEDED="The tenant's plan does not allow it.",
)


@strawberry.type(description="A refusal that a person can act on. Nothing was changed.")
class UserError:
    code: ErrorCode = given("Its kind.")
    message: str = given("For people.")
    field: list[str] | None = given("The input field at fault, if it is one.")


@strawberry.type
class Payload:
    user_errors: list[UserError] = given("Empty when it worked.")


@strawberry.type(description="The outcome of a mutation that has nothing to return.")
class DonePayload(Payload):
    pass


@strawberry.type(description="The outcome of deleting something.")
class DeletionPayload(Payload):
    deleted_id: strawberry.ID | None = given("To drop from a cache.")

    @classmethod
    def of(cls, id: str | None, errors: list[UserError]) -> Self:
        return cls(deleted_id=None if errors or not id else strawberry.ID(id), user_errors=errors)


async def attempt(
    info: Info,
    action: Callable[Concatenate[Transaction, Member, P], Awaitable[T]],
    *arguments: P.args,
    **options: P.kwargs,
) -> tuple[T | None, list[UserError]]:
    """In one transaction of the caller's tenant."""

    async def transact() -> T:
        async with info.context.transaction() as tx:
            return await action(tx, info.context.member, *arguments, **options)

    return await refusable(info, transact)


async def foresee(
    info: Info,
    check: Callable[Concatenate[Transaction, Member, P], Awaitable[None]],
    *arguments: P.args,
    **options: P.kwargs,
) -> UserError | None:
    """What a mutation would be refused with, by a check that it makes itself."""
    _, errors = await attempt(info, check, *arguments, **options)
    return errors[0] if errors else None


async def refusable(
    info: Info, action: Callable[[], Awaitable[T]]
) -> tuple[T | None, list[UserError]]:
    """Run it if the caller has what the field needs."""
    try:
        if any_of := needs_of(info._raw_info.parent_type.fields[info.field_name]):
            info.context.member.require(*any_of)
        return await action(), []
    except (NotFound, Invalid, Conflict, Forbidden) as refusal:
        code = ErrorCode.INVALID if isinstance(refusal, Invalid) else ErrorCode(refusal.code)
        field = [refusal.field] if refusal.field else None
        return None, [UserError(code=code, message=str(refusal), field=field)]
