"""Sentences that name one of a record's fields and give its value, and say nothing else."""

import re
from functools import lru_cache
from typing import NamedTuple

from domain.memories.claims import Claim, claimable_fields, currency_of
from domain.memories.prose.sentences import any_of, assertions_in, is_unreal
from domain.memories.prose.values import FIGURES, LABELS, read_value
from domain.registry.model import EntityType, Field
from domain.registry.states import words
from domain.store.entity import Entity

LONGEST_TEXT = 10_000

# Clear enough above a column, but not in a sentence.
_VAGUE = {
    *("date", "value", "total", "current", "actual", "revenue", "target", "planned", "estimate"),
    *("start", "end", "cost", "credit", "mark", "type", "state", "source", "level", "number"),
    *("position", "address", "web", "mail", "cell", "impact", "subject", "region", "location"),
}
_UNREAD_FIELDS = ("name", "first_name", "last_name", "description", "body", "currency")

_LEAD_IN = any_of(
    "(?:update|fyi|note|correction|(?:good|bad) news|confirmed|decision|outcome|summary):?,"
    " also, and, so, (?:\\S+ ){1,3}(?:confirm(?:ed|s)|sa(?:id|ys)|agreed|told (?:me|us))(?: that)?"
)
_CHANGED = any_of(
    "moved, changed, updated, corrected, revised, set, pushed, slipped, shifted, extended, brought,"
    " postponed, rescheduled, delayed, increased, raised, rose, risen, grew, grown, went, gone,"
    " bumped, jumped, climbed, improved, decreased, reduced, lowered, cut, dropped, fell, fallen,"
    " switched"
)
_WAY = "(?: (?:up|down|back|out|forward))?"
_TO = f"{_WAY}(?: from .{{1,40}}?)? to"
_BECAME = (
    f"(?: (?:has|have|was|is|got))?(?: (?:now|just))?(?: been)? {_CHANGED}{_TO}"
    f"| (?:is|are|stands) now(?: (?:at|on|(?:up|down) to))?| now(?: stands)?(?: at)?"
)
_IS = " ?[:=]| (?:is|are|stands)(?: currently)?(?: (?:at|on|(?:up|down) to))?"
_OWNER = r"(?:(?P<whose>the|their|its|his|her)|(?P<name>.{1,80}?)['\u2019]s?) "
_OF = r"(?: (?:of|for) (?P<of>.{1,80}?))?"
_VALUE = r" (?P<value>.{1,80}?)(?P<lately> (?:now|today))?"


class Statement(NamedTuple):
    claim: Claim
    quote: str  # its whole sentence


class _Grammar(NamedTuple):
    fields: dict[str, Field]  # by each name that only one of them has
    names: re.Pattern[str]
    clauses: tuple[re.Pattern[str], ...]


def read_statements(
    entity_type: EntityType, entity: Entity, text: str, currency: str
) -> list[Statement]:
    """What the text says of the entity's fields. `currency` is the tenant's."""
    grammar = _grammar(entity_type)
    if grammar is None or len(text) > LONGEST_TEXT or not grammar.names.search(text):
        return []
    found: list[Statement] = []
    for sentence in assertions_in(text, grammar.names):
        is_afresh = not sentence.follows or bool(found and found[-1].quote == sentence.follows)
        claims = [
            _claim(grammar, entity_type, entity, one, currency, is_afresh=is_afresh)
            for one in sentence.clauses
        ]
        if all(claims):  # any other clause could qualify them, as "For Globex, ..." does
            found += (Statement(claim, sentence.text) for claim in claims if claim)
    return found


def is_off_topic(entity_type: EntityType, heading: str) -> bool:
    """Whether a title, such as "Draft proposal", says that its text is not about how things are."""
    grammar = _grammar(entity_type)
    return grammar is None or is_unreal(grammar.names.sub("_", heading))


def undisputed(statements: list[Statement]) -> list[Statement]:
    """One for each field, unless they give it several values."""
    first = {one.claim.field: one for one in reversed(statements)}
    disputed = {
        claim.field for claim, _ in statements if claim.value != first[claim.field].claim.value
    }
    return [one for field, one in first.items() if field not in disputed]


def _claim(
    grammar: _Grammar,
    entity_type: EntityType,
    entity: Entity,
    clause: str,
    currency: str,
    *,
    is_afresh: bool,
) -> Claim | None:
    for pattern in grammar.clauses:
        said = pattern.fullmatch(clause)
        field = grammar.fields.get(words(said["field"])) if said else None
        if not (said and field and _is_about(entity_type, entity, said)):
            continue
        is_change = said["changed"] or said["new"] or said["lately"]
        # In "Met Globex. Headcount is 5,000", the sentence before says whose it is.
        if not (is_afresh or is_change or said["name"] or said["of"]):
            continue
        # "Email: ..." and "The owner is ..." are as often about something else as not.
        if field.kind in LABELS and not is_change:
            continue
        if claim := read_value(field, said["value"], currency_of(entity, field.name, currency)):
            return claim
    return None


def _is_about(entity_type: EntityType, entity: Entity, said: re.Match[str]) -> bool:
    if (said["whose"] or "").lower() in ("his", "her") and "first_name" not in entity_type.field:
        return False
    own = words(entity.name)
    sorts = (words(one) for one in (entity_type.name, *entity_type.aliases))
    general = {f"{article} {sort}" for sort in sorts for article in ("the", "this")}
    named = (words(one) for one in (said["name"], said["of"]) if one)
    return all(one in general or f"{own} ".startswith(f"{one} ") for one in named)


@lru_cache(256)
def _grammar(entity_type: EntityType) -> _Grammar | None:
    fields = _by_name(entity_type)
    if not fields:
        return None
    names = "|".join(
        re.escape(one).replace(r"\ ", "[ _-]") for one in sorted(fields, key=len, reverse=True)
    )
    subject = f"(?:{_OWNER})?(?P<new>new )?(?P<field>{names}){_OF}"
    actor = "(?:we|they|i)(?: have|['\u2019]ve)?(?: (?:now|just))?"
    clauses = (
        f"{subject}(?:(?P<changed>{_BECAME})|{_IS}){_VALUE}",
        f"(?:{actor} )?(?P<changed>(?!set|cut){_CHANGED}){_WAY} {subject}{_TO}{_VALUE}",
    )
    return _Grammar(
        fields,
        re.compile(rf"\b(?:{names})\b", re.IGNORECASE),
        tuple(re.compile(f"(?:{_LEAD_IN} )?{one}", re.IGNORECASE) for one in clauses),
    )


def _by_name(entity_type: EntityType) -> dict[str, Field]:
    """A field's own name outranks another's alias, as it does in a file's header."""
    every = {words(alias): one for one in reversed(entity_type.fields) for alias in one.aliases}
    every |= {words(one.name): one for one in entity_type.fields}
    claimable = claimable_fields(entity_type)
    return {
        name: field
        for name, field in every.items()
        if name and name not in _VAGUE and field.kind in (*FIGURES, *LABELS)
        if field.name in claimable and field.name not in _UNREAD_FIELDS
    }
