"""What a channel has yet to be told, and in which words."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Integer, delete, exists, func, literal, select

from domain.actions.tasks_and_notes import CreateTask
from domain.connectors.connectors import Connector
from domain.hitl.items import HitlKind, HitlStatus, load_items
from domain.registry.text import one_line
from domain.severity import Severity
from domain.signals.signals import SignalFilter, SignalStatus, select_signals
from domain.tenancy.grants import Grant
from domain.tenancy.members import IS_MEMBER
from domain.tenancy.tenants import Tenant
from domain.tenancy.visibility import EVERYTHING, Visibility
from domain.vendors.slack import Slack, SlackSettings
from domain.vendors.slack_messages import fits
from models.base import AnyRow, AnySelect
from models.bulk import among
from models.database import Transaction
from models.hitl import hitl_items
from models.signals import signals
from models.slack import slack_posts
from models.tenancy import memberships

FRESH_FOR = timedelta(days=1)
SIGNAL_REVISION = 0
# Each is put on one line, so that a name in it cannot pass for another part of the message.
_LONGEST_TITLE = 300
_LONGEST_EXPLANATION = 1_000
_MOST_EXPLAINED = 5
_ABOUT_FINDINGS = (HitlKind.RISK_ACCEPTANCE, HitlKind.BASELINE_CHANGE)

_posts, _items = slack_posts.c, hitl_items.c


class News(NamedTuple):
    subject_id: str
    revision: int
    text: str
    channel: str
    unsure_since: datetime | None
    attempted_at: datetime | None
    setbacks: int
    ts: str | None  # if it is to replace a message whose buttons are out of date


async def next_news(tx: Transaction, tenant: Tenant, connector: Connector) -> News | None:
    """What has failed least often goes first, so that one message cannot hold up the rest."""
    settings = cast(Slack, connector.adapter).settings
    if settings.channel is None:
        return None
    audience = await _audience(tx, tenant, settings)
    waiting = [
        await _outdated(tx, connector, audience),
        await _new_item(tx, connector, settings, audience),
        await _new_signal(tx, connector, settings, audience),
    ]
    return min(filter(None, waiting), key=lambda one: one.setbacks, default=None)


async def forget_closed(tx: Transaction, connector_id: str) -> None:
    """Neither a cleared signal nor a past revision comes back."""
    has_cleared = exists().where(
        signals.c.id == _posts.subject_id, signals.c.status == SignalStatus.CLEARED
    )
    never_went = _posts.ts.is_(None) & _is_outdated()
    ours = delete(slack_posts).filter_by(connector_id=connector_id)
    await tx.execute(ours.where(has_cleared | never_went))


async def _audience(tx: Transaction, tenant: Tenant, settings: SlackSettings) -> Visibility:
    """A channel has no entitlements, so it sees what every member does."""
    if settings.includes_restricted:
        return EVERYTHING
    granted = select(*memberships.c["role", "department", "products", "modules", "hidden"])
    grants = map(Grant.from_row, await tx.all(granted.where(IS_MEMBER).distinct()))
    hidden = frozenset[str]().union(*(one.hidden_in(tenant.schema) for one in grants))
    return Visibility(hidden, schema=tenant.schema)


def _is_outdated() -> ColumnElement[bool]:
    has_moved_on = (_items.revision != _posts.revision) | (_items.status != HitlStatus.PENDING)
    return exists().where(_items.id == _posts.subject_id, has_moved_on)


async def _outdated(tx: Transaction, connector: Connector, audience: Visibility) -> News | None:
    posted = select(slack_posts).filter_by(connector_id=connector.id).where(_posts.ts.is_not(None))
    row = await tx.first(posted.where(_is_outdated()).order_by(_posts.setbacks).limit(1))
    if row is None:
        return None
    text = f"No longer open: {row.subject_id}"
    if item := (await load_items(tx, audience, [row.subject_id])).get(row.subject_id):
        outcome = "Revised" if item.status == HitlStatus.PENDING else _in_words(item.status)
        text = f"{outcome}: {_title(item.title, item.preview)}\n{item.id}"
    return News(row.subject_id, row.revision, text, row.channel, None, None, row.setbacks, row.ts)


async def _new_item(
    tx: Transaction, connector: Connector, settings: SlackSettings, audience: Visibility
) -> News | None:
    pending = select(*_items["id", "revision", "kind", "title", "preview"]).where(
        _items.status == HitlStatus.PENDING,
        _items.created_at >= connector.connected_at,
        _items.updated_at > datetime.now(UTC) - FRESH_FOR,
        among(_items.kind, settings.item_kinds),
        audience.of_subjects(_items.reveals),
    )
    if row := await _first_unposted(tx, connector, pending, _items.created_at):
        return _news(row, _request(row), settings)
    return None


async def _new_signal(
    tx: Transaction, connector: Connector, settings: SlackSettings, audience: Visibility
) -> News | None:
    if settings.min_severity is None:
        return None
    wanted = SignalFilter(min_severity=Severity[settings.min_severity], status=SignalStatus.OPEN)
    found = select_signals(audience, wanted).c
    revision = literal(SIGNAL_REVISION, Integer).label("revision")
    standing = select(*found["id", "severity", "title"], revision).where(
        found.opened_at >= connector.connected_at, found.updated_at > datetime.now(UTC) - FRESH_FOR
    )
    if row := await _first_unposted(tx, connector, standing, found.opened_at):
        title = one_line(row.title, _LONGEST_TITLE)
        return _news(row, f"{_severity(row.severity)} signal: {title}\n{row.id}", settings)
    return None


async def _first_unposted(
    tx: Transaction, connector: Connector, subjects: AnySelect, age: ColumnElement[Any]
) -> AnyRow | None:
    subject = subjects.selected_columns
    is_its = (_posts.subject_id == subject.id) & (_posts.revision == subject.revision)
    setbacks = func.coalesce(_posts.setbacks, 0).label("setbacks")
    return await tx.first(
        subjects.outerjoin(slack_posts, is_its & (_posts.connector_id == connector.id))
        .add_columns(*_posts["channel", "unsure_since", "attempted_at"], setbacks)
        .where(_posts.ts.is_(None))
        .order_by(setbacks, age, subject.id)
        .limit(1)
    )


def _news(row: AnyRow, text: str, settings: SlackSettings) -> News:
    channel = row.channel if row.unsure_since else str(settings.channel)
    attempts = (row.unsure_since, row.attempted_at, row.setbacks)
    return News(row.id, row.revision, text, channel, *attempts, None)


def _request(item: AnyRow) -> str:
    """An item about findings explains the worst few, as far as one message has room."""
    heading = f"{_in_words(item.kind)} to review: {_title(item.title, item.preview)}"
    named = item.preview["findings"] if item.kind in _ABOUT_FINDINGS else ()
    findings = sorted(named, key=lambda one: (-one["severity"], -one["rank"]))

    def explaining(count: int) -> str:
        lines = [
            f"• {_severity(one['severity'])}: {one_line(one['explanation'], _LONGEST_EXPLANATION)}"
            for one in findings[:count]
        ]
        if len(findings) > count:
            lines.append(f"• {len(findings) - count:,} more, in Spine")
        return "\n".join((heading, *lines, f"{item.id}, revision {item.revision}"))

    return next(filter(fits, map(explaining, range(_MOST_EXPLAINED, 0, -1))), explaining(0))


def _severity(level: int) -> str:
    return _in_words(Severity(level).name)


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _title(title: str, preview: dict[str, Any]) -> str:
    """A task in the workspace becomes its owner's personal record."""
    is_personal = preview.get("action") == CreateTask.name and not preview["destination"]
    return "Create a personal task" if is_personal else one_line(title, _LONGEST_TITLE)
