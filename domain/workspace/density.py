"""Whether a module has enough data to be of use, and what would fill it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import func, select

from domain.paging import EACH_PARENT, PARENTS
from domain.registry.model import EntityType
from domain.registry.modules import Module, modules_of
from domain.registry.titles import spoken_plural
from domain.tenancy.visibility import Visibility
from domain.workspace.sources import DataSource
from models.base import valid
from models.database import Transaction
from models.spine import entities

ENOUGH_RECORDS = 10


class DensityLevel(StrEnum):
    EMPTY = "EMPTY"
    SPARSE = "SPARSE"
    ENOUGH = "ENOUGH"


@dataclass(frozen=True)
class Density:
    counts: Mapping[EntityType, int]

    @property
    def records(self) -> int:
        return min(sum(self.counts.values()), ENOUGH_RECORDS)

    @property
    def records_needed(self) -> int:
        return ENOUGH_RECORDS - self.records

    @property
    def level(self) -> DensityLevel:
        if not self.records:
            return DensityLevel.EMPTY
        return DensityLevel.SPARSE if self.records_needed else DensityLevel.ENOUGH

    @property
    def empty_types(self) -> list[str]:
        return [one.name for one, count in self.counts.items() if not count]

    @property
    def sources(self) -> list[DataSource]:
        return [source for source in DataSource if any(map(source.brings, self.counts))]

    @property
    def advice(self) -> str | None:
        if not self.records_needed:
            return None
        if any(one.is_graph for one in self.counts):
            return "Import an export from Kubernetes, AWS or Entra, or a graph file."
        *others, last = (spoken_plural(one.name) for one in self.counts)
        return f"Import a table of {', '.join(others)}{' or ' if others else ''}{last}."


def shown_types(visibility: Visibility, module: Module) -> list[str]:
    """Those that the tenant keeps and the reader sees."""
    kept = visibility.schema.kept
    return [name for name in module.types if name in kept and visibility.sees(name)]


async def load_densities(
    tx: Transaction, visibility: Visibility, module_ids: Collection[str]
) -> dict[str, Density]:
    """Of the modules of which the reader sees any type."""
    schema = visibility.schema
    modules = (one for one in modules_of(schema).values() if one.id in module_ids)
    shown = {one.id: shown_types(visibility, one) for one in modules}
    wanted = [name for names in shown.values() for name in names]
    counts = await count_up_to(tx, visibility, wanted, ENOUGH_RECORDS)
    return {
        module_id: Density({schema.types[name]: counts[name] for name in names})
        for module_id, names in shown.items()
        if names
    }


async def count_up_to(
    tx: Transaction, visibility: Visibility, types: Collection[str], most: int
) -> dict[str, int]:
    """The live records of each type. It stops at `most`, so more of them cost no more."""
    is_live = entities.c.removed_at.is_(None) & entities.c.merged_into.is_(None)
    some = (
        select(entities.c.id)
        .where(valid(entities), entities.c.type == EACH_PARENT, visibility.of_entity(entities))
        .where(is_live, ~entities.c.placeholder)
        .order_by(entities.c.sort_name)  # or PostgreSQL may scan the table, not the index
        .limit(most)
        .subquery()
    )
    counting = select(func.count()).select_from(some).scalar_subquery()
    rows = await tx.all(select(EACH_PARENT, counting).select_from(PARENTS), parent_ids=list(types))
    return {row[0]: row[1] for row in rows}
