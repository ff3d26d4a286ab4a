"""Messages in Slack."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from domain.actions.action import Passage, VendorAction
from domain.store.entity import Entity
from domain.vendors.slack import Channel, Slack
from domain.vendors.slack_messages import LONGEST_TEXT, fits
from domain.vendors.writes import WriteKind
from models.database import Transaction


def _postable(text: str) -> str:
    if fits(text):
        return text
    raise ValueError(f"it has 1 to {LONGEST_TEXT:,} characters; & counts as 5, and < and > as 4")


class PostMessage(VendorAction, frozen=True):
    """Post a message to a Slack channel."""

    name = "slack_message"
    kind = WriteKind.MESSAGE
    vendor = Slack.name

    text: Annotated[Passage, AfterValidator(_postable)] = Field(
        description=f"Plain text, of up to {LONGEST_TEXT:,} characters. It mentions nobody."
    )
    channel: Channel | None = Field(None, description="Its id. By default the connector's.")

    def headline(self, entity: Entity | None) -> str:
        """Without the text: a headline is itself posted, before anybody has approved it."""
        return "Post a Slack message" + (f" about {entity.name}" if entity else "")

    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        return {"body": self.text, "place": self.channel}
