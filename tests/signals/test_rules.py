"""Triggers as pure functions of facts, thresholds and the time."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.signals import triggers
from domain.signals.agents import AGENTS
from domain.signals.facts import (
    AccountFacts,
    ClusterFacts,
    ConnectorFacts,
    Past,
    RecordFacts,
    Serious,
    Touch,
)
from domain.signals.triggers.cluster import SIGNAL_CLUSTER
from domain.signals.triggers.connectors import STALE_DATA
from domain.signals.triggers.figures import ARR_CHANGE, HEALTH_DROP
from domain.signals.triggers.overdue import DEAL_STALLED, GOAL_AT_RISK, INVOICE_OVERDUE
from domain.signals.triggers.renewal import RENEWAL_APPROACHING
from domain.signals.triggers.silence import CONTEXT_GAP, ENGAGEMENT_DROP
from domain.signals.triggers.support import SUPPORT_ESCALATION
from domain.signals.wording import spelt
from domain.store.entity import Entity

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)


def ago(days):
    return NOW - timedelta(days)


def on(offset):
    return str(NOW.date() + timedelta(offset))


def usd(amount, currency="USD"):
    return {"amount": str(amount), "currency": currency}


def entity(type_="account", **fields):
    known = {"id": "1", "type": type_, "name": "Alder", "fields": fields}
    return Entity(**dict.fromkeys(Entity._fields) | known)


def fired(trigger, facts, **limits):
    draft = trigger.check(facts, trigger.defaults | limits, NOW)
    return draft and draft.severity.name + (" old" if draft.is_old else "")


@pytest.mark.parametrize(
    ("past", "score", "expected"),
    [
        ({1: 82}, 55, "HIGH"),
        ({20: 82, 5: 75}, 67, "MEDIUM"),
        ({1: 82.1}, 67.1, "MEDIUM"),
        ({1: 82}, 68, None),
        ({1: 15}, 0, "MEDIUM"),
        ({31: 82}, 55, None),
        ({}, 55, None),
        ({1: None}, 55, None),
        ({1: 82}, None, None),
        ({1: 820}, 82, None),
        ({1: 82}, -1, None),
    ],
)
def test_health_drop(past, score, expected):
    versions = [Past(ago(days), was, None) for days, was in past.items()]

    assert fired(HEALTH_DROP, AccountFacts(entity(health_score=score), versions)) == expected


@pytest.mark.parametrize(
    ("past", "arr", "expected"),
    [
        ({1: usd(100)}, usd(90), "MEDIUM"),
        ({1: usd(100)}, usd("90.01"), None),
        ({1: usd(100)}, usd(75), "HIGH"),
        ({1: usd(100)}, usd(0), "HIGH"),
        ({1: usd(100)}, usd(110), "LOW"),
        ({1: usd(0)}, usd(5), "LOW"),
        ({1: usd(0)}, usd(0), None),
        ({20: usd(100), 5: usd(95)}, usd(89), "MEDIUM"),
        ({20: usd(100), 5: usd(50)}, usd(100), None),
        ({31: usd(100)}, usd(50), None),
        ({1: usd(100, "EUR")}, usd(50), None),
        ({1: None}, usd(50), None),
        ({1: usd(100)}, None, None),
    ],
)
def test_arr_change(past, arr, expected):
    versions = [Past(ago(days), None, was) for days, was in past.items()]

    assert fired(ARR_CHANGE, AccountFacts(entity(arr=arr), versions)) == expected


def test_a_renewal_rises_through_its_windows_and_then_clears():
    expected = {91: None, 90: "LOW", 61: "LOW", 60: "MEDIUM", 31: "MEDIUM", 30: "HIGH", 0: "HIGH"}

    for days, severity in (expected | {-1: None}).items():
        assert fired(RENEWAL_APPROACHING, AccountFacts(entity(renewal_date=on(days)))) == severity


@pytest.mark.parametrize(("count", "expected"), [(4, None), (5, "HIGH"), (10, "CRITICAL")])
def test_support_escalation(count, expected):
    facts = AccountFacts(entity(), open_ticket_ids=[str(n) for n in range(count)])

    assert fired(SUPPORT_ESCALATION, facts) == expected


@pytest.mark.parametrize(
    ("active", "synced", "expected"),
    [(29, 0, None), (30, 0, "MEDIUM"), (60, 0, "HIGH"), (91, 0, "HIGH old"), (400, 380, None)],
)
def test_engagement_drop(active, synced, expected):
    facts = AccountFacts(entity(), activity=Touch(ago(active), ago(synced)))

    assert fired(ENGAGEMENT_DROP, facts) == expected


@pytest.mark.parametrize(
    ("fields", "noted", "has_notes", "expected"),
    [
        ({"arr": usd(50_000)}, 30, True, "LOW"),
        ({"arr": usd(50_000)}, 29, True, None),
        ({"arr": usd(49_999)}, 30, True, None),
        ({}, 30, True, None),
        ({"arr": usd(50_000)}, None, True, "LOW old"),
        ({"arr": usd(50_000)}, None, False, None),
        ({"arr": usd(50_000), "created_at": ago(5).isoformat()}, None, True, None),
    ],
)
def test_context_gap(fields, noted, has_notes, expected):
    note = noted and Touch(ago(noted), NOW)
    facts = AccountFacts(entity(**fields), note=note, tenant_has_notes=has_notes)

    assert fired(CONTEXT_GAP, facts) == expected


@pytest.mark.parametrize(
    ("trigger", "fields", "expected"),
    [
        (DEAL_STALLED, {"stage": "Proposal", "close_date": on(0)}, None),
        (DEAL_STALLED, {"stage": "Proposal", "close_date": on(-1)}, "LOW"),
        (DEAL_STALLED, {"is_closed": False, "close_date": on(-30)}, "MEDIUM"),
        (DEAL_STALLED, {"stage": "Proposal", "close_date": on(-91)}, "MEDIUM old"),
        (DEAL_STALLED, {"stage": "Closed Won", "close_date": on(-1)}, None),
        (DEAL_STALLED, {"close_date": on(-1)}, None),
        (DEAL_STALLED, {"stage": "Proposal"}, None),
        (INVOICE_OVERDUE, {"status": "Open", "due_date": on(-1)}, "MEDIUM"),
        (INVOICE_OVERDUE, {"amount_due": usd(5), "due_date": on(-30)}, "HIGH"),
        (INVOICE_OVERDUE, {"status": "Void", "due_date": on(-1)}, None),
        (INVOICE_OVERDUE, {"amount": usd(5), "due_date": on(-1)}, None),
        (INVOICE_OVERDUE, {"status": "Open"}, None),
        (GOAL_AT_RISK, {"status": "Off-track"}, "MEDIUM"),
        (GOAL_AT_RISK, {"status": "Not at risk", "due_date": on(5)}, None),
        (GOAL_AT_RISK, {"status": "On track", "due_date": on(-1)}, "MEDIUM"),
        (GOAL_AT_RISK, {"status": "At risk", "due_date": on(-1)}, "HIGH"),
        (GOAL_AT_RISK, {"progress": 40, "due_date": on(-1)}, "MEDIUM"),
        (GOAL_AT_RISK, {"status": "Active", "progress": 100, "due_date": on(-1)}, None),
        (GOAL_AT_RISK, {"status": "Achieved", "progress": 90, "due_date": on(-1)}, None),
        (GOAL_AT_RISK, {"due_date": on(-1)}, None),
    ],
    ids=lambda value: getattr(value, "kind", None),
)
def test_overdue_records(trigger, fields, expected):
    assert fired(trigger, RecordFacts(entity(**fields))) == expected


@pytest.mark.parametrize(
    ("scanned_at", "every", "expected"),
    [
        (ago(1.2), timedelta(1), None),
        (ago(1.25), timedelta(1), "MEDIUM"),
        (ago(999), None, None),
        (None, timedelta(1), None),
    ],
)
def test_stale_data(scanned_at, every, expected):
    assert fired(STALE_DATA, ConnectorFacts("crm", scanned_at, every)) == expected


def test_an_accounts_records_count_once_a_kind_towards_a_cluster():
    signals = [Serious("health_drop", True), *[Serious("invoice_overdue", False)] * 5]

    assert fired(SIGNAL_CLUSTER, ClusterFacts("Alder", signals)) is None
    assert fired(SIGNAL_CLUSTER, ClusterFacts("Alder", signals), signals=2) == "CRITICAL"


@given(st.data(), st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_missing_data_fires_nothing_at_any_threshold(data, now):
    cases = [
        *(
            (one, AccountFacts(entity(), tenant_has_notes=True))
            for one in triggers.ACCOUNT_TRIGGERS
        ),
        *((one, RecordFacts(entity(type_))) for type_, one in triggers.RECORD_TRIGGERS.items()),
        *((one, ConnectorFacts("crm")) for one in triggers.CONNECTOR_TRIGGERS),
    ]
    for trigger, facts in cases:
        limits = {
            one.name: data.draw(st.integers(one.minimum, one.maximum)) for one in trigger.thresholds
        }
        assert trigger.check(facts, limits, now) is None


@given(st.integers(0, 800), st.integers(0, 800))
def test_time_alone_changes_a_signal_only_with_its_step(days, more):
    invoice = RecordFacts(entity("invoice", status="Open", due_date=on(-1)))
    first, second = (
        INVOICE_OVERDUE.check(invoice, INVOICE_OVERDUE.defaults, ago(-later))
        for later in (days, days + more)
    )

    assert second.severity >= first.severity
    assert (second.title, second.explanation) == (first.title, first.explanation)
    assert second.evidence == first.evidence


def test_each_trigger_has_one_agent():
    registered = (
        *triggers.ACCOUNT_TRIGGERS,
        *triggers.RECORD_TRIGGERS.values(),
        *triggers.CONNECTOR_TRIGGERS,
        *triggers.GROUP_TRIGGERS,
        *triggers.EXPOSURE_TRIGGERS,
        *triggers.MEMORY_TRIGGERS,
        *triggers.CLUSTER_TRIGGERS,
    )

    bundled = [trigger.kind for agent in AGENTS for trigger in agent.triggers]
    assert sorted(bundled) == sorted(trigger.kind for trigger in registered)


def test_a_long_value_without_spaces_keeps_its_start():
    assert spelt("a" * 300) == "a" * 199 + "…"
