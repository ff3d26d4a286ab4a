"""The odds that two records are one, given what the tenant's records are like."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log2

from domain.matching.evidence import Agreement, Comparisons, Level, Links, Pair, Reason, Weights
from domain.matching.population import Population

STRANGERS = "strangers"
_ACQUAINTANCE = 16
_MOST_BITS = 200


@dataclass(frozen=True)
class Model:
    """What has been learnt of one type's records."""

    duplicates: float  # pairs of them, for each record
    rivals: dict[str, float]  # the same for each rival
    in_duplicates: dict[str, list[float]]  # by field, the chance of each level
    in_strangers: dict[str, list[float]]  # the same among random pairs, used as a lower bound


class Scorer:
    def __init__(self, population: Population, model: Model) -> None:
        self.population, self._kind, self.model = population, population.kind, model
        self._priors = {name: log2(model.duplicates / one) for name, one in model.rivals.items()}
        self._prior = log2(2 * model.duplicates / population.size)
        self._name_alone = log2(model.duplicates / self._kind.namesakes)

    def link(self, pairs: Iterable[Pair]) -> Links:
        profiles, rules_out = self.population.profiles, self._kind.rules_out
        possible = (pair for pair in pairs if not rules_out(profiles[pair[0]], profiles[pair[1]]))
        return {pair: odds for pair in possible if (odds := self.odds(pair)) > 0}

    def odds(self, pair: Pair, *, acquainted: bool = False) -> float:
        """Two that are `acquainted` through a third are less likely to be strangers."""
        doubts = self.doubts(self.population.compare(pair))
        if acquainted:
            doubts[STRANGERS] /= _ACQUAINTANCE
        return -log2(sum(doubts.values()))

    def doubts(self, found: Comparisons) -> dict[str, float]:
        """How many times likelier each other explanation is than the two being one."""
        kind, weights = self._kind, self._weigh(found)
        name = sum(weights.get(field, 0) for field in kind.names)
        odds = {STRANGERS: min(self._prior + name, self._name_alone) + kind.beyond_name(weights)}
        for label, rival in kind.rivals.items():
            odds[label] = self._priors[label] + rival.against(found, weights)
        return {label: 2 ** min(-bits, _MOST_BITS) for label, bits in odds.items()}

    def reasons(self, pair: Pair) -> list[Reason]:
        found = self.population.compare(pair)
        return [
            Reason(field, Agreement.of(found[field].level), weight)
            for field, weight in self._weigh(found).items()
        ]

    def _weigh(self, found: Comparisons) -> Weights:
        weights, model = {}, self.model
        for field, (level, holders) in found.items():
            by_chance = model.in_strangers[field][level]
            if level is not Level.DIFFERENT:
                assumed = self._kind.chances[field]
                common = self.population.share(max(0, holders - assumed.repeats))
                by_chance = max(by_chance, assumed.in_strangers[level] + common)
            weights[field] = log2(model.in_duplicates[field][level] / by_chance)
        return weights
