"""One type's records and their terms, which say how common a value is and whom to compare.

A term is a value, or a key that survives a typing error in one, with a prefix that says which.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from heapq import nlargest
from math import log2

import orjson

from domain.matching.evidence import Comparisons, Kind, Pair, Profile, pair_of

Holders = dict[str, tuple[str, ...]]  # by term, the latest few records that have it

_ASSUMED_RECORDS = 1_000  # added to the count, or any value would look common in a small tenant
_MOST_HOLDERS = 32  # of a term, beyond which it is only counted
_MOST_COMPARED = 12  # for each record
_RARE = 12  # records that share a term with at most this many holders are compared
_MANY, _RARE_AMONG_MANY = 20_000, 4  # from this many records on, a term must be rarer still
_NEIGHBOURS = 3  # how many of the latest holders of a common identifying term are compared
_IDENTIFYING = ("copy:", "email:", "domain:", "at:")


class Population:
    """It may hold only the part of the records, and of the terms, that is being worked on."""

    def __init__(self, kind: Kind, records: int = 0) -> None:
        self.kind = kind
        self.records = records
        self.profiles: dict[str, Profile] = {}
        self.counts: Counter[str] = Counter()
        self.holders: Holders = {}
        self._copy_terms: dict[str, str] = {}

    @property
    def size(self) -> int:
        return self.records + _ASSUMED_RECORDS

    def share(self, holders: int) -> float:
        """The holders' share of all records. The assumed records count less as holders grow."""
        return holders / (self.records + _ASSUMED_RECORDS * _RARE / (_RARE + holders))

    def terms_of(self, profile: Profile) -> list[str]:
        return [*dict.fromkeys(self.kind.terms(profile)), _copy_term(profile)]

    def add(self, profiles: Mapping[str, Profile]) -> list[Pair]:
        """Returns the pairs worth comparing: each arrival with a few of those before it."""
        self.records += len(profiles)
        self.profiles.update(profiles)
        # Terms are worked out twice, since holding every record's would double the memory.
        for profile in profiles.values():
            self.counts.update(self.terms_of(profile))
        return self._enrol(profiles, self.holders)

    def pairs_among(self, entity_ids: Iterable[str]) -> list[Pair]:
        """The pairs worth comparing among records that it already holds."""
        return self._enrol(entity_ids, {})

    def remove(self, entity_ids: Iterable[str]) -> None:
        for entity_id in entity_ids:
            self.records -= 1
            self._copy_terms.pop(entity_id, None)
            for term in self.terms_of(self.profiles.pop(entity_id)):
                self.counts[term] -= 1
                held = self.holders.get(term, ())
                self.holders[term] = tuple(one for one in held if one != entity_id)

    def compare(self, pair: Pair) -> Comparisons:
        # Exact copies of either record do not make its values common.
        counts, copies = self.counts, max(map(self._copies_of, pair)) - 1
        left, right = self.profiles[pair[0]], self.profiles[pair[1]]
        return self.kind.compare(left, right, lambda term: counts.get(term, 0) - copies)

    def _copies_of(self, entity_id: str) -> int:
        if entity_id not in self._copy_terms:
            self._copy_terms[entity_id] = _copy_term(self.profiles[entity_id])
        return self.counts[self._copy_terms[entity_id]]

    def _enrol(self, entity_ids: Iterable[str], holders: Holders) -> list[Pair]:
        pairs: list[Pair] = []
        for entity_id in sorted(entity_ids):
            terms = self.terms_of(self.profiles[entity_id])
            pairs += (pair_of(entity_id, other) for other in self._shortlist(terms, holders))
            for term in terms:
                if self.counts[term] <= _MOST_HOLDERS or term.startswith(_IDENTIFYING):
                    holders[term] = (*holders.get(term, ()), entity_id)[-_MOST_HOLDERS:]
        return pairs

    def _shortlist(self, terms: Iterable[str], holders: Holders) -> list[str]:
        """Those with whom a record shares terms that are rare, alone or together."""
        rarity: dict[str, float] = defaultdict(float)
        size = self.size
        rare = _RARE if size < _MANY else _RARE_AMONG_MANY
        enough = log2(size / rare)
        for term in terms:
            if not (held := holders.get(term)):
                continue
            if (count := self.counts[term]) <= _MOST_HOLDERS:
                bits = log2(size / count)
                for other in held:
                    rarity[other] += bits
            if count > rare and term.startswith(_IDENTIFYING):
                # Neighbours chain a crowd together, at a cost in step with its size.
                for other in held[-_NEIGHBOURS:]:
                    rarity[other] += enough
        likely = [(bits, other) for other, bits in rarity.items() if bits >= enough]
        return [other for _, other in nlargest(_MOST_COMPARED, likely)]


def _copy_term(profile: Profile) -> str:
    """Shared by records that are the same in every value."""
    whole = orjson.dumps(profile, option=orjson.OPT_SORT_KEYS)
    return f"copy:{blake2b(whole, digest_size=8).hexdigest()}"
