"""`x-idempotency-key`: an operation's mutations and its stored reply commit together."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

from graphql import DocumentNode, ExecutionResult
from strawberry.extensions import SchemaExtension
from strawberry.types.graphql import OperationType

from domain.ids import digest
from domain.tenancy.idempotency import claim_key, save_reply
from resolvers.context import Context
from resolvers.permissions import needs_in


class _Failed(Exception):
    """Undoes the whole operation, so that the same key can try again."""


class Idempotency(SchemaExtension):
    async def on_execute(self) -> AsyncIterator[None]:
        operation = self.execution_context
        context: Context = operation.context
        key = context.headers.get("x-idempotency-key")
        is_socket = context.connection_params is not None  # whose headers span many operations
        if not key or is_socket or operation.operation_type is not OperationType.MUTATION:
            yield
            return
        document = cast(DocumentNode, operation.graphql_document)
        needs = needs_in(operation.schema._schema, document, operation.operation_name)
        if not all(needs):  # signing in belongs to no tenant
            yield
            return
        user_id = context.member.user_id
        asked = (operation.query, operation.operation_name, operation.variables or {})
        # Keyed, or the stored hash would be a fast way to guess a password in the request.
        request = digest(context.services.tokens.secret, *asked)
        with suppress(_Failed):
            async with context.one_transaction() as tx:
                reply = await claim_key(tx, user_id, key, request)
                if reply is not None:
                    operation.result = ExecutionResult(reply)
                yield
                result = operation.result
                if not isinstance(result, ExecutionResult) or result.errors:
                    if isinstance(result, ExecutionResult):
                        result.data = None
                    raise _Failed
                if reply is None:
                    await save_reply(tx, user_id, key, _without(result.data, context.secrets))


def _without(value: Any, secrets: set[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without(inner, secrets) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without(inner, secrets) for inner in value]
    return None if isinstance(value, str) and value in secrets else value
