"""The choices that a form sends along with its files."""

from dataclasses import fields
from typing import Any

from pydantic import BaseModel, ConfigDict, Json, ValidationError
from pydantic.alias_generators import to_camel
from starlette.datastructures import FormData

from domain.errors import Invalid
from domain.registry.notation import DateOrder, DecimalMark
from domain.sources.graph.format import Moment
from domain.sources.importer import Choices, FileChoices
from domain.sources.records.choices import ColumnChoices
from domain.sources.scan import ScanMode


class _FileForm(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    source: str | None = None
    type: str | None = None
    mode: ScanMode | None = None
    mapping: dict[str, str | None] = {}
    date_orders: dict[str, DateOrder] = {}
    decimal_marks: dict[str, DecimalMark] = {}


class _ImportForm(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    source: str | None = None
    type: str | None = None
    mode: ScanMode | None = None
    scanned_at: Moment | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    sheet: str | None = None
    mapping: Json[dict[str, str | None]] = {}
    date_orders: Json[dict[str, DateOrder]] = {}
    decimal_marks: Json[dict[str, DecimalMark]] = {}
    per_file: Json[dict[str, _FileForm]] = {}


def read_choices(form: FormData) -> Choices:
    given = {name: value for name, value in form.items() if isinstance(value, str) and value}
    try:
        chosen = dict(_ImportForm.model_validate(given))
    except ValidationError as error:
        raise Invalid.of(error, "form") from None
    per_file = {
        name: FileChoices(**_with_columns(dict(own)))
        for name, own in chosen.pop("per_file").items()
    }
    return Choices(**_with_columns(chosen), per_file=per_file)


def _with_columns(chosen: dict[str, Any]) -> dict[str, Any]:
    by_column = {field.name: chosen.pop(field.name) for field in fields(ColumnChoices)}
    return chosen | {"columns": ColumnChoices(**by_column)}
