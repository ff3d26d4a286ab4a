"""Fitting a model to a tenant's records without labels, by expectation and maximisation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from domain.matching.evidence import Chances, Comparisons, Kind, Level, Links, Pair, Profile
from domain.matching.population import Population
from domain.matching.scoring import STRANGERS, Model, Scorer

# What is assumed counts as this many observations, so that a few records cannot outvote it.
_ASSUMED_PAIRS = 100
_ASSUMED_RECORDS = 100
_ASSUMED_DUPLICATES = 0.1  # pairs for each record
_FEWEST_DUPLICATES, _MOST_DUPLICATES = 0.03, 2
_FEWEST_RIVALS = 0.01
_LOOSER_FIRST_NAMES = 2  # than surnames, since people go by middle names and pet names

_MOST_SAMPLED = 6_000  # of the pairs worth comparing
_MOST_STRANGERS = 3_000  # random pairs
_STRAY_DUPLICATES = 3  # real duplicates that may be among those random pairs
_ROUNDS = 10
_HOPELESS = 2**14  # pairs this many times likelier to be strangers are not learnt from

Tally = Mapping[str, Sequence[float]]  # by field, how often each level was seen


def link_all(kind: Kind, profiles: Mapping[str, Profile]) -> tuple[Scorer, Links]:
    """Learn from a type's records, and link them by what was learnt."""
    population = Population(kind)
    pairs = population.add(profiles)
    scorer = Scorer(population, _learn(population, pairs))
    return scorer, scorer.link(pairs)


def _learn(population: Population, pairs: Sequence[Pair]) -> Model:
    kind, dice = population.kind, Random(0)
    model = Model(
        _ASSUMED_DUPLICATES,
        {label: rival.assumed * _ASSUMED_DUPLICATES for label, rival in kind.rivals.items()},
        _in_duplicates(kind, _empty_tally()),
        _in_strangers(population, dice),
    )
    sampled = dice.sample(pairs, min(len(pairs), _MOST_SAMPLED))
    doubts = Scorer(population, model).doubts
    compared = map(population.compare, sampled)
    hopeful = [found for found in compared if doubts(found)[STRANGERS] < _HOPELESS]
    for _ in range(_ROUNDS if hopeful else 0):
        model = _improve(model, population, hopeful, len(pairs) / len(sampled))
    return model


def _improve(
    model: Model, population: Population, sample: list[Comparisons], scale: float
) -> Model:
    """Share each pair among its explanations, and count what each of those is given."""
    kind, scorer = population.kind, Scorer(population, model)
    duplicates, levels = 0.0, _empty_tally()
    rivals: dict[str, float] = defaultdict(float)
    for found in sample:
        doubts = scorer.doubts(found)
        chance = 1 / (1 + sum(doubts.values()))
        duplicates += chance
        for label, doubt in doubts.items():
            rivals[label] += chance * doubt
        for field, one in found.items():
            levels[field][one.level] += chance

    def per_record(pairs: float, assumed: float) -> float:
        total = pairs * scale + assumed * _ASSUMED_DUPLICATES * _ASSUMED_RECORDS
        return total / (population.records + _ASSUMED_RECORDS)

    return replace(
        model,
        duplicates=min(max(per_record(duplicates, 1), _FEWEST_DUPLICATES), _MOST_DUPLICATES),
        rivals={
            label: max(per_record(rivals[label], rival.assumed), _FEWEST_RIVALS)
            for label, rival in kind.rivals.items()
        },
        in_duplicates=_in_duplicates(kind, levels),
    )


def _in_duplicates(kind: Kind, seen: Tally) -> dict[str, list[float]]:
    learnt = {field: _blend(assumed, seen[field]) for field, assumed in kind.chances.items()}
    # Relatives look just like duplicates with a wrong first name. But whatever garbles first
    # names garbles surnames too, so the last part of a name sets the rate for the others.
    *others, last = kind.names
    for field in others:
        learnt[field][Level.DIFFERENT] = learnt[last][Level.DIFFERENT] * _LOOSER_FIRST_NAMES
    return learnt


def _blend(assumed: Chances, seen: Sequence[float]) -> list[float]:
    unused = [0.0] * (Level.DIFFERENT - len(assumed.in_duplicates))
    chances = (*assumed.in_duplicates, *unused, 1 - sum(assumed.in_duplicates))
    total = sum(seen) + _ASSUMED_PAIRS
    return [(seen[level] + _ASSUMED_PAIRS * chances[level]) / total for level in Level]


def _in_strangers(population: Population, dice: Random) -> dict[str, list[float]]:
    """Random pairs show which near misses mean nothing, as with numbers given out in order."""
    entity_ids, seen = sorted(population.profiles), _empty_tally()
    dice.shuffle(entity_ids)
    for pair in pairwise(entity_ids[:_MOST_STRANGERS]):
        for field, one in population.compare(pair).items():
            seen[field][one.level] += 1
    found = {}
    for field in population.kind.chances:
        total = sum(seen[field]) + _ASSUMED_PAIRS
        _, *near, different = seen[field]
        shares = (max(0, one - _STRAY_DUPLICATES) / total for one in near)
        found[field] = [0, *shares, (different + _ASSUMED_PAIRS) / total]
    return found


def _empty_tally() -> dict[str, list[float]]:
    return defaultdict(lambda: [0.0] * len(Level))
