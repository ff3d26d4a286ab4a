"""Field types for reading an export. A field that no shape declares is never stored."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9000:
        raise PydanticCustomError("time", "this time is out of range")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_text(value: Any) -> Any:
    """YAML that was typed without quotes: `tier: 1`, `aggregate: true`, a bare `-`."""
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, int | float) else value


_STORABLE = StringConstraints(max_length=1024, pattern=r"^[^\x00]*$")
Text = Annotated[str, _STORABLE, BeforeValidator(_as_text)]
Name = Annotated[str, _STORABLE, StringConstraints(min_length=1), BeforeValidator(_as_text)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


def fullness(document: Mapping[str, Any]) -> tuple[int, bytes]:
    """A sort key that chooses among versions of one object, whatever order they came in."""
    written = orjson.dumps(document, option=orjson.OPT_SORT_KEYS)
    return len(written), written
