"""The customers behind something, with their revenue and renewals."""

from datetime import UTC, datetime
from typing import Annotated

import strawberry

from domain.exposure import affected, customers
from domain.exposure.claims import sees_exposure
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.business import Account
from resolvers.entities.interface import Money
from resolvers.fields import about, resolver

HIDDEN = "Null if the caller may not see accounts."


@strawberry.type
class _Customers:
    key: strawberry.Private[str]
    find: strawberry.Private[customers.Finder]
    window: strawberry.Private[customers.Window | None] = None

    @resolver("How many accounts. Merged ones count as one.")
    async def account_count(self, info: Info) -> int:
        return (await self._totals(info)).account_count

    @resolver("Their ARR: a sum for each currency, in the order of its code. Null if it is hidden.")
    async def arr(self, info: Info) -> list[Money] | None:
        if not info.context.visibility.sees("account", "arr"):
            return None
        sums = sorted((await self._totals(info)).arr.items())
        return [Money(amount=amount, currency=currency) for currency, amount in sums]

    @resolver("How many of them have no ARR, and so are in no sum. Null if it is hidden.")
    async def unknown_arr_count(self, info: Info) -> int | None:
        is_seen = info.context.visibility.sees("account", "arr")
        return (await self._totals(info)).unknown_count if is_seen else None

    @resolver("The largest ARR first, whatever its currency; of renewals, the soonest first.")
    async def accounts(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Account]:
        plan = (customers.list_customers, self.find, self.window)
        return await Connection.of_parent(
            info, self.key, plan, lambda one: Account(record=one, as_of=None), first, after
        )

    async def _totals(self, info: Info) -> customers.Totals:
        return await info.context.require(customers.load_totals, self.key, self.find, self.window)


@strawberry.type(description="The exposed accounts that renew soon.")
class ExposedRenewals(_Customers):
    pass


@strawberry.type(description="The customers that something touches now, each counted once.")
class Exposure(_Customers):
    @resolver("Those that renew soon. Null if renewal dates are hidden.")
    def renewals(
        self,
        info: Info,
        within_days: Annotated[int, about("From today (UTC) to so many days on.")] = 90,
    ) -> ExposedRenewals | None:
        window = customers.renewing_within(within_days, datetime.now(UTC).date())
        if not info.context.visibility.sees("account", "renewal_date"):
            return None
        return ExposedRenewals(key=self.key, find=self.find, window=window)


def exposure_of(audience: str) -> Exposure:
    return Exposure(key=audience, find=customers.in_sets)


async def exposure_of_findings(info: Info, *ids: str) -> Exposure | None:
    if not sees_exposure(info.context.visibility):
        return None
    return exposure_of(await info.context.load(affected.audiences_of_findings, ids) or "")


async def exposure_of_reach(info: Info, id: str) -> Exposure | None:
    """Of a group or a path."""
    if not sees_exposure(info.context.visibility):
        return None
    return exposure_of(await info.context.load(affected.audiences_of_reaches, id) or "")


def exposure_of_hold(info: Info, id: str) -> Exposure | None:
    is_seen = info.context.visibility.sees("account")
    return Exposure(key=id, find=affected.in_hold) if is_seen else None
