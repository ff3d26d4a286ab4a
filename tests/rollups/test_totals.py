"""Every figure of every dashboard, against sums made from the files."""

from datetime import date, timedelta
from decimal import Decimal
from functools import partial

import pytest

from tests.harness.graphs import automation, graph
from tests.harness.statements import count_statements
from tests.harness.workspace import Workspace
from tests.rollups.company import COLUMNS, TODAY, file_of
from tests.rollups.sums import (
    HISTORY,
    NAMES,
    SCHEDULE,
    average,
    breakdown,
    outcomes,
    read,
    rows_of,
    states,
    timeline,
    total,
    where,
)

OPEN, CLOSED = ("New", "In progress"), ("Done", "Closed")
AMOUNT, ARR = total("amount"), total("arr")


@pytest.fixture(scope="module")
async def company(stack):
    owner = await Workspace.create(stack)
    personal = ("task", "calendar_event")  # whose type is never assumed
    shared = {f"{type_}.csv": file_of(type_) for type_ in COLUMNS if type_ not in personal}
    await owner.import_files(shared, source="books")
    for type_ in personal:
        await owner.upload({"export.csv": file_of(type_)}, type=type_, source="books")
    await owner.ingest(graph(automation(sensitivity="restricted")))
    await owner.settled()
    return owner


def rows(type_, *statuses):
    every = rows_of(file_of(type_))
    return where(every, "status", *statuses) if statuses else every


def adding(column, rows, work_out, *needed):
    return [row | {column: str(work_out(row)) if all(map(row.get, needed)) else ""} for row in rows]


def progress(type_):
    return states(rows(type_), "status", open=OPEN, closed=CLOSED)


def closed(type_):
    return [
        one
        for one in rows(type_)
        if one["status"] in CLOSED or (not one["status"] and one["closed_at"])
    ]


def timed_progress(type_):
    """With no status, a closing time says that it is closed."""
    known = [one | {"status": "Done"} if one in closed(type_) else one for one in rows(type_)]
    return states(known, "status", open=OPEN, closed=CLOSED)


def hours_to_close(type_):
    def hours(row):
        days = (date.fromisoformat(row["closed_at"]) - date.fromisoformat(row["created_at"])).days
        return 24 * days if days >= 0 else ""

    return average("hours")(adding("hours", closed(type_), hours, "created_at", "closed_at"))


def customer_success(schedule, history):
    accounts = rows("account")
    at_risk = where(accounts, "health_score", "0", "59.9")
    bands = {"atRisk": ["0", "59.9"], "neutral": ["60", "79.9"], "healthy": ["80", "100"]}
    health = states(accounts, "health_score", ARR, **bands)
    return {
        "arr": health.pop("all"),
        "arrAtRisk": ARR(at_risk),
        "health": health,
        "healthScore": average("health_score")(accounts),
        "arrByOwner": breakdown(accounts, "owner", ARR),
        "renewals": schedule(accounts, "renewal_date", ARR),
        "renewalsAtRisk": schedule(at_risk, "renewal_date", ARR),
        "engagements": history(rows("engagement"), "occurred_at"),
        "openRisksBySeverity": breakdown(rows("risk", *OPEN), "severity"),
        "goalsDue": schedule(rows("goal", *OPEN), "due_date"),
        "successPlansDue": schedule(rows("success_plan", *OPEN), "due_date"),
    }


def sales(schedule, history):
    deals = rows("opportunity")
    pipeline, won = (
        where(deals, "stage", "Qualified", "Proposal"),
        where(deals, "stage", "Closed Won"),
    )
    weighted = adding(
        "weighted",
        pipeline,
        lambda one: Decimal(one["amount"]) * int(one["probability"]) / 100,
        "amount",
        "probability",
    )
    return {
        "deals": outcomes(deals, "stage", AMOUNT, "Closed Won", "Closed Lost"),
        "pipelineByStage": breakdown(pipeline, "stage", AMOUNT),
        "pipelineByOwner": breakdown(pipeline, "owner", AMOUNT),
        "pipelineClosing": schedule(pipeline, "close_date", AMOUNT),
        "weightedPipeline": schedule(weighted, "close_date", total("weighted")),
        "won": history(won, "close_date", AMOUNT),
        "wonByOwner": breakdown(won, "owner", AMOUNT),
        "wonByProduct": breakdown(won, "product_name", AMOUNT),
        "wonBySource": breakdown(won, "lead_source", AMOUNT),
        "activities": history(rows("activity"), "occurred_at"),
        "orders": history(rows("order", "Shipped", "Placed", ""), "ordered_on", AMOUNT),
        "forecastByPeriod": breakdown(rows("forecast"), "period", AMOUNT),
        "forecastByCategory": breakdown(rows("forecast"), "category", AMOUNT),
        "quotaByPeriod": breakdown(rows("quota"), "period", AMOUNT),
        "quotaByOwner": breakdown(rows("quota"), "owner", AMOUNT),
        "attainedByPeriod": breakdown(rows("quota"), "period", total("amount_attained")),
        "attainedByOwner": breakdown(rows("quota"), "owner", total("amount_attained")),
    }


def marketing(schedule, history):
    leads, converted = rows("lead"), rows("lead", "Closed - Converted")
    split = {"converted": ["Closed - Converted"], "unconverted": ["New", "Closed - Not Converted"]}
    rate = len(converted) / (len(leads) - len(rows("lead", "")))
    return {
        "leads": states(leads, "status", **split) | {"rate": pytest.approx(rate)},
        "newLeads": history(leads, "created_at"),
        "leadsByStatus": breakdown(leads, "status"),
        "leadsBySource": breakdown(leads, "lead_source"),
        "leadsByCampaign": breakdown(leads, "campaign_name"),
        "contactsByStage": breakdown(rows("contact"), "lifecycle_stage"),
        "budgetByChannel": breakdown(rows("campaign"), "channel", AMOUNT),
        "spendByChannel": breakdown(rows("campaign"), "channel", total("amount_spent")),
        "attributedByChannel": breakdown(rows("attribution"), "channel", AMOUNT),
        "attributedByCampaign": breakdown(rows("attribution"), "campaign_name", AMOUNT),
    }


def finance(schedule, history):
    def yearly(row):
        return Decimal(row["amount"]) * {"Monthly": 12, "year": 1}[row["billing_interval"]]

    unpaid = rows("invoice", "Open", "Overdue")
    received = rows("payment", "Paid", "Refunded") + [
        one for one in rows("payment", "") if one["paid_at"]
    ]
    subscriptions = adding("yearly", rows("subscription"), yearly, "amount", "billing_interval")
    split = {"unpaid": ["Open", "Overdue"], "notOwed": ["Paid", "Void"]}
    placed = rows("purchase_order", "Approved", "Received", "")
    return {
        "invoices": states(rows("invoice"), "status", AMOUNT, **split),
        "invoiced": history(rows("invoice", "Open", "Overdue", "Paid", ""), "issued_on", AMOUNT),
        "receivables": schedule(unpaid, "due_date", AMOUNT),
        "receivablesByCustomer": breakdown(unpaid, "account_name", AMOUNT),
        "payments": history(received, "paid_at", AMOUNT),
        "refunded": total("amount_refunded")(received),
        "paymentsByStatus": breakdown(rows("payment"), "status", AMOUNT),
        "recurringRevenue": total("yearly")(where(subscriptions, "status", "Active")),
        "subscriptionsByStatus": breakdown(subscriptions, "status", total("yearly")),
        "budgetByTeam": breakdown(rows("budget"), "team", AMOUNT),
        "spendByTeam": breakdown(rows("budget"), "team", total("amount_spent")),
        "purchases": history(placed, "ordered_on", AMOUNT),
        "purchasesByVendor": breakdown(placed, "vendor_name", AMOUNT),
        "purchasesByStatus": breakdown(rows("purchase_order"), "status", AMOUNT),
        "deliveries": schedule(rows("purchase_order", "Approved"), "due_date", AMOUNT),
        "contractsEnding": schedule(rows("contract", "Active", ""), "end_date", AMOUNT),
        "vendorsByCategory": breakdown(rows("vendor"), "category"),
    }


def work(schedule, history):
    backlog = rows("ticket", *OPEN)
    return {
        "tickets": timed_progress("ticket"),
        "backlog": history(backlog, "created_at"),
        "backlogByPriority": breakdown(backlog, "priority"),
        "backlogByStatus": breakdown(backlog, "status"),
        "backlogByOwner": breakdown(backlog, "owner"),
        "ticketsByChannel": breakdown(rows("ticket"), "channel"),
        "ticketsOpened": history(rows("ticket"), "created_at"),
        "ticketsClosed": history(closed("ticket"), "closed_at"),
        "hoursToCloseTickets": hours_to_close("ticket"),
        "articlesByStatus": breakdown(rows("article"), "status"),
        "bugs": timed_progress("bug"),
        "openBugsBySeverity": breakdown(rows("bug", *OPEN), "severity"),
        "bugsOpened": history(rows("bug"), "created_at"),
        "bugsClosed": history(closed("bug"), "closed_at"),
        "hoursToCloseBugs": hours_to_close("bug"),
        "features": progress("feature"),
        "featuresByStatus": breakdown(rows("feature"), "status"),
        "featuresDue": schedule(rows("feature", *OPEN), "due_date"),
        "velocity": average("points_completed")(rows("sprint", *CLOSED)),
        "tasks": progress("task"),
        "tasksDue": schedule(rows("task", *OPEN), "due_date"),
        "events": schedule(rows("calendar_event"), "starts_at"),
    }


def school(schedule, history):
    given = [one | {"status": "Submitted"} if one["score"] else one for one in rows("assignment")]
    outstanding = where(given, "status", "Assigned", "Missing")
    marked = adding(
        "percent",
        given,
        lambda one: 100 * int(one["score"]) / int(one["max_score"]),
        "score",
        "max_score",
    )
    return {
        "studentsByStatus": breakdown(rows("student"), "status"),
        "studentsByCourse": breakdown(rows("student"), "course_name"),
        "gpa": average("gpa")(rows("student")),
        "assignments": states(given, "status", open=["Assigned", "Missing"], closed=["Submitted"]),
        "assignmentsDue": schedule(outstanding, "due_date"),
        "outstandingByStudent": breakdown(outstanding, "student_name"),
        "scoresByCourse": breakdown(marked, "course_name", average("percent")),
    }


@pytest.mark.parametrize("today", [TODAY, TODAY + timedelta(49)], ids=str)
async def test_every_figure_equals_a_sum_from_the_files_on_the_day_it_is_read(company, today):
    views = partial(timeline, SCHEDULE, today), partial(timeline, HISTORY, today)
    parts = customer_success, sales, marketing, finance, work, school
    expected = {name: value for part in parts for name, value in part(*views).items()}

    found = await read(company, *NAMES, today=today)

    unchecked = set()
    for path, figure in found.items():
        if (name := path.partition(".")[2]) in expected:
            assert figure == expected[name], path
        else:
            unchecked.add(name)
    assert unchecked == {"records", "posture", "postureTrend", "worstFindingGroups"}


async def test_records_are_counted_by_type_and_the_overview_has_none_that_are_personal(company):
    found = await read(company, "service", "personal", "bizOps")

    assert found["service.records"] == {"ticket": 80, "article": 80}
    assert found["personal.records"] == {"task": 80, "note": 0, "calendar_event": 80}
    assert found["bizOps.records"].items() >= {"invoice": 80, "workload": 1}.items()
    assert "task" not in found["bizOps.records"]


async def test_posture_is_that_of_the_findings(company):
    findings = await company.findings()
    groups = await company.all("findingGroups", "id")

    found = await read(company, "itAdmin")

    by_severity = {one["severity"]: one["count"] for one in found["itAdmin.posture"]["bySeverity"]}
    assert findings
    assert by_severity == {
        key: sum(one["severity"] == key for one in findings) for key in by_severity
    }
    assert found["itAdmin.postureTrend"][0] == found["itAdmin.posture"]
    assert [one["id"] for one in found["itAdmin.worstFindingGroups"]] == [
        one["id"] for one in groups
    ]


async def test_what_is_hidden_gives_no_figure(company):
    hidden = ["account.arr", "opportunity.stage", "ticket", "vendor", "role", "student.gpa"]
    member = await company.colleague("limited", hidden=hidden)

    found = await read(member, *NAMES)

    assert {path.partition(".")[2] for path, figure in found.items() if figure is None} == {
        *("deals", "pipelineByStage", "pipelineByOwner", "pipelineClosing", "weightedPipeline"),
        *("won", "wonByOwner", "wonByProduct", "wonBySource"),
        *("tickets", "ticketsByChannel", "ticketsOpened", "ticketsClosed", "hoursToCloseTickets"),
        *("backlog", "backlogByPriority", "backlogByStatus", "backlogByOwner"),
        *("vendorsByCategory", "purchasesByVendor"),
        *("posture", "postureTrend", "worstFindingGroups"),
    }
    assert found["customerSuccess.arr"] == {"count": 80, "amounts": None, "unknownCount": None}
    assert "Decimal" not in str([one for path, one in found.items() if "customerSuccess" in path])
    assert found["studentTeacher.gpa"] == {"count": 80, "mean": None, "unknownCount": None}
    assert found["service.records"] == {"article": 80}


async def test_personal_records_count_for_their_owner_alone(company):
    member = await company.colleague("pat")
    await member.import_csv("task", "id,name,status,shared", "task-1,Call,New,", "2,Plan,New,yes")

    theirs, ours = [await read(one, "personal") for one in (member, company)]

    assert theirs["personal.records"] == {"task": 2, "note": 0, "calendar_event": 0}
    assert theirs["personal.tasksDue"]["all"] == {"count": 2}
    assert ours["personal.tasks"] == progress("task")


async def test_another_tenant_counts_nothing_in_as_many_statements(company, globex):
    await globex.import_csv("note", "id,name", "n,Hello")
    statements = []

    for workspace in (company, globex):
        with count_statements() as sent:
            found = await read(workspace, "sales", "finance", "bizOps")
        statements.append(sent)

    assert set(found["bizOps.records"].values()) == {0}
    assert found["sales.deals"]["winRate"] is None
    assert len(statements[0]) == len(statements[1])
    assert sum("rollup_cells" in one for one in statements[0]) == 1
