"""Policy documents, in every form that IAM writes them."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

import orjson
from pydantic import AfterValidator, BeforeValidator, model_validator
from pydantic_core import PydanticCustomError

from domain.sources.aws.shapes import OneOrMany, PascalShape
from domain.sources.platforms.shapes import Text

_Principals = Annotated[
    dict[Text, OneOrMany[Text]],
    BeforeValidator(lambda value: {"AWS": value} if value == "*" else value),
]


class Statement(PascalShape):
    sid: Text = ""
    effect: Literal["Allow", "Deny"]
    action: OneOrMany[Text] | None = None
    not_action: OneOrMany[Text] | None = None
    resource: OneOrMany[Text] | None = None
    not_resource: OneOrMany[Text] | None = None
    principal: _Principals | None = None
    not_principal: _Principals | None = None
    condition: dict[Text, dict[Text, OneOrMany[Text]]] | None = None

    def require_one(self, element: str) -> None:
        name = element.lower()
        if (getattr(self, name) is None) == (getattr(self, f"not_{name}") is None):
            cause = f"a statement needs either {element} or Not{element}"
            raise PydanticCustomError("statement", cause)

    @model_validator(mode="after")
    def _names_actions(self) -> Self:
        self.require_one("Action")
        return self


class Document(PascalShape):
    version: Text = ""
    statement: OneOrMany[Statement]

    @property
    def has_variables(self) -> bool:
        return self.version == "2012-10-17"

    def labelled(self) -> list[tuple[str, Statement]]:
        """Each statement with its Sid, or its position if that would not single it out."""
        labelled: dict[str, Statement] = {}
        for number, statement in enumerate(self.statement, start=1):
            is_distinct = statement.sid.isalnum() and statement.sid not in labelled
            labelled[statement.sid if is_distinct else f"#{number}"] = statement
        return list(labelled.items())


def _decoded(document: Any) -> Any:
    """The API URL-encodes what the CLI decodes."""
    if not isinstance(document, str):
        return document
    try:
        return orjson.loads(document if document.lstrip().startswith("{") else unquote(document))
    except orjson.JSONDecodeError:
        raise PydanticCustomError("policy", "expected JSON, plain or URL-encoded") from None


def _each_with(element: str) -> AfterValidator:
    def check(document: Document) -> Document:
        for statement in document.statement:
            statement.require_one(element)
        return document

    return AfterValidator(check)


IdentityPolicy = Annotated[Document, BeforeValidator(_decoded), _each_with("Resource")]
TrustPolicy = Annotated[Document, BeforeValidator(_decoded), _each_with("Principal")]
