"""One version of an entity."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from domain.registry.states import CONTACT_FIELDS, OUTCOME_FIELDS
from domain.tenancy.visibility import Visibility

Fields = dict[str, Any]
Notes = dict[str, dict[str, str]]  # by field: how its value came to be, where that is not plain
Flag = list[Any]  # a code, and the field that it concerns or None

FLAG_PENALTY = 10
# A language model's flags have a third part.
MODEL_ANOMALY = "model_anomaly"  # its reason
MODEL_DOUBT = "model_low_confidence"  # its confidence
_CAPPING_CONFIDENCE = 50
# What a flag reads besides its own field. It is hidden with any of them.
_FLAG_READS = {
    "no_contact_method": CONTACT_FIELDS,
    "won_low_probability": OUTCOME_FIELDS,
    "lost_high_probability": OUTCOME_FIELDS,
}
_ACTIVE = frozenset({"active", "enabled", "running", "online", "current", "ok", "true"})
_KEY_LENGTH = 200  # well within what an index can hold


class NoteKind(StrEnum):
    UNREADABLE = "unreadable"
    DERIVED = "derived"
    ASSUMED_CURRENCY = "assumed_currency"
    MERGED = "merged"  # a reference that came from another source, and means what it does there


class Change(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    REMOVED = "removed"
    RESTORED = "restored"
    MERGED = "merged"
    UNMERGED = "unmerged"


class Entity(NamedTuple):
    id: str
    type: str
    source_system: str
    source_id: str
    name: str
    placeholder: bool
    fields: Fields
    notes: Notes | None
    flags: list[Flag] | None
    version: int
    change: str
    changed_fields: list[str] | None
    created_at: datetime
    removed_at: datetime | None
    merged_into: str | None
    private_to: str | None
    valid_at: datetime
    sync_id: str

    @property
    def is_live(self) -> bool:
        return self.removed_at is None and self.merged_into is None

    @property
    def is_active(self) -> bool:
        return self.removed_at is None and self.fields.get("status", "active") in _ACTIVE

    def seen_with(self, visibility: Visibility) -> "Entity":
        hidden = visibility.hidden_fields.get(self.type)
        if not hidden:
            return self
        return self._replace(
            fields={name: value for name, value in self.fields.items() if name not in hidden},
            notes={name: note for name, note in (self.notes or {}).items() if name not in hidden},
            flags=[
                flag
                for flag in self.flags or ()
                # A model may have drawn on any field, and may quote it.
                if not is_by_model(flag) and hidden.isdisjoint(fields_behind(flag))
            ],
            changed_fields=[name for name in self.changed_fields or () if name not in hidden],
        )


def fields_behind(flag: Flag) -> set[str]:
    code, field, *_ = flag
    return set(filter(None, (field, *_FLAG_READS.get(code, ()))))


def is_by_model(flag: Flag) -> bool:
    return flag[0] in (MODEL_ANOMALY, MODEL_DOUBT)


def model_remark(flag: Flag) -> str | None:
    if flag[0] == MODEL_DOUBT:
        return f"its confidence is {flag[2]} of 100"
    return flag[2] if flag[0] == MODEL_ANOMALY else None


def sanity_score(flags: list[Flag] | None) -> int:
    confidences = (flag[2] for flag in flags or () if flag[0] == MODEL_DOUBT)
    caps = [one for one in confidences if one < _CAPPING_CONFIDENCE]
    return min([max(0, 100 - FLAG_PENALTY * len(flags or ())), *caps])


def lookup_key(text: str) -> str:
    """The form in which names sort, and in which references find them."""
    return " ".join(text.casefold().split())[:_KEY_LENGTH]
