"""Joining linked records into groups, the surest links first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean

from domain.matching.evidence import Agreement, Links, Pair, Reason, pair_of, probability
from domain.matching.scoring import Scorer

MOST_MEMBERS = 100
_SAMPLE = 4  # members of each side that are compared before two groups join
_CERTAIN = 10  # the most that one pair's odds count for in that comparison


@dataclass(frozen=True)
class Group:
    members: list[str]  # sorted
    score: float  # the mean probability of the links that joined it
    reasons: list[Reason]  # the weightiest first


@dataclass
class _Cluster:
    members: list[str]
    shunned: set[str]
    joins: list[Pair] = field(default_factory=list)


def form_groups(links: Links, apart: Iterable[Pair], scorer: Scorer) -> list[Group]:
    clusters = {one: _Cluster([one], set()) for pair in links for one in pair}
    for left, right in apart:
        if left in clusters:
            clusters[left].shunned.add(right)
        if right in clusters:
            clusters[right].shunned.add(left)
    refused = set()
    for pair in sorted(links, key=lambda pair: (-links[pair], pair)):
        larger, smaller = sorted((clusters[one] for one in pair), key=lambda c: -len(c.members))
        attempt = tuple((one.members[0], len(one.members)) for one in (larger, smaller))
        if larger is smaller or attempt in refused:
            continue
        if not _may_join(larger, smaller, links, scorer):
            refused.add(attempt)
            continue
        larger.members += smaller.members
        larger.shunned |= smaller.shunned
        larger.joins += [*smaller.joins, pair]
        clusters.update(dict.fromkeys(smaller.members, larger))
    formed = (one for first, one in clusters.items() if one.joins and first == one.members[0])
    return sorted((_describe(one, links, scorer) for one in formed), key=lambda one: one.members)


def _may_join(left: _Cluster, right: _Cluster, links: Links, scorer: Scorer) -> bool:
    """One link is not enough: J. Smith must not join Jane to John."""
    if len(left.members) + len(right.members) > MOST_MEMBERS:
        return False
    if not left.shunned.isdisjoint(right.members):
        return False
    across = product(left.members[:_SAMPLE], right.members[:_SAMPLE])
    pairs = (pair_of(*pair) for pair in across)
    odds = (links.get(pair) or scorer.odds(pair, acquainted=True) for pair in pairs)
    return fmean(min(one, _CERTAIN) for one in odds) > 0


def _describe(cluster: _Cluster, links: Links, scorer: Scorer) -> Group:
    by_field = defaultdict(list)
    for pair in cluster.joins:
        for reason in scorer.reasons(pair):
            by_field[reason.field].append(reason)
    reasons = sorted(map(_summarise, by_field.values()), key=lambda one: (-one.weight, one.field))
    score = fmean(probability(links[pair]) for pair in cluster.joins)
    return Group(sorted(cluster.members), round(score, 4), reasons)


def _summarise(reasons: list[Reason]) -> Reason:
    """A field that agrees in only some of a group's links is similar."""
    agreements = {one.agreement for one in reasons}
    agreement = agreements.pop() if len(agreements) == 1 else Agreement.SIMILAR
    return Reason(reasons[0].field, agreement, round(fmean(one.weight for one in reasons), 1))
