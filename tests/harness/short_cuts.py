"""Compares the API's short cuts with the stock executor in ordinary transactions."""

import json
import math
import re
from unittest.mock import patch

from domain.workspace import presence
from models import reads
from resolvers.executor import StockExecutor
from resolvers.schema import schema

_SEALED = re.compile(r"sealed\.[\w=-]+")  # a cursor that is never written the same way twice


@patch.object(presence, "LIFETIME_SECONDS", 3600)  # or a heartbeat could end between the two
async def check_short_cuts(workspace, operation, **variables):
    async def ask():
        reply = await workspace.execute(operation, **variables)
        reply = json.loads(_SEALED.sub("sealed", json.dumps(reply)))
        return reply.get("data"), sorted(map(repr, reply.get("errors", ())))

    with (
        patch.object(schema, "execution_context_class", StockExecutor),
        patch.object(reads, "ORDINARY_RUNS", math.inf),
    ):
        expected = await ask()
    with patch.object(reads, "ORDINARY_RUNS", 0):
        found = await ask()
    for ours, stock in zip(*(json.dumps(one).split(",") for one in (found, expected)), strict=True):
        assert ours == stock, (ours, stock, operation)
    return expected[0]
