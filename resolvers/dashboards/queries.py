"""The way in to the dashboards, and to rebuilding what they read."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

import strawberry

from domain.pipeline.recounting import request_recount
from domain.registry.model import Domain
from domain.rollups import reading
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.dashboards.dashboard import Dashboard
from resolvers.dashboards.money import FinanceDashboard, ProcurementDashboard
from resolvers.dashboards.overview import BizOpsDashboard, ItAdminDashboard
from resolvers.dashboards.revenue import (
    CustomerSuccessDashboard,
    MarketingDashboard,
    RevOpsDashboard,
    SalesDashboard,
)
from resolvers.dashboards.work import (
    PersonalDashboard,
    ProductEngineeringDashboard,
    ServiceDashboard,
    StudentTeacherDashboard,
)
from resolvers.fields import about, given, resolver, stored
from resolvers.mutations import attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload


@strawberry.type(description="How far the figures have kept up with the records.")
class DashboardFreshness:
    record: strawberry.Private[reading.Freshness]

    is_current: bool = stored("Whether every change that is in the records has been counted.")
    behind_since: datetime | None = stored(
        "When the oldest change that is still to count was made."
    )
    counted_at: datetime | None = stored("When they were last brought up to date, if ever.")
    rebuilt_at: datetime | None = stored("When they were last counted from scratch, if ever.")


def _dashboard(kind: type[Dashboard], domain: Domain, description: str) -> Any:
    return strawberry.field(
        description=description, resolver=lambda root: kind(domain=domain, today=root.today)
    )


@strawberry.type(description="A dashboard for each domain. Only the figures asked for are read.")
class Dashboards:
    today: date = given("The day that figures such as `overdue` are counted from.")
    freshness: DashboardFreshness = given("The figures are at least this fresh.")

    customer_success: CustomerSuccessDashboard = _dashboard(
        CustomerSuccessDashboard, Domain.CUSTOMER_SUCCESS, "ARR, health and renewals."
    )
    sales: SalesDashboard = _dashboard(SalesDashboard, Domain.SALES, "Pipeline and wins.")
    rev_ops: RevOpsDashboard = _dashboard(RevOpsDashboard, Domain.REVOPS, "Forecasts and quotas.")
    marketing: MarketingDashboard = _dashboard(
        MarketingDashboard, Domain.MARKETING, "Leads and campaigns."
    )
    product_engineering: ProductEngineeringDashboard = _dashboard(
        ProductEngineeringDashboard, Domain.PRODUCT_ENGINEERING, "Bugs, features and sprints."
    )
    finance: FinanceDashboard = _dashboard(
        FinanceDashboard, Domain.FINANCE, "Invoices, payments and budgets."
    )
    service: ServiceDashboard = _dashboard(ServiceDashboard, Domain.SERVICE, "Tickets.")
    procurement: ProcurementDashboard = _dashboard(
        ProcurementDashboard, Domain.PROCUREMENT, "Purchases and contracts."
    )
    student_teacher: StudentTeacherDashboard = _dashboard(
        StudentTeacherDashboard, Domain.STUDENT_TEACHER, "Students and assignments."
    )
    it_admin: ItAdminDashboard = _dashboard(
        ItAdminDashboard, Domain.IT_ADMIN, "The posture of access."
    )
    personal: PersonalDashboard = _dashboard(
        PersonalDashboard, Domain.PERSONAL, "The caller's own day."
    )
    biz_ops: BizOpsDashboard = _dashboard(BizOpsDashboard, Domain.BIZOPS, "The overview.")


@strawberry.type
class DashboardQueries:
    @resolver("Each department's figures.")
    async def dashboards(
        self,
        info: Info,
        today: Annotated[date | None, about("The caller's date, if it is not UTC's.")] = None,
    ) -> Dashboards:
        today = reading.check_day(today or datetime.now(UTC).date())
        async with info.context.transaction() as tx:
            freshness = await reading.load_freshness(tx)
        return Dashboards(today=today, freshness=DashboardFreshness(record=freshness))


@strawberry.type
class DashboardMutations:
    @guarded("Count every dashboard's figures again from the records. For admins.", Ability.OPERATE)
    async def rebuild_rollups(self, info: Info) -> SyncPayload:
        return sync_payload(*await attempt(info, request_recount))
