"""From all that is said of an entity, and of those merged into it, to its one set of fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import Any

from domain.registry.currencies import currency_code
from domain.registry.model import EntityType, Kind
from domain.store.assertions import MERGES, Assertion
from domain.store.entity import Flag, NoteKind, Notes
from domain.store.merges import Merge, members_of, merges_in

Said = Mapping[str, Sequence[Assertion]]  # by entity


@dataclass(frozen=True)
class Testimony:
    """The assertions that count for one entity, the weakest first."""

    voices: Sequence[Assertion]
    merges: Sequence[Merge]

    @classmethod
    def about(cls, entity_id: str, said: Said, priority: Sequence[str]) -> "Testimony":
        """People outrank sources. Sources rank by the tenant's priority, and then by recency."""
        merges = merges_in(said.get(entity_id, ()))
        members = sorted(members_of(merges) or {entity_id})
        voices = [one for member in members for one in _counted(said.get(member, ()))]

        def rank(one: Assertion) -> tuple[Any, ...]:
            trust = trust_in(one.source_system, priority)
            # Within one source, a later scan knows best. Between two, only their own clocks tell.
            clock = one.fields.get("updated_at") if merges else None
            time = datetime.fromisoformat(clock) if clock else one.observed_at
            standing = (1, 0, one.observed_at) if one.is_by_people else (0, trust, time)
            return *standing, one.entity_id == entity_id, one.connector_id

        return cls(sorted(voices, key=rank), merges)

    @property
    def latest(self) -> Assertion | None:
        """None means that no source reports it."""
        return next((one for one in reversed(self.voices) if not one.is_overlay), None)

    def winners(self, entity_type: EntityType) -> dict[str, Assertion]:
        """By field: the assertion that has the last word on it, even if that is to empty it."""
        winners: dict[str, Assertion] = {}
        for one in self.voices:
            for name in _spoken_of(entity_type, one):
                if name not in winners or _overrules(one, winners[name], name):
                    winners[name] = one
        for merge in self.merges:
            for chosen, member in merge.winners.items():
                entitled = [
                    one
                    for one in self.voices
                    if chosen in _spoken_of(entity_type, one)
                    and (one.entity_id == member or _is_edited_since(one, chosen, merge.at))
                ]
                if entitled:
                    winner = _last_word(entitled, chosen)
                    winners |= dict.fromkeys(_with_its_reference(entity_type, [chosen]), winner)
        return winners

    def combined(self, entity_type: EntityType, own: Assertion) -> Assertion:
        """`own`, with the values, notes and flags of each field's winner."""
        winners = self.winners(entity_type)
        fields = {name: one.fields[name] for name, one in winners.items() if name in one.fields}
        relabelled = relabelled_amounts(entity_type, winners)
        fields |= relabelled
        notes: Notes = {}
        for one in self.voices:
            given = (one.notes or {}).items()
            notes |= {name: note for name, note in given if winners.get(name, one) is one}
        for name in relabelled.keys() & notes:
            if notes[name]["kind"] == NoteKind.ASSUMED_CURRENCY:
                del notes[name]
        for reference in entity_type.references:
            for name in fields.keys() & reference.fields:
                if (system := winners[name].source_system) != own.source_system:
                    message = f"as {system} calls it"
                    notes[name] = {"kind": NoteKind.MERGED, "message": message, "source": system}
        flags = list(self._flags(winners))
        return own._replace(fields=fields, notes=notes or None, flags=flags or None)

    def _flags(self, winners: Mapping[str, Assertion]) -> Iterator[Flag]:
        seen = []
        for one in self.voices:
            for flag in one.flags or ():
                if (field := flag[1]) is None:  # of the whole record, so any voice can answer it
                    stands = all(flag in (other.flags or ()) for other in self.voices)
                else:
                    stands = winners.get(field, one) is one
                if stands and flag not in seen:
                    seen.append(flag)
                    yield flag


def relabelled_amounts(entity_type: EntityType, winners: Mapping[str, Assertion]) -> dict[str, Any]:
    """A currency that a person sets labels the sources' amounts, which later syncs still change."""
    setter = winners.get("currency")
    code = setter and setter.is_by_people and currency_code(setter.fields.get("currency", ""))
    return {
        name: one.fields[name] | {"currency": code}
        for name, one in (winners.items() if code else ())
        if name in one.fields and name in entity_type.field and not one.is_by_people
        if entity_type.field[name].kind is Kind.MONEY
        if one.follows_currency(name, by_default=True)
    }


def trust_in(source_system: str, priority: Sequence[str]) -> int:
    return len(priority) - priority.index(source_system) if source_system in priority else 0


def display_name(entity_type: EntityType, assertion: Assertion) -> str:
    fields = assertion.fields
    name = fields.get("name") or next(filter(None, map(fields.get, entity_type.named_by)), None)
    return str(name or f"{assertion.type.replace('_', ' ').capitalize()} {assertion.source_id}")


def _counted(said: Sequence[Assertion]) -> list[Assertion]:
    """Of one record. A placeholder counts only when nobody knows more."""
    reported = [one for one in said if not one.is_overlay and one.connector_id != MERGES]
    known = [one for one in reported if not one.placeholder] or reported
    overlays = [one for one in said if one.is_overlay]
    if not known:
        return overlays
    type_ = max(known, key=lambda one: (one.observed_at, one.connector_id)).type
    return [one for one in (*known, *overlays) if one.type == type_]


def _spoken_of(entity_type: EntityType, one: Assertion) -> set[str]:
    return _with_its_reference(entity_type, (*one.fields, *one.cleared))


def _with_its_reference(entity_type: EntityType, names: Iterable[str]) -> set[str]:
    """The id, domain and name of what is referred to stand or fall together."""
    whole = set(names)
    for reference in entity_type.references:
        if not whole.isdisjoint(reference.fields):
            whole.update(reference.fields)
    return whole


def _overrules(stronger: Assertion, weaker: Assertion, name: str) -> bool:
    """What was stated beats what was worked out. Of two edits, the later one of this field wins."""
    if _is_derived(stronger, name) != _is_derived(weaker, name):
        return _is_derived(weaker, name)
    return not _is_edited_since(weaker, name, stronger.said_at(name))


def _last_word(voices: Sequence[Assertion], name: str) -> Assertion:
    return reduce(lambda weaker, one: one if _overrules(one, weaker, name) else weaker, voices)


def _is_edited_since(one: Assertion, name: str, since: datetime) -> bool:
    return one.is_by_people and one.said_at(name) > since


def _is_derived(one: Assertion, name: str) -> bool:
    return (one.notes or {}).get(name, {}).get("kind") == NoteKind.DERIVED
