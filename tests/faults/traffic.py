"""Clients of several API processes, which move to the next when one fails them."""

import asyncio
from itertools import cycle

import httpx
from httpx_sse import aconnect_sse

from tests.harness.graphs import automation, graph

_CREATE = """mutation($input: CreateRecordInput!) {
  createRecord(input: $input) { entity { id } userErrors { code } }
}"""
_FEED = "subscription($after: String) { signalFeed(after: $after) { cursor } }"


class Traffic:
    """One tenant's, which begins at the first address."""

    def __init__(self, workspace, urls):
        self.workspace, self._urls = workspace, urls
        self.created, self.cursors, self.interrupted = {}, [], set()

    async def work(self, name):
        await asyncio.gather(self.create(name), self._scan(name), self._lower_health(name))

    async def create(self, name):
        record = {"type": "deal", "fields": {"name": name}}
        body = {"query": _CREATE, "variables": {"input": record}}
        reply = await self._post("/graphql", json=body, headers={"x-idempotency-key": name})
        entity = reply["data"]["createRecord"]["entity"]
        assert self.created.setdefault(name, entity) == entity

    async def _scan(self, name):
        await self._post("/api/v1/ingest", json=graph(automation(name), "scanner", "incremental"))

    async def _lower_health(self, name):
        for score in (82, 55):
            file = ("accounts.csv", f"id,name,health score\n{name},{name},{score}")
            choices = {"type": "account", "source": "crm"}
            await self._post("/api/v1/imports", files={"files": file}, data=choices)

    async def _post(self, path, **request):
        for url in self._urls:
            try:
                response = await self.workspace.http.post(url + path, **request)
                return response.raise_for_status().json()
            except httpx.ConnectError:
                continue
            except httpx.TransportError:
                self.interrupted.add(path)
        raise AssertionError("no API process answered")

    async def subscribe(self):
        for url in cycle(self._urls):
            after = self.cursors[-1] if self.cursors else "signals:0"
            body = {"query": _FEED, "variables": {"after": after}}
            try:
                http = self.workspace.http
                async with aconnect_sse(http, "POST", f"{url}/graphql", json=body) as source:
                    async for event in source.aiter_sse():
                        if event.data:
                            self.cursors.append(event.json()["data"]["signalFeed"]["cursor"])
            except httpx.TransportError:
                self.interrupted.add("feed")
