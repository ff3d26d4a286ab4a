"""Storing holder sets, and the figures by which they rank."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Table, delete, exists, select

from domain.exposure.customers import Totals, in_sets, load_totals
from domain.exposure.holders import Holding
from domain.exposure.names import EVERY_ACCOUNT
from domain.ids import digest
from domain.tenancy.tenants import load_tenant
from domain.tenancy.visibility import EVERYTHING
from models.bulk import among, batches, insert_rows, select_among, upsert_rows
from models.database import Transaction
from models.exposure import data_links, holder_set_members, holder_sets, reached_sets

_member = holder_set_members.c
_FIGURES = ("id", "holds_everyone", "account_count", "own_arr", "other_arr")


class HolderSets:
    """Gives each set its id, and remembers those that it has seen."""

    def __init__(self) -> None:
        self._ids: dict[Holding, str] = {}

    def id_of(self, holding: Holding) -> str:
        if holding not in self._ids:
            self._ids[holding] = digest(sorted(holding))
        return self._ids[holding]

    async def save(self, tx: Transaction) -> None:
        """Call it once `reached_sets` is up to date. The sets that nothing reaches go."""
        stored = set(await tx.scalars(select(holder_sets.c.id)))
        fresh = {key: holding for holding, key in self._ids.items() if key not in stored}
        members = ((key, one) for key in sorted(fresh) for one in sorted(fresh[key]))
        await insert_rows(tx, holder_set_members, ("set_id", "resource_id"), members)
        unused = delete(holder_sets).where(
            ~exists().where(reached_sets.c.set_id == holder_sets.c.id)
        )
        gone = await tx.scalars(unused.returning(holder_sets.c.id))
        await tx.execute(delete(holder_set_members).where(among(_member.set_id, gone)))
        await _refresh_figures(tx, fresh)


async def refresh_sets_with(tx: Transaction, resource_ids: Iterable[str]) -> None:
    """For when these resources' links, or the accounts at their ends, have changed."""
    holding = select(_member.set_id).distinct()
    rows = await select_among(tx, holding, _member.resource_id, resource_ids)
    await _refresh_figures(tx, {row.set_id for row in rows})


async def load_members(tx: Transaction, set_ids: Iterable[str]) -> dict[str, Holding]:
    found = defaultdict(list)
    pairs = select(_member.set_id, _member.resource_id)
    for key, resource_id in await select_among(tx, pairs, _member.set_id, set_ids):
        found[key].append(resource_id)
    return {key: frozenset(members) for key, members in found.items()}


async def replace_rows(
    tx: Transaction,
    table: Table,
    columns: Sequence[str],
    stored: Iterable[Sequence[Any]],
    wanted: Iterable[Sequence[Any]],
) -> bool:
    """Rows start with their `id`. Writes only what differs, and says whether anything did."""
    before, after = set(map(tuple, stored)), set(map(tuple, wanted))
    for batch in batches({row[0] for row in before} - {row[0] for row in after}):
        await tx.execute(delete(table).where(among(table.c.id, batch)))
    await upsert_rows(tx, table, columns, sorted(after - before), overwrite=columns[1:])
    return before != after


async def _refresh_figures(tx: Transaction, set_ids: Collection[str]) -> None:
    if not set_ids:
        return
    shared = select(data_links.c.resource_id).filter_by(account_id=EVERY_ACCOUNT)
    with_everyone = set(
        await tx.scalars(select(_member.set_id).where(_member.resource_id.in_(shared)).distinct())
    )
    audiences = {key: EVERY_ACCOUNT if key in with_everyone else key for key in set_ids}
    totals = await load_totals(tx, EVERYTHING, set(audiences.values()), in_sets, None)
    currency = (await load_tenant(tx)).settings.currency
    wanted = (
        (key, key in with_everyone, *_figures(totals[audience], currency))
        for key, audience in audiences.items()
    )
    stored = await select_among(tx, select(*holder_sets.c[_FIGURES]), holder_sets.c.id, set_ids)
    await replace_rows(tx, holder_sets, _FIGURES, stored, wanted)


def _figures(totals: Totals, own_currency: str) -> tuple[int, float, float]:
    """A sum below nothing must not rank under a finding that touches nobody."""
    sums = {currency: max(float(amount), 0.0) for currency, amount in totals.arr.items()}
    own = sums.pop(own_currency, 0.0)
    return totals.account_count, own, max(sums.values(), default=0.0)
