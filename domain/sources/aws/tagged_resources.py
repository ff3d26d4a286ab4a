"""What `resourcegroupstaggingapi get-resources` prints: the one list of buckets and tables."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import PydanticCustomError

from domain.authority.patterns import quote
from domain.sources.aws.arn import Key, split_arn
from domain.sources.aws.canvas import Canvas
from domain.sources.aws.objects import Export, Object
from domain.sources.aws.resources import Resource
from domain.sources.aws.shapes import PascalShape, parts_of
from domain.sources.aws.tags import as_mapping
from domain.sources.customer_tags import customer_tags
from domain.sources.kubernetes.objects import Name, Text
from domain.sources.scan import Node, Ref

KIND = "Resource"


def _an_arn(text: str) -> str:
    if split_arn(text) is None:
        raise PydanticCustomError("arn", "expected an ARN")
    return text


class TaggedResource(PascalShape):
    arn: Annotated[Name, AfterValidator(_an_arn)] = Field(alias="ResourceARN")
    tags: Annotated[dict[Text, Text], BeforeValidator(as_mapping)] = Field(default_factory=dict)

    def add_to(self, export: Export) -> None:
        key = Key(KIND, parts_of(self.arn).account, self.arn)
        export.objects.append(Object(key=key, tags=customer_tags(self.tags)))


def draw_resource(canvas: Canvas, item: Object, account: str | None) -> None:
    """As the node that a policy which names just this ARN would lead to."""
    resource = Resource(quote(item.key.name))
    ref = Ref(canvas.source, resource.source_id)
    given: dict[str, Any] = {"status": "active", **resource.properties(), "tags": item.tags}
    properties = {name: value for name, value in given.items() if value not in (None, {})}
    canvas.nodes[ref] = Node("resource", ref, properties, False, item.document())
    if not account and not item.key.account:
        canvas.warnings.add("Buckets name no account; import them as the source aws/ACCOUNT")
