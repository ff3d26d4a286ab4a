"""The action registry."""

from pydantic import ValidationError

from domain.actions.action import Action
from domain.actions.changes import AssignOwner, UpdateField
from domain.actions.issues import OpenIssue
from domain.actions.messages import PostMessage
from domain.actions.tasks_and_notes import AddNote, CreateTask
from domain.actions.webhooks import SendWebhook
from domain.errors import Invalid

_LISTED: tuple[type[Action], ...] = (
    CreateTask,
    AddNote,
    UpdateField,
    AssignOwner,
    OpenIssue,
    PostMessage,
    SendWebhook,
)
ACTIONS = {action.name: action for action in _LISTED}


def require_action(name: str) -> type[Action]:
    if name not in ACTIONS:
        raise Invalid(f"use one of {', '.join(ACTIONS)}", field="action")
    return ACTIONS[name]


def read_action(name: str, parameters: object) -> Action:
    try:
        return require_action(name).model_validate(parameters)
    except ValidationError as error:
        raise Invalid.of(error, field="parameters") from None
