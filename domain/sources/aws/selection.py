"""The actions or targets that a statement is about, and how patterns relate to each other.

`holds` may miss a containment and `touches` may see an overlap that is none. Either only leaves a
grant with an exception that it did not need.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from domain.authority.overlap import contains, outline, overlap


@lru_cache(maxsize=65_536)
def service_of(action: str) -> str | None:
    """None if the pattern spans services."""
    service, colon, _ = outline(action).head.partition(":")
    return service.lower() if colon else None


@dataclass(frozen=True)
class Selection:
    """What some patterns match or, if negated, all the rest."""

    patterns: tuple[str, ...]
    negated: bool = False
    caseless: bool = False

    def __invert__(self) -> "Selection":
        return replace(self, negated=not self.negated)

    def holds(self, pattern: str) -> bool:
        """Whether all that the pattern matches is selected."""
        return not self.near(pattern) if self.negated else self._lists(pattern)

    def touches(self, pattern: str) -> bool:
        return not self._lists(pattern) if self.negated else bool(self.near(pattern))

    def near(self, pattern: str) -> list[str]:
        """Its patterns that overlap this one."""
        fold = self._fold
        return [own for own in self._candidates(pattern) if overlap(fold(own), fold(pattern))]

    def narrow(self, patterns: Sequence[str]) -> tuple[tuple[str, ...], bool]:
        """The selected part of some patterns, and whether patterns alone state it exactly."""
        kept, is_exact = [], True
        for pattern in patterns:
            if self.holds(pattern):
                kept.append(pattern)
            elif self.touches(pattern):
                near, folded = self.near(pattern), self._fold(pattern)
                if not self.negated and all(contains(folded, self._fold(own)) for own in near):
                    kept += near
                else:
                    kept.append(pattern)
                    is_exact = False
        return tuple(sorted(set(kept))), is_exact

    def _lists(self, pattern: str) -> bool:
        folded = self._fold(pattern)
        return any(contains(self._fold(own), folded) for own in self._candidates(pattern))

    def _fold(self, pattern: str) -> str:
        return pattern.lower() if self.caseless else pattern

    def _candidates(self, pattern: str) -> Sequence[str]:
        """Managed policies list thousands of actions, of which few share a service."""
        service = service_of(pattern) if self.caseless else None
        if service is None:
            return self.patterns
        return [*self._by_service.get(service, ()), *self._by_service.get(None, ())]

    @cached_property
    def _by_service(self) -> dict[str | None, list[str]]:
        by_service = defaultdict(list)
        for pattern in self.patterns:
            by_service[service_of(pattern)].append(pattern)
        return by_service


EVERYTHING = Selection(("*",))
