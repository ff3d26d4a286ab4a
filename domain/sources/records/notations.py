"""How each mapped column writes its dates and numbers: settled, or asked, but never guessed."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from domain.registry.columns import header_currency
from domain.registry.model import Field, Kind
from domain.sources.importer import Choices
from domain.sources.records.choices import ColumnChoices, Example, InDoubt, Question
from domain.sources.records.clues import DATE_ORDER, DECIMAL_MARK, Doubt, Witness, gather_clues
from domain.sources.records.sheet import Sheet


class Notations(NamedTuple):
    by_column: dict[str, dict[str, Any]]  # the arguments of each one's `Notation`
    answers: ColumnChoices  # for the columns that only a person's choice has settled
    is_as_before: bool  # an earlier answer has settled one


def settle_notations(
    sheet: Sheet, fields: Mapping[int, Field], choices: Choices, before: ColumnChoices
) -> Notations:
    """A column's own cells come first, then a choice, other columns, an earlier choice, custom."""
    witnesses = [
        Witness(index, field.kind, doubt)
        for doubt in (DATE_ORDER, DECIMAL_MARK)
        for index, field in fields.items()
        if field.kind in doubt.kinds
    ]
    if witnesses:
        gather_clues(sheet.rows(), witnesses, sheet.separator)
    other_columns_show = cache(partial(_shown_by_others, sheet, witnesses, fields))
    given = choices.columns.of(sheet.columns)
    notations: dict[str, dict[str, Any]] = {}
    answers: dict[str, dict[str, Any]] = {DATE_ORDER.choice: {}, DECIMAL_MARK.choice: {}}
    questions, is_as_before = [], False

    for witness in witnesses:
        column, doubt = sheet.columns[witness.index], witness.doubt
        chosen = getattr(given, doubt.choice).get(column) or getattr(choices, doubt.setting)
        reading = _own_reading(sheet, witness, chosen)
        if doubt is DECIMAL_MARK and sheet.decimal_mark:
            reading = sheet.decimal_mark
        elif witness.is_open and chosen:
            reading = answers[doubt.choice][column] = chosen
        elif witness.is_open:
            shown = witness.certain.keys() or other_columns_show(doubt)
            if len(shown) != 1 and (reading := getattr(before, doubt.choice).get(column)):
                is_as_before = True
            elif not (reading := _only(shown or witness.doubtful.keys())):
                questions.append(_question(sheet, witness))
        notations[column] = {doubt.setting: reading} if reading else {}
        if witness.kind is Kind.MONEY and (currency := header_currency(column)):
            notations[column]["currency"] = currency
    if questions:
        raise InDoubt(questions)
    return Notations(notations, ColumnChoices(**answers), is_as_before)


def _own_reading(sheet: Sheet, witness: Witness, chosen: str | None) -> str | None:
    reading = _only(witness.certain)
    if reading and witness.doubtful and chosen not in (None, reading):
        column, setting = sheet.columns[witness.index], witness.doubt.setting.replace("_", " ")
        cause = f'in the column "{column}", this value contradicts the {setting} "{chosen}"'
        raise sheet.refusal(cause, witness.certain[reading].line)
    return reading


def _only(readings: Collection[str | None]) -> str | None:
    return next(iter(readings)) if len(readings) == 1 else None


def _shown_by_others(
    sheet: Sheet, witnesses: Sequence[Witness], fields: Mapping[int, Field], doubt: Doubt
) -> set[str | None]:
    alike = [one for one in witnesses if one.doubt is doubt]
    if shown := {reading for one in alike for reading in one.certain}:
        return shown
    unmapped = [index for index in range(len(sheet.columns)) if index not in fields]
    bystanders = [Witness(index, doubt.kinds[0], doubt) for index in unmapped]
    gather_clues(sheet.rows(), bystanders, sheet.separator)
    shown = {reading for bystander in bystanders for reading in bystander.certain}
    # We do not know what these columns hold, so they cannot overrule a custom.
    customs = {reading for one in alike for reading in one.doubtful if reading}
    return shown | customs if shown else shown


def _question(sheet: Sheet, witness: Witness) -> Question:
    column, doubt = sheet.columns[witness.index], witness.doubt
    examples: list[Example] = sorted(witness.certain.values()) or witness.examples
    if witness.certain:
        first, shown = examples
        cause = f"{shown.value} is not written as {first.value} is in {sheet.spell(first.line)}"
    else:
        shown = examples[0]
        cause = f"{doubt.wording}, as in {shown.value}"
    refusal = sheet.refusal(f'in the column "{column}", {cause}', shown.line)
    return Question(
        sheet.origin, doubt.choice, column, str(refusal), doubt.readings, examples, sheet.title
    )
