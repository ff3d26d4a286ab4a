"""The tags of identities and workloads that are kept: those that name an owner, and `Name`."""

from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic_core import PydanticCustomError

from domain.sources.platforms.owners import names_owner
from domain.sources.platforms.shapes import Text


def as_mapping(tags: Any) -> Any:
    """Services write a mapping, or a list of pairs in either letter case."""
    if isinstance(tags, list):
        if not all(isinstance(tag, dict) for tag in tags):
            raise PydanticCustomError("tags", "expected tags, each with a key and a value")
        tags = {str(t.get("Key", t.get("key"))): t.get("Value", t.get("value")) for t in tags}
    return tags


def _kept(tags: Any) -> Any:
    tags = as_mapping(tags)
    if not isinstance(tags, dict):
        return tags
    return {key: tags[key] for key in sorted(tags) if key == "Name" or names_owner(key)}


Tags = Annotated[dict[Text, Text], BeforeValidator(_kept)]
