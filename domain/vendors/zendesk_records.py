"""Reading Zendesk: by its exports, or by its lists where the account has closed those to Spine."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import httpx

from domain.vendors.api import Api, Json, json_of
from domain.vendors.vendor import Ask, Page

ROOT = "/api/v2"
_PAGE_SIZE = 100
_EXPORT_SIZE = 1_000
_SPARE_CALLS = 2  # left over each minute, for the account's other integrations
_MOST_MERGES = 50  # each costs a call, and more deletions than this at once are a clear-out
_NOT_THERE = (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND)


class Resource(NamedTuple):
    name: str
    export: str
    params: Json

    @property
    def plural(self) -> str:
        return f"{self.name}s"

    @property
    def path(self) -> str:
        return f"{ROOT}/{self.plural}"


RESOURCES = {
    "account": Resource("organization", "organizations", {}),
    "contact": Resource("user", "users/cursor", {}),
    "ticket": Resource("ticket", "tickets/cursor", {"include": "users"}),
}


async def fetch(api: Api, ask: Ask) -> Page:
    """A position is a route, and where to go on from in it."""
    resource = RESOURCES[ask.type.name]
    route, place = ask.position or ("list" if ask.is_sample else "export", None)
    if route == "deleted":
        return await _deleted_tickets(api, place)
    page = await _exported(api, ask, resource, place) if route == "export" else None
    return page or await _listed(api, ask, resource, place if route == "list" else None)


async def look_up(api: Api, resource: Resource, ids: Sequence[str]) -> Page:
    reply = await api.get(f"{resource.path}/show_many", ids=",".join(ids), **resource.params)
    page = _page(resource, reply)
    gone = list(page.deleted)
    for id_ in sorted(set(ids).difference(page.records, gone)):  # only a 404 says that it is gone
        asked = await api.send("GET", f"{resource.path}/{id_}", accepting=[httpx.codes.NOT_FOUND])
        gone += [id_] if asked.is_error else []
    return await _with_merges(api, resource, replace(page, deleted=gone))


async def _exported(api: Api, ask: Ask, resource: Resource, place: Json | None) -> Page | None:
    start = place or {"start_time": int(ask.since.timestamp()) if ask.since else 0}
    response = await api.send(
        "GET",
        f"{ROOT}/incremental/{resource.export}",
        params=start | resource.params | {"per_page": _EXPORT_SIZE},
        accepting=[httpx.codes.FORBIDDEN],
    )
    if response.is_error:
        return None
    reply, following = json_of(response), None
    if not reply["end_of_stream"]:
        cursor = reply.get("after_cursor")
        following = "export", {"cursor": cursor} if cursor else {"start_time": reply["end_time"]}
    page = replace(_page(resource, reply), next=following, pause=_pause(response))
    return await _with_merges(api, resource, page)


async def _listed(api: Api, ask: Ask, resource: Resource, after: str | None) -> Page:
    params = resource.params | paging(after)
    # A full load goes by id. By time, a record that changed meanwhile would be missed and removed.
    if ask.since or ask.is_sample:
        params["sort"] = "-updated_at"
    if resource.name == "user" and not ask.since:  # a delta must see who has become an agent
        params["role"] = "end-user"
    response = await api.send("GET", resource.path, params=params)
    reply = json_of(response)
    times = [datetime.fromisoformat(one["updated_at"]) for one in reply[resource.plural]]
    # Only if the order was obeyed may the later pages be skipped.
    is_past = ask.since and times and times[-1] < ask.since and times == sorted(times, reverse=True)
    following = ("deleted", None) if resource.name == "ticket" else None
    if reply["meta"]["has_more"] and not is_past:
        following = "list", reply["meta"]["after_cursor"]
    return replace(_page(resource, reply), next=following, pause=_pause(response))


async def _deleted_tickets(api: Api, after: str | None) -> Page:
    """All of the last 30 days, since their order is not promised."""
    response = await api.send("GET", f"{ROOT}/deleted_tickets", params=paging(after))
    reply = json_of(response)
    return Page(
        deleted=[str(one["id"]) for one in reply["deleted_tickets"]],
        next=("deleted", reply["meta"]["after_cursor"]) if reply["meta"]["has_more"] else None,
        pause=_pause(response),
    )


def paging(after: str | None) -> Json:
    return {"page[size]": _PAGE_SIZE} | ({"page[after]": after} if after else {})


def _page(resource: Resource, reply: Json) -> Page:
    rows = {str(one["id"]): one for one in reply[resource.plural]}
    kept = {id_: one for id_, one in rows.items() if _is_kept(one)}
    if resource.name == "ticket":
        names = {one["id"]: one["name"] for one in reply.get("users", ())}
        for ticket in kept.values():
            ticket["assignee_name"] = names.get(assignee := ticket.get("assignee_id"), assignee)
    return Page(kept, [id_ for id_ in rows if id_ not in kept])


def _is_kept(row: Json) -> bool:
    is_deleted = row.get("deleted_at") or row.get("status") == "deleted"
    return not is_deleted and row.get("active", True) and row.get("role") in (None, "end-user")


async def _with_merges(api: Api, resource: Resource, page: Page) -> Page:
    if resource.name != "organization" or len(page.deleted) > _MOST_MERGES:
        return page
    merged = {}
    for id_ in page.deleted:
        response = await api.send("GET", f"{resource.path}/{id_}/merges", accepting=_NOT_THERE)
        for merge in json_of(response)["organization_merges"] if response.is_success else ():
            if str(merge["loser_id"]) == id_ and merge["status"] == "complete":
                merged[id_] = str(merge["winner_id"])
    return replace(page, merged=merged)


def _pause(response: httpx.Response) -> timedelta:
    """Each limit has a header such as "total=10; remaining=8; resets=36"."""
    limits = [
        dict(part.strip().split("=") for part in value.split(";"))
        for name, value in response.headers.items()
        if name.startswith("zendesk-ratelimit-")
    ]
    waits = [int(one["resets"]) for one in limits if int(one["remaining"]) <= _SPARE_CALLS]
    return timedelta(seconds=max(waits, default=0))
