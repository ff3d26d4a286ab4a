"""What `resourcegroupstaggingapi get-resources` prints: the one list of buckets and tables."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import PydanticCustomError

from domain.authority.patterns import quote
from domain.sources.aws.arn import Key, split_arn
from domain.sources.aws.canvas import AwsCanvas
from domain.sources.aws.objects import Export, Object
from domain.sources.aws.resources import Resource
from domain.sources.aws.shapes import PascalShape, parts_of
from domain.sources.aws.tags import as_mapping
from domain.sources.platforms.customer_tags import customer_tags
from domain.sources.platforms.shapes import Name, Text
from domain.sources.scan import Ref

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


def draw_resource(canvas: AwsCanvas, item: Object, account: str | None) -> None:
    """It is the same node that a policy naming exactly this ARN leads to."""
    resource = Resource(quote(item.key.name))
    ref = Ref(canvas.source, resource.source_id)
    canvas.stored_node("resource", ref, item.document(), **resource.properties(), tags=item.tags)
    if not account and not item.key.account:
        canvas.warnings.add("Buckets name no account; import them as the source aws/ACCOUNT")
