"""Settling how one table is read: by a person's choices, their earlier ones, and its headers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from domain.registry.columns import DELETED, ID, Chosen, ColumnMap, header_key, map_columns
from domain.registry.model import EntityType
from domain.registry.schema import OF_EVERY_RECORD
from domain.sources.importer import Choices
from domain.sources.records.choices import (
    ColumnChoices,
    Example,
    InDoubt,
    Question,
    Remembered,
    signature_of,
)
from domain.sources.records.kinds import (
    chosen_type,
    fitting_types,
    is_data_dictionary,
    likely_types,
)
from domain.sources.records.notations import settle_notations
from domain.sources.records.sheet import Sheet
from domain.sources.records.signature import Signature, header_keys
from domain.sources.records.source import vendor_mapping
from domain.sources.secrets import secret_columns

_STRIPE_OBJECTS = Signature("object + livemode + currency")
_MOST_ASKED = 100  # columns
_SAMPLED_ROWS = 3


class NoRecords(Exception):
    """Nothing says that the table is one of records. Other sheets of its file may be."""

    def __init__(self, cause: str, questions: Sequence[Question] = ()) -> None:
        super().__init__(cause)
        self.questions = questions


@dataclass(frozen=True)
class Settled:
    source: str
    entity_type: EntityType
    chosen: Chosen
    mapped: ColumnMap
    notations: dict[str, dict[str, Any]]
    to_remember: Remembered | None
    is_as_before: bool  # something of it comes from an earlier import


def settle(sheet: Sheet, source: str, choices: Choices, *, is_alone: bool) -> Settled:
    signature = signature_of(sheet.columns)
    # Best first: the same table again, the same headers elsewhere, the same source with others.
    earlier = sorted(
        (one for one in choices.remembered if source == one.source or signature == one.signature),
        key=lambda one: (one.signature != signature, one.source != source),
    )
    likely = likely_types(choices.schema, sheet, is_alone=is_alone)
    same = [one for one in earlier if one.signature == signature]
    entity_type, is_type_recalled = _settle_type(sheet, source, likely, same, choices, is_alone)

    earlier = [one for one in earlier if one.type == entity_type.name]
    before = _recall(earlier, source, sheet.columns)
    given = choices.columns.of(sheet.columns)
    _check_targets(sheet, entity_type, given.mapping)
    by_people = _laid_over(before.mapping, given.mapping, entity_type)
    chosen = _laid_over(vendor_mapping(sheet), by_people, entity_type)
    mapped = map_columns(entity_type, sheet.columns, chosen)
    _check_columns(sheet, entity_type, mapped, chosen)

    fields = {index: entity_type.field[name] for name, index in mapped.fields.items()}
    notations, answers, is_notation_recalled = settle_notations(sheet, fields, choices, before)
    # A choice is kept if it was needed, or if it takes back an earlier one.
    guesses = [likely, *([one.type] for one in same[:1] if one.source == source)]
    is_type_news = choices.type and any(guess != [entity_type.name] for guess in guesses)
    to_remember = None
    if given.mapping or answers.headers or is_type_news:
        kept = ColumnChoices(
            by_people,
            {**before.date_orders, **answers.date_orders},
            {**before.decimal_marks, **answers.decimal_marks},
        )
        to_remember = Remembered(source, entity_type.name, sheet.columns, kept)
    is_as_before = is_type_recalled or by_people != given.mapping or is_notation_recalled
    return Settled(source, entity_type, chosen, mapped, notations, to_remember, is_as_before)


def _settle_type(
    sheet: Sheet,
    source: str,
    likely: list[str],
    with_same_headers: Sequence[Remembered],
    choices: Choices,
    is_alone: bool,
) -> tuple[EntityType, bool]:
    """The type, and whether only an earlier import tells it."""
    schema = choices.schema
    # Among several sheets, the chosen type is for those that do not tell their own.
    if choices.type and is_alone:
        return chosen_type(schema, choices.type), False
    is_clear = len(likely) == 1
    for one in with_same_headers:
        may_apply = one.source == source or not likely or one.type in likely
        if may_apply and one.type in schema.types and (is_alone or not (is_clear or choices.type)):
            return schema.types[one.type], likely != [one.type]
    if is_data_dictionary(sheet.columns):
        raise NoRecords("this is a data dictionary: it describes fields, and holds no records")
    if is_clear:
        return schema.types[likely[0]], False
    if choices.type:
        return chosen_type(schema, choices.type), False
    options = likely or fitting_types(schema, sheet.columns)
    if likely:
        cause = f"its rows could be of the type {' or '.join(likely)}"
        raise InDoubt([_question(sheet, cause, options)])
    cause = "its headers do not tell what its rows are"
    raise NoRecords(cause, [_question(sheet, cause, options)])


def _question(sheet: Sheet, cause: str, options: list[str]) -> Question:
    message = str(sheet.refusal(cause))
    return Question(sheet.origin, "type", None, message, options, sheet=sheet.title)


def _mapping_questions(sheet: Sheet, cause: str, entity_type: EntityType) -> list[Question]:
    """One for each column. An answer to any of them may be enough."""
    message, secret = str(sheet.refusal(cause)), secret_columns(sheet.columns)
    rows = [row for row in islice(sheet.rows(), _SAMPLED_ROWS) if not row.fault]
    return [
        Question(
            sheet.origin,
            "mapping",
            column,
            message,
            targets_of(entity_type),
            [Example(line, str(cells[index])) for line, cells, _ in rows if cells[index]],
            sheet.title,
        )
        for index, column in enumerate(sheet.columns[:_MOST_ASKED])
        if index not in secret
    ]


def targets_of(entity_type: EntityType) -> list[str]:
    """Where a column can go."""
    return [ID, *entity_type.field, DELETED]


def _recall(earlier: Sequence[Remembered], source: str, columns: Sequence[str]) -> ColumnChoices:
    """Earlier choices. Only this source's notations count: another may be in another country."""
    if not earlier:
        return ColumnChoices()
    own = next((one.choices for one in earlier if one.source == source), ColumnChoices())
    return ColumnChoices(earlier[0].choices.mapping, own.date_orders, own.decimal_marks).of(columns)


def _laid_over(weaker: Chosen, stronger: Chosen, entity_type: EntityType) -> Chosen:
    free = set(targets_of(entity_type)).difference(stronger.values())
    return {**{one: to for one, to in weaker.items() if to is None or to in free}, **stronger}


def _check_targets(sheet: Sheet, entity_type: EntityType, mapping: Chosen) -> None:
    first_with: dict[str, str] = {}
    for column, target in mapping.items():
        if target is None:
            continue
        if target not in targets_of(entity_type):
            fields = ", ".join((ID, *entity_type.field))
            cause = f'"{column}" cannot go to {target!r}: the type {entity_type.name} has {fields}'
            raise sheet.refusal(cause)
        if (first := first_with.setdefault(target, column)) != column:
            raise sheet.refusal(f'"{first}" and "{column}" cannot both go to {target}')


def _check_columns(
    sheet: Sheet, entity_type: EntityType, mapped: ColumnMap, chosen: Chosen
) -> None:
    if mapped.id_column is None and mapped.fields.keys() <= set(OF_EVERY_RECORD):
        examples = ", ".join(field.name for field in entity_type.fields[:3])
        cause = (
            f"no header names a field that tells one {entity_type.name} from another, such as"
            f" {examples}"
        )
        raise NoRecords(cause, _mapping_questions(sheet, cause, entity_type))
    if _STRIPE_OBJECTS.match(header_keys(sheet.columns)):
        raise sheet.refusal(
            "these are Stripe's API objects, whose amounts are in minor units. Import the JSON"
            " as Stripe sent it, or an export from its dashboard"
        )
    used = (mapped.id_column, mapped.deleted_column, *mapped.fields.values())
    used_keys = {header_key(sheet.columns[index]) for index in used if index is not None}
    first_with: dict[str, int] = {}
    for index, column in enumerate(sheet.columns):
        is_told_apart = column in chosen and sheet.columns.count(column) == 1
        if is_told_apart or (key := header_key(column)) not in used_keys:
            continue
        if (first := first_with.setdefault(key, index)) != index:
            cause = f'columns {first + 1} and {index + 1} are both "{column}". Rename or remove one'
            raise sheet.refusal(cause, sheet.header_line)
