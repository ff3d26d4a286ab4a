"""Who did what lately."""

from datetime import datetime

import strawberry

from domain.workspace.activity import Deed, Happening
from resolvers.context import Info
from resolvers.fields import Node, expose, resolver, stored
from resolvers.finders import find_in_workspace
from resolvers.identity.members import Member, find_member

expose(
    Deed,
    "What a member did.",
    name="TeamAction",
    IMPORTED="Imported files. The subject is the sync.",
    CREATED_RECORD="Created an entity.",
    UPDATED_RECORD="Changed an entity.",
    REMOVED_RECORD="Removed an entity.",
    MERGED_RECORDS="Merged entities by hand. The subject is the survivor.",
    APPROVED="Approved an item in the queue.",
    DENIED="Denied an item in the queue.",
    REQUESTED_CHANGES="Asked for changes to an item in the queue.",
    ACKNOWLEDGED_SIGNAL="Acknowledged a signal.",
    SNOOZED_SIGNAL="Snoozed a signal.",
    DISMISSED_SIGNAL="Dismissed a signal.",
    REOPENED_SIGNAL="Reopened a signal.",
    TRIAGED_FINDINGS="Triaged findings. It has a subject if that was one finding or group.",
    SHARED_VIEW="Shared a saved view.",
    JOINED="Accepted an invitation.",
    LEFT="Left the tenant.",
)


@strawberry.type(description="One thing that a member did. It carries no values or comments.")
class TeamActivity:
    record: strawberry.Private[Happening]

    at: datetime = stored("When.")
    action: Deed = stored("What.")

    @resolver("Who, even if they have since left.")
    async def member(self, info: Info) -> Member | None:
        return await find_member(info, self.record.user_id)

    @resolver("To what, as it is now.")
    async def subject(self, info: Info) -> Node | None:
        return (
            await find_in_workspace(info, self.record.subject_id)
            if self.record.subject_id
            else None
        )
