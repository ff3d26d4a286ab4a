"""Ids follow from what they name, so that work done twice names the same things."""

from enum import StrEnum
from hashlib import sha256
from typing import Any
from uuid import UUID

import orjson


class Prefix(StrEnum):
    """An id says what it names. One with no prefix names an entity."""

    SYNC = "sync"
    QUARANTINE = "quarantine"
    PATH = "path"
    CHAIN = "chain"
    LINEAGE = "lineage"
    EXECUTION = "execution"
    FINDING = "eval"
    GROUP = "group"
    PACK = "pack"
    BUNDLE = "bundle"
    SIGNAL = "signal"
    SITUATION = "situation"
    HITL = "hitl"
    JOB = "job"
    USER = "user"
    INVITATION = "invitation"
    KEY = "key"
    MAPPING = "mapping"
    VIEW = "view"
    DOCUMENT = "document"
    PASSAGE = "passage"
    MEMORY = "memory"
    SUPPORT = "support"
    AUTHORIZATION = "authorization"
    LINK = "link"
    CLAIM = "claim"
    CONVERSATION = "conversation"
    INSIGHT = "insight"
    DRAFT = "draft"


def digest(*parts: Any) -> str:
    """24 hex digits that stand for some JSON values."""
    return sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def derive_id(prefix: Prefix, *parts: Any) -> str:
    return f"{prefix}:{digest(*parts)}"


def with_prefix(id: str | None, prefix: Prefix) -> str | None:
    """The id, if it names that kind of thing."""
    return id if id and id.startswith(f"{prefix}:") else None


def entity_id(tenant_id: UUID | str, source_system: str, source_id: str) -> str:
    """Unambiguous, because a source system has no colon."""
    return sha256(f"{tenant_id}:{source_system}:{source_id}".encode()).hexdigest()[:24]
