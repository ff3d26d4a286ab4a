"""Field types for what AWS writes."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_pascal
from pydantic_core import PydanticCustomError

from domain.sources.aws.arn import ACCOUNT_ID, Arn, Key, iam_key, split_arn
from domain.sources.platforms.shapes import Name, Shape

_Item = TypeVar("_Item")


class PascalShape(Shape):
    model_config = ConfigDict(alias_generator=to_pascal)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


OneOrMany = Annotated[tuple[_Item, ...], BeforeValidator(_listed)]


def arn_of(*kinds: str) -> AfterValidator:
    def check(arn: str) -> str:
        key = iam_key(arn)
        if key is None or key.kind not in kinds:
            raise PydanticCustomError("arn", f"expected the ARN of an IAM {' or '.join(kinds)}")
        return arn

    return AfterValidator(check)


def key_of(checked_arn: str) -> Key:
    key = iam_key(checked_arn)
    assert key is not None
    return key


def _regional(text: str) -> str:
    arn = split_arn(text)
    if not (arn and arn.region and arn.resource and re.fullmatch(ACCOUNT_ID, arn.account)):
        raise PydanticCustomError("arn", "expected an ARN with a region and an account")
    return text


def parts_of(checked_arn: str) -> Arn:
    return Arn(*checked_arn.split(":", 5)[1:])


def _account_id(text: str) -> str:
    if not re.fullmatch(ACCOUNT_ID, text):
        raise PydanticCustomError("account", "expected an account id")
    return text


AccountId = Annotated[Name, AfterValidator(_account_id)]
RegionalArn = Annotated[Name, AfterValidator(_regional)]
RoleArn = Annotated[Name, arn_of("Role")]
PolicyArn = Annotated[Name, arn_of("Policy")]
ProfileArn = Annotated[Name, arn_of("InstanceProfile")]
