"""Insights that a member has kept, as they read at the time."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from domain.assistant.briefing import MOST_INSIGHTS, brief
from domain.assistant.insights import Insight, InsightKind
from domain.assistant.keeping import check_room, delete_own, is_own, is_still_seen
from domain.assistant.sources import Source
from domain.errors import NotFound
from domain.ids import Prefix, derive_id
from domain.paging import Listing, Ordering
from domain.tenancy.members import Member
from domain.tenancy.visibility import Visibility
from models.assistant import saved_insights
from models.base import AnyRow, AnySelect
from models.bulk import select_among
from models.database import Transaction


class SavedInsight(NamedTuple):
    id: str
    saved_at: datetime
    insight: Insight


def list_saved_insights(visibility: Visibility) -> Listing[SavedInsight]:
    """The latest first."""
    ordering = Ordering(saved_insights.c["saved_at", "id"], descending=True)
    return Listing(_own(visibility), ordering, _from_row)


async def load_saved_insights(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, SavedInsight]:
    rows = await select_among(tx, _own(visibility), saved_insights.c.id, ids)
    return {row.id: _from_row(row) for row in rows}


async def save_insight(tx: Transaction, member: Member, key: str) -> SavedInsight:
    """Saving the same words again keeps one."""
    await check_room(tx, member, saved_insights, "insights")
    insight = await _find(tx, member, key)
    stored = insight._asdict() | {"citations": [one._asdict() for one in insight.citations]}
    del stored["suggestions"]  # they would go stale
    hidden = sorted(member.visibility.hidden)
    saved_id = derive_id(Prefix.INSIGHT, member.user_id, stored, hidden)
    saving = insert(saved_insights).values(
        id=saved_id, author_id=member.user_id, insight=stored, hidden=hidden
    )
    await tx.execute(saving.on_conflict_do_nothing())
    return (await load_saved_insights(tx, member.visibility, [saved_id]))[saved_id]


async def delete_saved_insight(tx: Transaction, member: Member, id: str) -> str:
    return await delete_own(tx, member, saved_insights, id)


async def _find(tx: Transaction, member: Member, key: str) -> Insight:
    for mine in (False, True) if member.visibility.sees("account", "owner") else (False,):
        for insight in await brief(tx, member, MOST_INSIGHTS, mine):
            if insight.key == key:
                return insight
    raise NotFound("your briefing has no insight with this key now", field="key")


def _own(visibility: Visibility) -> AnySelect:
    is_seen = is_still_seen(saved_insights.c.hidden, visibility)
    return select(saved_insights).where(is_own(saved_insights, visibility), is_seen)


def _from_row(row: AnyRow) -> SavedInsight:
    citations = [Source(**one) for one in row.insight["citations"]]
    typed = {"kind": InsightKind(row.insight["kind"]), "citations": citations}
    return SavedInsight(row.id, row.saved_at, Insight(**row.insight | typed))
