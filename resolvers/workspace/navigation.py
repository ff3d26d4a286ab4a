"""The caller's menu."""

from typing import Annotated

import strawberry

from domain.registry.model import Domain
from domain.workspace import navigation
from domain.workspace.navigation import NavigationBasis, Place
from domain.workspace.onboarding import load_onboarding
from resolvers.context import Info
from resolvers.fields import about, expose, resolver, stored
from resolvers.projection import Module

expose(
    NavigationBasis,
    "What chose a menu's modules: the first of these that applies.",
    VIEW="The domain that the caller asked for.",
    GRANT="The products and modules that their grant names.",
    TENANT="The products that the tenant has chosen.",
    DOMAIN="The default for their department.",
)
expose(
    Place,
    "A fixed part of a client, which does not depend on modules.",
    ONBOARDING="`onboarding`, while it `isNeeded`.",
    DASHBOARD="The one of `dashboards` for the menu's domain.",
    PERSONAL_SPACE="`spaces { personal }`.",
    WORK_SPACE="`spaces { work }`.",
    TEAM_SPACE="`spaces { team }`.",
    SIGNALS="`signals`.",
    FINDINGS="`findingGroups`, for those who see the whole access graph.",
    REVIEW_QUEUE="`hitlQueue`, for those who decide.",
    IMPORTS="Uploads, `syncs` and quarantine, for those who import.",
    API_KEYS="The caller's own keys.",
    MEMBERS="Members and invitations, for those who manage them.",
    AUDIT_LOG="`auditLog`, for those who may read it.",
    SETTINGS="The tenant's settings and schema, for those who may change them.",
)


@strawberry.type(description="What to put in the caller's menu. It grants and withholds nothing.")
class Navigation:
    record: strawberry.Private[navigation.Navigation]

    domain: Domain = stored("The one asked for, else their department, the tenant's, or `BIZOPS`.")
    domains: list[Domain] = stored("Those of which they see any type, for a switcher.")
    basis: NavigationBasis = stored("What chose the modules.")
    places: list[Place] = stored("The fixed places that their abilities allow.")

    @resolver("The modules to list, the domain's own first. Empty ones are listed too.")
    def modules(self) -> list[Module]:
        return [Module(record=one) for one in self.record.modules]


@strawberry.type
class NavigationQueries:
    @resolver("The caller's menu.")
    async def navigation(
        self,
        info: Info,
        domain: Annotated[Domain | None, about("A view. It overrides `x-view-context`.")] = None,
    ) -> Navigation:
        context = info.context
        view = domain or navigation.read_view_context(context.headers.get("x-view-context", ""))
        async with context.transaction() as tx:
            onboarding = await load_onboarding(tx)
        return Navigation(record=navigation.navigation_of(context.member, onboarding, view))
