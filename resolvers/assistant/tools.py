"""Running a tool: its operation goes through the schema, with every check that a client meets."""

from typing import Any

import strawberry

from domain.assistant.tools import Tool
from domain.errors import Forbidden, Invalid, NotFound, RateLimited, TooLarge, Unavailable
from resolvers.context import Context

_REFUSALS = {one.code: one for one in (Invalid, TooLarge, NotFound, Forbidden)}


async def run_tool(schema: strawberry.Schema, context: Context, tool: Tool) -> Any:
    """The value of its one root field."""
    operation = context.services.tool_operations[tool.name]
    result = await schema.execute(operation, tool.variables(context.visibility), context)
    for error in result.errors or ():
        if isinstance(error.original_error, RateLimited):
            raise error.original_error
        code = (error.extensions or {}).get("code", "")
        raise _REFUSALS.get(code, Unavailable)(error.message)
    [value] = (result.data or {}).values()
    return value
