"""Stores this release's snapshot: `make release-snapshot`."""

import asyncio
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import exists, select

from app.backups.manifest import this_release
from app.backups.taking import take_backup
from app.cli.operator import upgrade
from app.cli.processes import worker_settings
from app.deployment import deployed
from app.logs import configure_logging
from jobs.worker import running_worker
from models import metadata
from tests.evidence.test_bundles import export_by_api
from tests.harness.stack import running_stack, settings_for
from tests.harness.survey import ROOMY, ask, survey
from tests.harness.workspace import Workspace
from tests.upgrades import filling
from tests.upgrades.clocks import running_from
from tests.upgrades.snapshots import FOLDER, Snapshot
from tests.vendors.fakes import running_vendors

# Far from the end of a day or a month, which would change answers while a test runs.
MOMENT = datetime(2026, 1, 14, 9, tzinfo=UTC)
FEED = """subscription($after: String) {
  signalFeed(after: $after) { change occurredAt signal { id } }
}"""


class Recorder(Workspace):
    """Keeps each operation's text, with its reply."""

    def __init__(self, member, exchanges):
        super().__init__(member.stack, member.slug, member.token)
        self.exchanges = exchanges

    async def execute(self, operation, **variables):
        reply = await super().execute(operation, **variables)
        asked = {"token": self.token, "operation": operation, "variables": variables}
        self.exchanges.append(asked | {"reply": reply})
        return reply


async def record_answers(owner, limited, merged_ids):
    exchanges = []
    owner, limited = Recorder(owner, exchanges), Recorder(limited, exchanges)
    await survey(owner, skipped=merged_ids)
    for key in merged_ids:  # both lead to the survivor, which a survey does not expect
        await ask(owner, "entity360", f'id: "{key}"')
    for name in ("viewer", "entities", "accounts", "signals", "memories"):
        await ask(limited, name)
    for words in ("alder", "Hazle", "net 30 days"):
        await ask(owner, "search", f'text: "{words}"')
    alder = await owner.entity("a", "id firstSeenAt", type="account")
    await ask(owner, "entity360", f'id: "{alder["id"]}", asOf: "{alder["firstSeenAt"]}"')
    resource = await owner.entity("billing-data")
    await ask(owner, "whoCanReach", f'input: {{resourceId: "{resource["id"]}"}}')
    for name in ("entities", "accounts", "findings", "signals", "syncs", "hitlQueue"):
        page = await owner.query(f"{{ {name}(first: 1) {{ pageInfo {{ endCursor }} }} }}")
        await ask(owner, name, f"after: {json.dumps(page['pageInfo']['endCursor'])}")
    return exchanges


async def record_feed(owner, cursor):
    async with owner.subscribe(FEED, after=cursor) as results:
        events = [await anext(results) for _ in range(3)]
    return {"operation": FEED, "after": cursor, "events": events}


async def require_rows_everywhere(superuser):
    async with superuser.engine.connect() as connection:
        empty = [
            name
            for name, table in metadata.tables.items()
            if not await connection.scalar(select(exists(table.select())))
        ]
    if empty:
        raise SystemExit(f"Give these tables rows in filling.py: {', '.join(empty)}")


async def record(stack, vendors, snapshot):
    async with running_worker(worker_settings(stack.deployment)):
        owner, limited, kept = await filling.fill(stack, vendors)
        findings = [one["id"] for one in await owner.findings("onPaths: false")]
        exported = await export_by_api(owner, findings)
        busy = await Workspace.create(stack, "busy")
        portal = await filling.connect_hubspot(busy, vendors)
    kept["accounts"].append(filling.as_kept(portal))
    await filling.leave_packs(busy)
    kept["busy"] = await filling.leave_work(busy, portal)
    kept["feed"] = await record_feed(owner, kept.pop("feedCursor"))
    snapshot.write("answers.json.xz", await record_answers(owner, limited, kept.pop("mergedIds")))
    snapshot.write("client.json", kept | {"token": owner.token, "findingIds": findings})
    (snapshot.folder / "bundle.json").write_bytes(exported.bundle)
    (snapshot.folder / "keys.pem").write_bytes(exported.pem)
    await require_rows_everywhere(stack.owner)
    backup = stack.deployment.settings.home / "backup"
    await asyncio.to_thread(take_backup, stack.deployment, backup)
    shutil.make_archive(snapshot.backup.with_suffix(""), "zip", backup)


async def record_on(servers, snapshot):
    async with (
        running_vendors() as (vendors, settings),
        running_from(MOMENT, servers.owner_url),
    ):
        await upgrade(servers)
        settings |= servers.settings.model_dump(include={"database_url", "redis_url"}) | ROOMY
        async with running_stack(servers.settings.home, worker=False, **settings) as stack:
            await record(stack, vendors, snapshot)


def main():
    configure_logging("text", "warning")
    with (
        TemporaryDirectory() as home,
        TemporaryDirectory() as draft,
        deployed(settings_for(Path(home)), lambda _: None) as servers,
    ):
        asyncio.run(record_on(servers, Snapshot(Path(draft))))
        shutil.copytree(draft, FOLDER / this_release(), dirs_exist_ok=True)
    print(f"Stored tests/upgrades/{this_release()}")  # noqa: T201


if __name__ == "__main__":
    main()
