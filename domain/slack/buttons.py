"""An item's two buttons, and what comes back when one is clicked."""

from typing import NamedTuple, Self
from uuid import UUID

from domain.connectors.ingress import Address
from domain.hitl.decisions import HitlDecision
from domain.vendors.api import Json
from domain.vendors.slack_messages import plain

DECISIONS = {"spine.approve": HitlDecision.APPROVE, "spine.deny": HitlDecision.DENY}


class Shown(NamedTuple):
    """It grants nothing: it only says what the person was looking at."""

    address: Address
    item_id: str
    revision: int

    @classmethod
    def read(cls, value: str) -> Self:
        tenant_id, connector_id, item_id, revision = value.split(" ")
        return cls(Address(UUID(tenant_id), connector_id), item_id, int(revision))

    @property
    def buttons(self) -> Json:
        value = " ".join(map(str, (*self.address, self.item_id, self.revision)))
        elements = []
        for action_id, decision in DECISIONS.items():
            verb = decision.capitalize()
            confirm = {
                "title": plain(f"{verb} revision {self.revision}?"),
                "text": plain("Its full preview is in Spine."),
                "confirm": plain(verb),
                "deny": plain("Cancel"),
            }
            button = {"type": "button", "action_id": action_id, "value": value}
            elements.append(button | {"text": plain(verb), "confirm": confirm})
        return {"type": "actions", "elements": elements}
