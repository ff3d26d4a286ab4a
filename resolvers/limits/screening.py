"""All that an operation must pass before any resolver runs, on every transport."""

from graphql import GraphQLError, OperationType, get_operation_ast
from strawberry.types import ExecutionContext

from domain.errors import Invalid, SpineError
from domain.tenancy.roles import Ability
from resolvers.context import Context
from resolvers.limits.bounds import TooCostly, TooDeep, TooManyAliases
from resolvers.limits.documents import read_document
from resolvers.limits.rates import count_address, count_credential
from resolvers.limits.variables import check_variables
from resolvers.permissions import needs_in


async def screen(operation: ExecutionContext) -> list[GraphQLError]:
    """Why it may not run, if anything."""
    try:
        if operation.context.connection_params is not None:
            await _admit_on_socket(operation.context)
        return await _check(operation)
    except GraphQLError as error:
        return [error]
    except RecursionError:
        refusal: Exception = TooDeep("fragments are nested too deeply to follow")
    except Exception as error:
        refusal = error
    return [GraphQLError(str(refusal), original_error=refusal)]


async def _admit_on_socket(context: Context) -> None:
    """A socket outlives the check of its credential."""
    try:
        await context.sign_in()
    except SpineError:
        await count_address(context)
        raise
    await count_credential(context)


async def _check(operation: ExecutionContext) -> list[GraphQLError]:
    context: Context = operation.context
    schema, limits = operation.schema._schema, context.services.operation_limits
    variables, name = operation.variables or {}, operation.operation_name
    check_variables(variables, limits)
    document = read_document(operation.query or "", limits.tokens)
    chosen = get_operation_ast(document.tree, name)
    if chosen is None:
        raise Invalid("the document must have one operation, or one of the name `operationName`")
    if errors := document.errors(schema):
        return errors
    # Which tells Strawberry that it has been parsed and validated.
    operation.graphql_document, operation.pre_execution_errors = document.tree, []

    # A credential buys no more of what needs none, such as trying passwords.
    needs = list(needs_in(schema, document.tree, name))
    if context.is_signed_in and not all(needs):
        await count_address(context)
    budget = limits.cost if any(needs) else limits.anonymous_cost

    depth, aliases, cost = document.measure(schema, chosen, variables)
    if depth > limits.depth:
        raise TooDeep(f"the operation is {depth} levels deep, and the limit is {limits.depth}")
    if aliases > limits.aliases:
        raise TooManyAliases(f"an operation has at most {limits.aliases} aliases")
    operation.extensions_results["cost"] = {"requested": cost, "limit": budget}
    if cost > budget:
        raise TooCostly(
            f"the operation costs {cost:,}, and the limit is {budget:,}: ask for smaller pages"
        )
    _check_caller(context, chosen.operation, needs)
    return []


def _check_caller(context: Context, kind: OperationType, needs: list[list[Ability]]) -> None:
    """Refuses a query or a subscription whole. A mutation says so in its payload, by `attempt`."""
    if kind is OperationType.SUBSCRIPTION and not context.can_stream:
        raise Invalid("a subscription needs a WebSocket, or `Accept: text/event-stream`")
    if kind is not OperationType.MUTATION:
        for any_of in filter(None, needs):
            context.member.require(*any_of)
