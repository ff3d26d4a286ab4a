"""The graph format. Its JSON Schema is generated from these models."""

from dataclasses import field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)
from pydantic.alias_generators import to_camel
from pydantic.dataclasses import dataclass

from domain.registry.graph import EdgeType
from domain.sources.names import LONGEST_SOURCE_ID, LONGEST_SOURCE_NAME, check_source_name
from domain.sources.scan import ScanMode


def _in_utc(at: datetime) -> datetime:
    if not 1970 <= at.year < 9999:
        raise ValueError("must be a year from 1970 to 9998")
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def _not_reserved(connector_id: str) -> str:
    if connector_id.startswith("spine:"):
        raise ValueError("names that start with spine: are Spine's own")
    return connector_id


def _lower(word: Any) -> Any:
    return word.lower() if isinstance(word, str) else word


def _upper(word: Any) -> Any:
    return word.upper() if isinstance(word, str) else word


Id = Annotated[
    str, StringConstraints(min_length=1, max_length=LONGEST_SOURCE_ID, pattern=r"^[^\x00]*$")
]
Name = Annotated[Id, StringConstraints(max_length=LONGEST_SOURCE_NAME)]
SourceSystem = Annotated[str, AfterValidator(check_source_name)]
ConnectorId = Annotated[Name, AfterValidator(_not_reserved)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]


_CONFIG = ConfigDict(alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True)


class _Model(BaseModel):
    model_config = _CONFIG


class Reference(_Model):
    """An entity, by the system that holds it and its id there."""

    source_system: SourceSystem
    source_id: Id


# Nodes and edges come by the hundred thousand, and a model takes six times as long to make.
@dataclass(slots=True, kw_only=True, config=_CONFIG)
class GraphNode:
    """All that the connector says of one entity. It replaces what the connector said before."""

    node_id: Annotated[Id, Field(description="Names the node within this document only.")]
    node_type: Name
    source_system: SourceSystem
    source_id: Id
    display_name: str | None = None
    subtype: str | None = None
    status: str | None = None
    created_at: str | None = None
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True, config=_CONFIG)
class GraphEdge:
    """Give `targetNodeId`, or a `targetRef` to an entity that another connector supplies."""

    edge_type: Annotated[EdgeType, BeforeValidator(_upper)]
    source_node_id: Id
    target_node_id: Id | None = None
    target_ref: Reference | None = None
    properties: dict[str, Any] = field(default_factory=dict)


class GraphTombstone(Reference):
    """An entity that is known to be gone. It is removed in any mode."""

    node_type: Name | None = Field(None, description="Needed for a business record.")


class Evidence(Reference):
    """One logged use of authority, by the log's own id for it."""

    actor_node_id: Id
    resource_node_id: Id | None = None
    action: Id
    outcome: Annotated[Name, BeforeValidator(_lower)] = "success"
    occurred_at: Moment


class CoveredPeriod(_Model):
    """The period that a system's usage logs span."""

    source_system: SourceSystem
    starts_at: Moment = Field(alias="from")
    ends_at: Moment = Field(alias="to")


class ScanScope(_Model):
    """What the scan looked at."""

    model_config = ConfigDict(extra="forbid")

    mode: Annotated[ScanMode, BeforeValidator(_lower)] = ScanMode.FULL
    source_systems: list[SourceSystem] | None = None
    scanned_entity_types: list[Name] | None = Field(None, description="Required when targeted.")
    errors: list[Any] | dict[str, Any] = Field([], description="What the scan failed to read.")


class GraphDocument(_Model):
    """One scan of one connector."""

    model_config = ConfigDict(title="Spine graph", extra="allow")

    schema_version: Literal[1]
    sync_id: Id = Field(description="Unique for the connector. Sending it again is a no-op.")
    connector_id: ConnectorId
    scanned_at: Moment
    scan_scope: ScanScope = ScanScope()
    nodes: list[GraphNode]
    edges: list[GraphEdge] = []
    tombstones: list[GraphTombstone] = []
    evidence: list[Evidence] = []
    coverage: list[CoveredPeriod] = []
    errors: list[Any] = Field([], description="Same as `scanScope.errors`.")
    truncated: bool = Field(False, description="Whether the source had more than is here.")
