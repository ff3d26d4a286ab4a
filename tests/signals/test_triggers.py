"""Each trigger, from an import to its signal and back."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event, update

from domain.errors import Invalid
from domain.pipeline import evaluation, ingestion
from models.spine import entities
from tests.harness.graphs import automations, graph
from tests.signals.crm import (
    ACCOUNTS,
    CALLS,
    DEALS,
    GOALS,
    INVOICES,
    NOTES,
    TICKETS,
    ago,
    day,
    load,
    raised,
    signal,
)

pytestmark = pytest.mark.usefixtures("one_day")


def alder(*, is_well):
    """Alder in good or bad shape, beside Birch, of which nothing is known."""

    def either(good, bad):
        return good if is_well else bad

    return {
        "account": [
            ACCOUNTS,
            either(f"a,Alder,90000,82,{day(200)}", f"a,Alder,60000,55,{day(20)}"),
            "b,Birch,,,",
        ],
        "ticket": [
            TICKETS,
            *(f"t{n},Help,{either('Solved', 'Open')},a" for n in range(5)),
            "t9,Help,,a",
        ],
        "deal": [DEALS, f"d,Upsell,{either('Closed won', 'Proposal')},{day(-3)},a", "e,Bare,,,b"],
        "invoice": [
            INVOICES,
            f"i,INV-7,{either('Paid', 'Open')},1200.5,{day(-40)},a",
            "j,INV-8,,,,b",
        ],
        "goal": [GOALS, f"g,Go live,{either('On track', 'At risk')},a", "h,Bare,,b"],
        "activity": [CALLS, f"c,Call,{day(either(-2, -35))},a"],
        "note": [NOTES, f"n,Visit,Went well,yes,{day(either(-2, -35))},a"],
    }


async def test_each_trigger_fires_once_says_why_and_clears(acme):
    await load(acme, account=alder(is_well=True)["account"])
    await load(acme, **alder(is_well=False))
    cursor = (await acme.query("{ signals { feedCursor } }"))["feedCursor"]
    await load(acme, account=alder(is_well=False)["account"])
    await acme.run_daily_review()

    shown = "kind severity title explanation evidence account { name healthScore }"
    found = await acme.all("signals", shown)
    assert {one["kind"]: (one["severity"], one["title"]) for one in found} == {
        "health_drop": ("HIGH", "Alder: health fell from 82 to 55"),
        "arr_change": ("HIGH", "Alder: ARR fell from 90,000 USD to 60,000 USD"),
        "renewal_approaching": ("HIGH", f"Alder renews on {day(20)}, within 30 days"),
        "support_escalation": ("HIGH", "Alder has 5 open tickets"),
        "engagement_drop": ("MEDIUM", f"Alder has had no activity since {day(-35)}"),
        "context_gap": ("LOW", f"Alder has had no shared note or document since {day(-35)}"),
        "deal_stalled": ("LOW", f"Alder: Deal Upsell was due to close on {day(-3)}"),
        "invoice_overdue": ("HIGH", f"Alder: Invoice INV-7 was due on {day(-40)}, and is unpaid"),
        "goal_at_risk": ("MEDIUM", "Alder: Goal Go live is at risk"),
        "signal_cluster": ("CRITICAL", "Alder has 5 serious signals at once"),
    }
    account = {"name": "Alder", "healthScore": 55}
    assert all(one["evidence"] and one["account"] == account for one in found)
    assert "Its due date has passed, and 1,200.50 USD is still owed." in str(found)
    overview = await acme.overview((await acme.entity("a"))["id"], "signals { totalCount }")
    assert len(found) == overview["signals"]["totalCount"] == 10
    assert (await acme.query("{ signals { feedCursor } }"))["feedCursor"] == cursor

    await load(acme, **alder(is_well=True))
    assert await acme.all("signals", "status") == [{"status": "CLEARED"}] * 10


async def test_the_daily_review_clears_a_drop_once_its_peak_is_over_30_days_old(acme):
    for score in (82, 55):
        await acme.import_csv("account", "id,name,health score", f"1,Alder,{score}")
    long_ago = datetime.now(UTC) - timedelta(days=31)
    peak = (entities.c.tenant_id == acme.tenant_id) & (entities.c.version == 1)
    await acme.sql(update(entities).where(peak).values(expired_at=long_ago))

    await acme.run_daily_review()

    assert await acme.all("signals", "status") == [{"status": "CLEARED"}]


async def test_signals_follow_records_that_arrive_first_move_or_go(acme):
    tickets = [TICKETS, *(f"t{n},Help,Open,{'ab'[n // 5]}" for n in range(9))]
    await load(acme, ticket=tickets, deal=[DEALS, f"d,Upsell,Proposal,{day(-3)},a"])
    assert await raised(acme) == [("deal_stalled", "Upsell")]

    await load(acme, account=[ACCOUNTS, "a,Alder,,,", "b,Birch,,,"])
    of_alder = f'accountId: "{(await acme.entity("a"))["id"]}"'
    assert await raised(acme, of_alder) == [
        ("deal_stalled", "Upsell"),
        ("support_escalation", "Alder"),
    ]

    await load(acme, ticket=[TICKETS, "t0,Help,Open,b"])
    assert await raised(acme) == [("deal_stalled", "Upsell"), ("support_escalation", "Birch")]

    await load(
        acme,
        ticket=[f"{TICKETS},IsDeleted", "t0,Help,Open,b,true"],
        deal=[f"{DEALS},IsDeleted", "d,Upsell,,,,true"],
    )
    assert await raised(acme) == []


async def test_inactivity_is_measured_up_to_the_last_sync_that_had_activities(acme):
    calls = [CALLS, f"c,Call,{day(-50)},a", f"p,Planned,{day(20)},a"]
    accounts = [ACCOUNTS, "a,Alder,,,", "b,Birch,,,"]
    contacts = ["Contact ID,Email,Account ID", "pat,pat@a.example,a"]
    await load(acme, choices={"scannedAt": ago(days=45)}, activity=calls)
    await load(acme, account=accounts, contact=contacts)
    assert await raised(acme) == []

    await load(acme, activity=calls)
    assert await raised(acme) == [("engagement_drop", "Alder")]

    await load(
        acme, activity=["Activity ID,Subject,Activity Date,Contact ID", f"m,Mail,{day(-1)},pat"]
    )
    assert await raised(acme) == []


async def test_only_shared_notes_open_or_close_a_context_gap(acme):
    private = [NOTES, f"p,Mine,Secret,no,{day(-1)},a"]
    await load(acme, account=[ACCOUNTS, "a,Alder,90000,,", "b,Birch,90000,,"], note=private)
    assert await raised(acme) == []

    birch = (await acme.entity("b"))["id"]
    note = await acme.edit(
        "create", type="note", fields={"name": "Ours", "shared": True, "account_id": birch}
    )
    await acme.settled()
    assert await raised(acme) == [("context_gap", "Alder")]

    await acme.edit("update", id=note["id"], fields={"created_at": ago(days=31)})
    await acme.settled()
    assert await raised(acme) == [("context_gap", "Alder"), ("context_gap", "Birch")]

    await acme.edit("update", id=note["id"], fields={"shared": False})
    await acme.settled()
    assert await raised(acme) == []


async def test_many_old_cases_fold_into_one_signal_and_unfold_again(acme):
    def old(numbers, stage="Proposal"):
        return [DEALS, *(f"d{n},Old {n},{stage},2019-01-01," for n in numbers)]

    await load(acme, deal=[*old(range(10)), f"new,Recent,Proposal,{day(-3)},"])
    apart = await raised(acme)
    assert len(apart) == 11

    await load(acme, deal=old([10]))
    recent, summary = sorted(
        await acme.open_signals("title backlog { totalCount }"),
        key=lambda one: bool(one["backlog"]),
    )
    assert recent["title"].startswith("Deal Recent")
    assert summary == {
        "title": "11 open deals in crm are over 90 days past their close date",
        "backlog": {"totalCount": 11},
    }

    await load(acme, deal=old([10], "Closed lost"))
    assert await raised(acme) == apart


async def test_a_connectors_troubles_are_one_signal_each_and_one_incident(acme, monkeypatch):
    async def broken(*_):
        raise Invalid("the disk is full")

    await acme.ingest(graph(automations(10)) | {"scannedAt": ago(days=4)})
    await acme.ingest(graph(automations(2)) | {"scannedAt": ago(days=3)})
    assert await raised(acme) == [("deletion_held", "")]

    await acme.mutate("setSyncExpectation", connectorId='"scanner"', intervalMinutes=1440)
    with monkeypatch.context() as patch:
        patch.setattr(ingestion, "resolve", broken)
        for _ in range(2):
            await acme.ingest(graph(automations(2)), status="FAILED")
    await acme.settled()
    assert await raised(acme, "") == [
        ("deletion_held", ""),
        ("stale_data", ""),
        ("sync_failed", ""),
    ]
    assert "the disk is full" in (await signal(acme, "sync_failed", "explanation"))["explanation"]
    assert await acme.all("situations", "title connectorId signalCount") == [
        {"title": "Data incident: scanner", "connectorId": "scanner", "signalCount": 3}
    ]

    await acme.decide((await acme.holds())[0], "DENY")
    assert await raised(acme) == [("stale_data", ""), ("sync_failed", "")]

    await acme.ingest(graph(automations(2)))
    assert (await raised(acme), await acme.all("situations", "id")) == ([], [])


async def test_a_connector_turns_stale_on_time_with_no_sync_to_notice_it(acme):
    almost = ago(minutes=10, seconds=-2)
    await acme.import_csv("account", "id,name", "1,Alder", scannedAt=almost)
    await acme.mutate("setSyncExpectation", connectorId='"crm"', intervalMinutes=8)

    async with acme.subscribe(
        'subscription { signalFeed(after: "signals:0") { signal { kind } } }'
    ) as feed:
        assert (await anext(feed))["data"]["signalFeed"] == {"signal": {"kind": "stale_data"}}

    await acme.mutate("setSyncExpectation", connectorId='"crm"', intervalMinutes="null")
    await acme.settled()
    assert (await raised(acme), await acme.all("syncExpectations", "connectorId")) == ([], [])


async def test_statements_do_not_grow_with_the_entities(acme, globex, monkeypatch):
    real, counts = evaluation.evaluate_signals, Counter()

    async def counted(tx, *arguments):
        connection = tx.begun.sync_connection
        event.listen(
            connection, "before_cursor_execute", record := lambda *_: counts.update([tx.tenant_id])
        )
        opened = await real(tx, *arguments)
        event.remove(connection, "before_cursor_execute", record)
        return opened

    monkeypatch.setattr(evaluation, "evaluate_signals", counted)
    for workspace, size in ((acme, 2), (globex, 60)):
        await load(
            workspace,
            account=[ACCOUNTS, *(f"{n},A{n},1,50,{day(9)}" for n in range(size))],
            invoice=[INVOICES, *(f"{n},I{n},Open,5,{day(-3)},{n}" for n in range(size))],
            activity=[CALLS, *(f"{n},Call,{day(-40)},{n}" for n in range(size))],
        )
        assert await workspace.count("signals") == 3 * size

    assert counts[acme.tenant_id] == counts[globex.tenant_id] > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("maven_crm", "accounts sales_pipeline"),
        ("hubspot_style", "hubspot_companies hubspot_deals hubspot_tickets"),
        ("salesforce_workshop", "Account Contact Opportunity Case Task:activity"),
    ],
)
async def test_an_export_that_is_years_old_gives_a_short_list(acme, shared_data, folder, names):
    for name, _, type_ in (one.partition(":") for one in names.split()):
        content = (shared_data / "business/exports" / folder / f"{name}.csv").read_bytes()
        await acme.import_files({f"{name}.csv": content}, **{"type": type_} if type_ else {})

    assert await acme.count("entities") > 250
    assert await acme.count("signals") <= 15
