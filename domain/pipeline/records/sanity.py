"""Stage 7: flags for values that are readable but doubtful. Too many, and a record is held back."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from domain.pipeline.records.batch import Batch, Reason, Record
from domain.registry.model import EntityType, Kind
from domain.registry.states import CONTACT_FIELDS, Outcome, deal_outcome
from domain.store.entity import Fields, Flag, NoteKind, fields_behind, model_remark, sanity_score

LOWEST_SCORE = 70
_LARGE_AMOUNT = 10_000_000
_OLDEST = "2000-01-01"
_DAYS_AHEAD = {"close_date": 365, "created_at": 365, "updated_at": 365, "renewal_date": 5 * 365}


def check_sanity(batch: Batch, today: date) -> None:
    entity_type = batch.entity_type
    horizons = {
        name: (today + timedelta(days)).isoformat()
        for name, days in _DAYS_AHEAD.items()
        if name in entity_type.field
    }
    particular = _BY_TYPE.get(entity_type.name, lambda _: ())

    def doubt(record: Record) -> str | None:
        fields = record.fields
        flags = [*_unreadable(record, entity_type), *_dates(fields, horizons), *particular(fields)]
        record.flags = flags or None
        return _objection(batch, record, flags) if flags else None

    batch.reject("sanity", Reason.LOW_CONFIDENCE, doubt)


def hold_doubted(batch: Batch) -> None:
    """Judge again the records on which a model has given its verdict."""

    def doubt(record: Record) -> str | None:
        if record.verdict is None:
            return None
        return _objection(batch, record, [*(record.flags or ()), *record.verdict.flags])

    batch.reject("sanity", Reason.LOW_CONFIDENCE, doubt)


def _objection(batch: Batch, record: Record, flags: list[Flag]) -> str | None:
    # It is judged on what it brought. What is stored may be hidden from its sender.
    stored = (record.fields.keys() | record.notes.keys()) - batch.mapping.fields.keys()
    flags = [flag for flag in flags if stored.isdisjoint(fields_behind(flag))]
    if (score := sanity_score(flags)) >= LOWEST_SCORE:
        return None
    return f"its sanity score is {score}, under {LOWEST_SCORE}: {', '.join(map(_in_words, flags))}"


def _in_words(flag: Flag) -> str:
    code, field, *_ = flag
    about = ": ".join(filter(None, (field, model_remark(flag))))
    return f"{code} ({about})" if about else str(code)


def _unreadable(record: Record, entity_type: EntityType) -> Iterator[Flag]:
    for name, note in record.notes.items():
        if note["kind"] == NoteKind.UNREADABLE:
            is_date = entity_type.field[name].kind in (Kind.DATE, Kind.TIMESTAMP)
            yield ["invalid_date" if is_date else "unreadable_value", name]


def _dates(fields: Fields, horizons: dict[str, str]) -> Iterator[Flag]:
    for name, horizon in horizons.items():
        if name in fields:
            day = fields[name][:10]
            if day < _OLDEST:
                yield ["date_too_old", name]
            elif day > horizon:
                yield ["future_date_far", name]


def _amount(fields: Fields, name: str) -> Iterator[Flag]:
    if name in fields:
        amount = Decimal(fields[name]["amount"])
        if amount <= 0:
            yield ["negative_amount" if amount else "zero_amount", name]
        elif amount > _LARGE_AMOUNT:
            yield ["unusually_large_amount", name]


def _account(fields: Fields) -> Iterator[Flag]:
    yield from _amount(fields, "arr")
    if not 0 <= fields.get("health_score", 0) <= 100:
        yield ["health_score_out_of_range", "health_score"]


def _contact(fields: Fields) -> Iterator[Flag]:
    if fields.keys().isdisjoint(CONTACT_FIELDS):
        yield ["no_contact_method", None]


def _opportunity(fields: Fields) -> Iterator[Flag]:
    yield from _amount(fields, "amount")
    if (probability := fields.get("probability")) is not None:
        outcome = deal_outcome(fields)
        # HubSpot writes certainty as 1, where Salesforce writes 100.
        if outcome is Outcome.WON and probability < 90 and probability != 1:
            yield ["won_low_probability", "probability"]
        if outcome is Outcome.LOST and probability > 10:
            yield ["lost_high_probability", "probability"]


_BY_TYPE = {"account": _account, "contact": _contact, "opportunity": _opportunity}
