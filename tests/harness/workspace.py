"""One member of one tenant, using the public API."""

import json
from contextlib import asynccontextmanager
from datetime import timedelta
from uuid import UUID, uuid4

import httpx
from httpx_sse import aconnect_sse
from jose import jwt
from sqlalchemy import func, select, update

from app.operations import command_operation
from domain.identity.tokens import Tokens
from domain.tenancy.members import ensure_member
from domain.tenancy.tenants import ensure_tenant
from models.outbox import outbox, schedules
from tests.harness.stack import until

FINDING = "id type status severity explanation advice revision resolution entity { name }"
HOLD = """id status revision appliedAt ... on DeletionHold {
  sync { id } breakers { name }
  preview { entitiesRemoved entitiesUpdated edgesRemoved authorityPathsRemoved }
}"""
DECIDE = """mutation($input: DecideHitlItemInput!) {
  decideHitlItem(input: $input) { item { status revision } userErrors { code field } }
}"""


class Workspace:
    def __init__(self, stack, slug, token, tenant_id=None):
        self.stack = stack
        self.slug = slug
        self.token = token
        self.tenant_id = tenant_id or UUID(jwt.get_unverified_claims(token)["tenant"])
        self.http = httpx.AsyncClient(
            base_url=stack.url,
            # One request id, so that replies can be compared whole.
            headers={"Authorization": f"Bearer {token}", "X-Request-Id": "test"},
            timeout=120,
            trust_env=False,
            verify=False,  # there is no TLS here, and loading certificates is slow
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    @classmethod
    async def create(cls, stack, slug=None, user="operator", name=None, settings=None, **grant):
        """As `spine token` does, but on the stack's open connections."""
        slug = slug or uuid4().hex
        tenant_id = await ensure_tenant(stack.owner, slug, name=name, settings=settings)
        async with stack.owner.transaction(tenant_id) as tx:
            await ensure_member(tx, user, **grant)
        tokens = Tokens(stack.deployment.settings.secret("jwt_secret"))
        return cls(stack, slug, tokens.issue(tenant_id, user, timedelta(days=1)))

    async def colleague(self, user, **membership):
        return await self.create(self.stack, self.slug, user, **membership)

    async def execute(self, operation, headers=None, **variables):
        body = {"query": operation, "variables": variables}
        return (await self.http.post("/graphql", json=body, headers=headers)).json()

    async def query(self, operation, **variables):
        """The value of the operation's one root field."""
        result = await self.execute(operation, **variables)
        assert "errors" not in result, result["errors"]
        [value] = result["data"].values()
        return value

    async def error(self, operation, **variables):
        [error] = (await self.execute(operation, **variables))["errors"]
        return error["extensions"]["code"], error["message"]

    async def all(self, field, selection, arguments=""):
        """Every item of a list, page by page."""
        items, after = [], None
        while True:
            page = await self.query(
                f"query($after: String) {{ {field}({arguments} first: 200, after: $after)"
                f" {{ nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }}",
                after=after,
            )
            items += page["nodes"]
            after = page["pageInfo"]["endCursor"]
            if not page["pageInfo"]["hasNextPage"]:
                return items

    async def count(self, field, filter="{}"):
        arguments = f"(filter: {filter})" if filter else ""
        return (await self.query(f"{{ {field}{arguments} {{ totalCount }} }}"))["totalCount"]

    async def entity(self, source_id, selection="id", type=None):
        wanted = f"sourceIds: {json.dumps([source_id])}, includeRemoved: true"
        wanted += f', types: ["{type}"]' if type else ""
        [entity] = await self.all("entities", selection, f"filter: {{{wanted}}}")
        return entity

    async def findings(self, filter="status: ACTIVE, onPaths: false", selection=FINDING):
        return await self.all("findings", selection, f"filter: {{{filter}}}")

    async def open_signals(self, selection="kind severity title"):
        return await self.all("signals", selection, "filter: {status: OPEN}")

    @asynccontextmanager
    async def subscribe(self, operation, **variables):
        """Results over graphql-sse."""
        body = {"query": operation, "variables": variables}
        async with aconnect_sse(self.http, "POST", "/graphql", json=body) as source:
            yield (event.json() async for event in source.aiter_sse() if event.data)

    async def finished(self, sync_id):
        async with self.subscribe(command_operation("sync_progress"), id=sync_id) as results:
            return [result async for result in results][-1]["data"]["syncProgress"]

    async def send(self, graph):
        return await self.http.post("/api/v1/ingest", json=graph)

    async def ingest(self, graph, status="COMPLETED"):
        response = await self.send(graph)
        assert response.status_code == 202, response.text
        sync = await self.finished(response.json()["id"])
        assert sync["status"] == status, sync
        return sync

    async def upload(self, files, **choices):
        parts = [("files", (name, content)) for name, content in files.items()]
        return await self.http.post("/api/v1/imports", files=parts, data=choices)

    async def import_files(self, files, status="COMPLETED", **choices):
        receipt = (await self.upload(files, **choices)).json()
        assert receipt.get("refused") == [], receipt
        [accepted] = receipt["syncs"]
        sync = await self.finished(accepted["id"])
        assert sync["status"] == status, sync
        return sync

    async def import_csv(self, type, *lines, source="crm", **choices):
        files = {f"{type}.csv": "\n".join(lines)}
        return await self.import_files(files, type=type, source=source, **choices)

    async def mutate(self, field, selection="__typename", **arguments):
        """A mutation's payload. Arguments are written as GraphQL, so strings need their quotes."""
        given = ", ".join(f"{name}: {value}" for name, value in arguments.items())
        errors = "userErrors { code message field }"
        return await self.query(
            f"mutation {{ {field}{given and f'({given})'} {{ {selection} {errors} }} }}"
        )

    async def refusal(self, field, **arguments):
        [error] = (await self.mutate(field, **arguments))["userErrors"]
        return error["code"]

    async def start(self, field, id=None, status="COMPLETED", **arguments):
        """Call a mutation that starts a sync, and wait for that."""
        arguments |= {"id": json.dumps(id)} if id else {}
        payload = await self.mutate(field, "sync { id }", **arguments)
        assert payload["userErrors"] == []
        sync = await self.finished(payload["sync"]["id"])
        assert sync["status"] == status, sync
        return sync

    async def holds(self, statuses="PENDING"):
        return await self.all(
            "hitlQueue", HOLD, f"filter: {{statuses: [{statuses}], kinds: DELETION_HOLD}}"
        )

    async def candidates(self, selection="entities { sourceId }"):
        return await self.all("mergeCandidates", f"id revision {selection}")

    async def edit(self, verb, selection="id fields", id=None, **given):
        """`create` or `update` a record. Its entity, or the code and message of the refusal."""
        which = f'id: "{id}", ' if id else ""
        payload = await self.query(
            f"mutation($input: {verb.title()}RecordInput!) {{ {verb}Record({which}input: $input)"
            f" {{ entity {{ {selection} }} userErrors {{ code message }} }} }}",
            input=given,
        )
        return payload["entity"] or tuple(payload["userErrors"][0].values())

    async def overview(self, id, selection, as_of=None):
        return await self.query(
            f"query($id: ID!, $at: DateTime) {{ entity360(id: $id, asOf: $at) {{ {selection} }} }}",
            id=id,
            at=as_of,
        )

    async def decide(self, item, decision="APPROVE", headers=None, **more):
        given = {"id": item["id"], "revision": item["revision"], "decision": decision, **more}
        payload = await self.query(DECIDE, headers=headers, input=given)
        await self.settled()
        return payload

    async def state(self):
        """All that a sync can change, without times or version numbers."""
        entities = await self.all("entities", "id placeholder fields")
        paths = await self.all("authorityPaths", "id actions compositionHash effectiveFrom")
        findings = await self.findings("status: ACTIVE", "id severity explanation")
        return [sorted(part, key=lambda one: one["id"]) for part in (entities, paths, findings)]

    async def sql(self, statement):
        """As the database's owner, for what no member can see or do."""
        async with self.stack.owner.transaction(self.tenant_id) as tx:
            result = await tx.execute(statement)
            return result.all() if result.returns_rows else None

    async def settled(self):
        """Wait until the tenant has no work left."""
        waiting = select(outbox).where(
            outbox.c.tenant_id == self.tenant_id, outbox.c.state != "dead"
        )

        async def is_idle():
            return not await self.sql(waiting)

        await until(is_idle)

    @asynccontextmanager
    async def worker_held_up(self):
        """Jobs queue up within it, and have all run when it ends."""
        async with self.stack.owner.transaction(self.tenant_id) as blocker:
            lock = func.hashtextextended(f"{self.tenant_id}:spine", 0)
            await blocker.execute(select(func.pg_advisory_xact_lock(lock)))
            yield
        await self.settled()

    async def run_daily_review(self):
        ours = schedules.c.tenant_id == self.tenant_id
        await self.sql(update(schedules).where(ours).values(due_at=func.now()))
        await until(
            lambda: self.sql(select(schedules).where(ours, schedules.c.due_at > func.now()))
        )
        await self.settled()
