"""`spine review`: the queue, from a terminal."""

import sys
from collections.abc import Iterator
from decimal import Decimal

import typer

from app.cli.client import Client, Json
from app.cli.summary import Line, describe_breaker, in_words, print_lines, quoted
from app.cli.terminal import CommandError, err, out, plain


def list_queue(client: Client) -> None:
    items = list(client.pages("review_queue"))
    for item in items:
        out.print(plain(f"{item['id']}  revision {item['revision']}  {item['title']}"))
    hint = "`spine review ID` shows one; add --approve, --deny or --request-changes to decide it."
    err.print(hint if items else "Nothing is waiting for review.", style="dim")


def show_item(client: Client, item_id: str) -> Json:
    item: Json = client.run("review_item", id=item_id)
    if not item:
        raise CommandError(f"There is no item {item_id}. `spine review` lists them.")
    out.print(plain(item["title"]), style="bold")
    print_lines(_details(item))
    return item


def decide_item(
    client: Client, item_id: str, decision: str, revision: int | None, comment: str | None
) -> None:
    """Without a revision, it shows the item and asks, so that nothing unseen is decided."""
    if revision is None:
        revision = show_item(client, item_id)["revision"]
        if not sys.stdin.isatty():
            raise CommandError(f"To confirm that you have seen this, add --revision {revision}.")
        typer.confirm(f"{in_words(decision).capitalize()}?", abort=True)
    given = {"id": item_id, "revision": revision, "decision": decision, "comment": comment}
    item = client.mutate("decide", input=given)["item"]
    status = item["status"]
    if status == "APPROVED" and item["kind"] == "ACTION_PROPOSAL":
        err.print("To run it, use `renewApprovalToken` and `executeAction`.", style="dim")
    elif status == "APPROVED":
        with err.status("Applying"):
            client.wait_for("appliedAt", "review_item", id=item_id)
    out.print(f"{item_id}: {in_words(status)}")


def _details(item: Json) -> Iterator[Line]:
    by = f" by {item['decidedBy']}" if item["decidedBy"] else ""
    yield "Status", f"{in_words(item['status'])}{by}, revision {item['revision']}"
    for label, name in (
        ("Proposer", "proposedBy"),
        ("Comment", "comment"),
        ("Expires", "expiresAt"),
    ):
        if item[name]:
            yield label, item[name]
    yield from _BY_KIND.get(item["kind"], _proposal)(item)
    if (exposure := item.get("exposure")) and exposure["accountCount"]:
        yield from _customers(exposure)


def _customers(exposure: Json) -> Iterator[Line]:
    names = [one["name"] for one in exposure["accounts"]["nodes"]]
    more = exposure["accountCount"] - len(names)
    yield "Customers", ", ".join(names) + (f" and {more:,} more" if more else "")
    if sums := exposure["arr"]:
        yield (
            "Their ARR",
            ", ".join(f"{Decimal(one['amount']):,} {one['currency']}" for one in sums),
        )


def _proposal(item: Json) -> Iterator[Line]:
    yield "Reason", item["reason"]
    yield from ((one["severity"].capitalize(), one["explanation"]) for one in item["findings"])


def _action(item: Json) -> Iterator[Line]:
    yield "Reason", item["reason"]
    yield "Action", f"{item['action']}, in {item['connectorId'] or 'the workspace'}"
    parameters = item["parameters"].items()
    yield from (("", f"{name}: {quoted(value)}") for name, value in parameters if value is not None)
    if item["before"] is not None:
        yield "Replaces", quoted(item["before"])
    if cited := item["citation"]:
        yield "Quotes", cited["quote"]
        source = cited["source"]["id"] if cited["source"] else "one that you cannot open"
        yield "Source", f"{source} ({cited['status'].lower()})"


def _memory(item: Json) -> Iterator[Line]:
    if item["message"]:
        yield "Message", item["message"]
    yield "Memory", item["text"]
    yield "Origin", f"{in_words(item['origin'])}, confidence {item['confidence']:g}"
    if claim := item["claim"]:
        yield "Claims", f"{claim['field']} {quoted(claim['value'])}"
    if item["conflict"]:
        yield "But it is", quoted(item["conflict"]["truth"])


def _hold(item: Json) -> Iterator[Line]:
    yield "Sync", item["sync"]["id"]
    yield from (("Tripped", describe_breaker(breaker)) for breaker in item["breakers"])
    if counts := item["preview"]["byType"]:
        yield "Removes", ", ".join(f"{one['count']:,} {one['type']}" for one in counts)
    held = item["heldEntities"]
    yield from (("", f"{one['type']} {one['name']} ({one['sourceId']})") for one in held["nodes"])
    if more := held["totalCount"] - len(held["nodes"]):
        yield "", f"and {more:,} more"


def _candidate(item: Json) -> Iterator[Line]:
    reasons = (f"{one['agreement'].lower()} {one['field']}" for one in item["reasons"])
    yield "Score", ", ".join((f"{item['score']:.2f}", *reasons))
    for position, one in enumerate(item["entities"]):
        label = "Merges" if position else "Keeps"
        yield label, f"{one['name']} ({one['sourceSystem']} {one['sourceId']})"
    for one in item["mergePreview"]["fields"] if item["mergePreview"] else ():
        if rivals := dict.fromkeys(quoted(rival["value"]) for rival in one["rivals"]):
            yield "Chooses", f"{one['field']} {quoted(one['value'])} over {', '.join(rivals)}"


_BY_KIND = {
    "DELETION_HOLD": _hold,
    "MERGE_CANDIDATE": _candidate,
    "ACTION_PROPOSAL": _action,
    "MEMORY_SHARE": _memory,
}
