"""The dashboards that take in the access graph."""

import strawberry

from domain.findings.groups import GroupFilter, list_groups
from domain.findings.posture import list_snapshots
from domain.rollups import catalogue as rollups
from resolvers.context import Info
from resolvers.dashboards.dashboard import Dashboard, figure
from resolvers.dashboards.shapes import (
    Count,
    DealOutcomes,
    History,
    Progress,
    Schedule,
    Total,
)
from resolvers.fields import resolver
from resolvers.findings import FindingGroup
from resolvers.posture import PostureSnapshot

_TREND_DAYS = 30
_WORST_GROUPS = 10


async def _snapshots(info: Info, most: int, *, daily: bool) -> list[PostureSnapshot]:
    async with info.context.transaction() as tx:
        page = await list_snapshots(info.context.visibility, None, daily).page(tx, most)
    return [PostureSnapshot(record=one) for one in page.items]


@strawberry.type
class _WithPosture(Dashboard):
    @resolver("Active findings now. Null before the first evaluation.")
    async def posture(self, info: Info) -> PostureSnapshot | None:
        return next(iter(await _snapshots(info, 1, daily=False)), None)


@strawberry.type(description="What workloads and identities can reach that they should not.")
class ItAdminDashboard(_WithPosture):
    @resolver(f"The last posture of each day, the newest first, for up to {_TREND_DAYS} days.")
    async def posture_trend(self, info: Info) -> list[PostureSnapshot] | None:
        if not info.context.visibility.sees_graph:
            return None
        return await _snapshots(info, _TREND_DAYS, daily=True)

    @resolver(f"What to fix first: the {_WORST_GROUPS} worst groups of findings.")
    async def worst_finding_groups(self, info: Info) -> list[FindingGroup] | None:
        if not info.context.visibility.sees_graph:
            return None
        async with info.context.transaction() as tx:
            page = await list_groups(info.context.visibility, GroupFilter()).page(tx, _WORST_GROUPS)
        return [FindingGroup(record=one) for one in page.items]


@strawberry.type(description="The headlines of every department.")
class BizOpsDashboard(_WithPosture):
    arr: Total | None = figure(rollups.ARR, "Every account, and its ARR.")
    arr_at_risk: Total | None = figure(
        rollups.ARR_AT_RISK, "The accounts in the at-risk band of health."
    )
    renewals: Schedule[Total] | None = figure(
        rollups.RENEWALS, "Accounts and their ARR, by renewal date."
    )
    new_leads: History[Count] | None = figure(
        rollups.NEW_LEADS, "By when their source created them."
    )
    deals: DealOutcomes | None = figure(rollups.DEALS, "Open, won and lost, with the win rate.")
    won: History[Total] | None = figure(rollups.WON, "Won deals, by close date.")
    receivables: Schedule[Total] | None = figure(
        rollups.RECEIVABLES, "What is still owed on unpaid invoices, by due date."
    )
    payments: History[Total] | None = figure(
        rollups.PAYMENTS, "Those received, by date, before fees and refunds."
    )
    purchases: History[Total] | None = figure(
        rollups.PURCHASES, "Purchase orders by order date, less drafts and cancelled ones."
    )
    tickets: Progress | None = figure(rollups.TICKETS, "Open and closed.")
    bugs: Progress | None = figure(rollups.BUGS, "Open and closed.")
