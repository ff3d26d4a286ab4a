"""What every object says of itself, as Kubernetes writes it."""

import re
from typing import Any

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from domain.sources.kubernetes.cloud import CLOUD_ANNOTATIONS
from domain.sources.kubernetes.objects import Controller, qualified_kind
from domain.sources.platforms.owners import names_owner
from domain.sources.platforms.shapes import Moment, Name, Shape, Text


class _OwnerReference(Shape):
    api_version: Text = ""
    kind: Name
    name: Name
    controller: bool = False


class _Metadata(Shape):
    name: Name
    namespace: Text = ""
    creation_timestamp: Moment | None = None
    labels: dict[Text, Text] = Field(default_factory=dict)
    annotations: dict[Text, Text] = Field(default_factory=dict)
    owner_references: tuple[_OwnerReference, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _named_by_prefix(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and not fields.get("name"):
            return fields | {"name": fields.get("generateName")}
        return fields

    @field_validator("namespace")
    @classmethod
    def _a_dns_label(cls, namespace: str) -> str:
        if not re.fullmatch(r"[a-z0-9-]*", namespace):
            raise PydanticCustomError("namespace", "expected lower-case letters, digits or -")
        return namespace

    @field_validator("annotations", mode="before")
    @classmethod
    def _listed_only(cls, annotations: Any) -> Any:
        if not isinstance(annotations, dict):
            return annotations
        return {
            key: value
            for key, value in annotations.items()
            if names_owner(key) or key in CLOUD_ANNOTATIONS
        }

    def controller(self) -> Controller | None:
        owner = next((owner for owner in self.owner_references if owner.controller), None)
        if owner is None:
            return None
        return Controller(
            kind=qualified_kind(owner.api_version, owner.kind),
            name=owner.name,
            revision=self.labels.get("pod-template-hash", ""),
        )


class Item(Shape):
    metadata: _Metadata

    def kept(self) -> dict[str, Any]:
        """The fields of `Object` that are particular to this kind."""
        return {}
