"""All that is kept of an account's objects, and of their use."""

from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from domain.sources.aws.arn import Key
from domain.sources.aws.policy import Document


class Rights(BaseModel):
    """What the authorization details say of a user, group or role."""

    inline: dict[str, Document] = Field(default_factory=dict)
    attached: tuple[Key, ...] = ()
    groups: tuple[Key, ...] = ()
    boundary: Key | None = None
    instance_profiles: tuple[Key, ...] = ()


class Object(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: Key
    arn: str = ""
    created_at: datetime | None = None
    disabled: bool = False
    tags: dict[str, str] | None = None  # None: the export does not list them
    rights: Rights | None = None  # likewise
    policy: Document | None = None  # a managed policy's default version, or a role's trust policy
    # Workloads
    runs_as: Key | None = None  # a role, an instance profile or a task definition
    hosts: tuple[str, ...] = ()

    def document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Use(NamedTuple):
    id: str  # the log entry's, if it has one
    actor: Key
    action: str
    occurred_at: datetime
    outcome: str = "success"
    target: str | None = None


class Tracked(NamedTuple):
    """An identity whose last use the export would show."""

    actor: Key
    since: datetime | None = None
    until: datetime | None = None  # None: the time of the scan


class Export(BaseModel):
    """One file, stripped: the form in which it is stored."""

    objects: list[Object] = []
    listed: list[Key] = []  # keys without a name: the kinds and places that it lists in full
    uses: list[Use] = []
    tracked: list[Tracked] = []
    logged: dict[str, tuple[datetime, datetime]] = {}  # by account, the first and last event
    errors: list[str] = []
    warnings: list[str] = []

    @property
    def accounts(self) -> set[str]:
        """The accounts that the file is from."""
        keys = [item.key for item in self.objects] or [use.actor for use in self.uses]
        return set(self.logged) or {key.account for key in keys if key.account.isdecimal()}
