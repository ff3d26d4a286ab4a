"""Fellegi-Sunter weights: how much likelier an agreement is in duplicates than in strangers.

Weights and odds are in bits, so they add up, and odds of 0 are even.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from sys import intern
from typing import NamedTuple

from domain.store.entity import Entity

Pair = tuple[str, str]  # of entity ids, the lesser first
Links = dict[Pair, float]  # the odds of pairs that are likelier one than two
Profile = dict[str, str]  # an entity's normalised values, by field
Weights = dict[str, float]  # by field
Count = Callable[[str], int]  # how many records hold a term

_DEPENDENT_SHARE = 0.4


class Level(IntEnum):
    SAME = 0
    CLOSE = 1  # as after a typing error
    ALIKE = 2
    FAINT = 3
    DIFFERENT = 4


class Agreement(StrEnum):
    SAME = "same"
    SIMILAR = "similar"
    DIFFERENT = "different"

    @classmethod
    def of(cls, level: Level) -> "Agreement":
        return {Level.SAME: cls.SAME, Level.DIFFERENT: cls.DIFFERENT}.get(level, cls.SIMILAR)


@dataclass(frozen=True)
class Reason:
    field: str
    agreement: Agreement
    weight: float  # bits for the records being one, or against if negative


class Comparison(NamedTuple):
    level: Level
    holders: int = 0  # how many records have what the two share


Comparisons = dict[str, Comparison]  # by field, for those that both records have

DIFFERENT = Comparison(Level.DIFFERENT)


class Chances(NamedTuple):
    """What is assumed of a field before any record is seen, for each level from SAME down."""

    in_duplicates: tuple[float, ...]  # what these leave is the chance of DIFFERENT
    in_strangers: tuple[float, ...]  # for a rare value
    repeats: int = 2  # holders of one value that duplicates alone would explain


class Rival(NamedTuple):
    """Another reason why two records have much in common, such as being relatives."""

    assumed: float  # such pairs for each pair of duplicates, before any record is seen
    against: Callable[[Comparisons, Weights], float]  # the weight of what it does not explain


@dataclass(frozen=True)
class Kind:
    """How one kind of record is matched."""

    values: Callable[[Entity], Profile]  # an empty string where the record has no value
    reads: tuple[str, ...]  # the fields behind those: a match is hidden with any of them
    terms: Callable[[Profile], Iterable[str]]  # what is counted, and looked up to find pairs
    compare: Callable[[Profile, Profile, Count], Comparisons]
    chances: Mapping[str, Chances]
    names: tuple[str, ...]  # the fields that namesakes share
    namesakes: float  # for each record, however rare its name looks
    beyond_name: Callable[[Weights], float]  # the weight of the others, against strangers
    rivals: Mapping[str, Rival]
    rules_out: Callable[[Profile, Profile], bool] = lambda left, right: False  # a quick test

    def profile_of(self, entity: Entity) -> Profile:
        return {field: intern(value) for field, value in self.values(entity).items() if value}


def together(weights: Weights, fields: Iterable[str]) -> float:
    """The weight of dependent fields: the strongest for and against, and part of the rest."""
    found = [weights[field] for field in fields if field in weights]
    if not found:
        return 0
    strongest = max(0, *found) + min(0, *found)
    return strongest + (sum(found) - strongest) * _DEPENDENT_SHARE


def capped(weights: Weights, **most: float) -> float:
    """The weight of fields that count against a pair in full, but for it only up to a cap."""
    return sum(min(weights[field], cap) for field, cap in most.items() if field in weights)


def probability(odds: float) -> float:
    return 1 / (1 + 2**-odds)


def ends(pairs: Iterable[Pair]) -> set[str]:
    return {entity_id for pair in pairs for entity_id in pair}


def pair_of(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)
