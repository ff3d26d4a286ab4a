"""The tags of identities and workloads that are kept: those that name an owner, and `Name`."""

from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic_core import PydanticCustomError

from domain.sources.aws.objects import Object
from domain.sources.kubernetes import objects as kubernetes
from domain.sources.kubernetes.objects import Text
from domain.sources.kubernetes.owners import Owner, names_owner, owners_of


def _as_label(key: str) -> str:
    """Tag keys take their prefix with a colon, as in `acme:owner`."""
    return key.replace(":", "/")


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
    return {key: tags[key] for key in sorted(tags) if key == "Name" or names_owner(_as_label(key))}


Tags = Annotated[dict[Text, Text], BeforeValidator(_kept)]


def tagged_owners(item: Object) -> list[Owner]:
    """Tags name owners as Kubernetes labels do."""
    owners: dict[str, Owner] = {}
    for key, value in sorted((item.tags or {}).items()):
        labelled = kubernetes.Object(kind="", name="", labels={_as_label(key): value})
        for owner in owners_of(labelled):
            owners.setdefault(owner.source_id, owner._replace(origin=f"tag {key} on {item.key}"))
    return list(owners.values())
