"""Saving, changing and deleting views."""

from typing import Annotated, Any

import strawberry

from domain.store import lists
from domain.store.lists import EntityOrder
from domain.tenancy.roles import Ability
from domain.workspace import views
from domain.workspace.view_definition import MOST_BYTES, MOST_COLUMNS, Definition
from resolvers.context import Info
from resolvers.entities.filters import EntityFilter, FieldOrder
from resolvers.fields import Id, about, given, option
from resolvers.mutations import DeletionPayload, Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.workspace.views import SavedView


@strawberry.input
class _DefinitionInput:
    filter: EntityFilter | None = option(f"As for `entities`, in up to {MOST_BYTES:,} bytes.")
    order_by: EntityOrder | None = option("As for `entities`. It replaces an order by a field.")
    order_by_field: FieldOrder | None = option("In place of `orderBy`, for a list of one type.")
    columns: list[str] | None = option(f"Up to {MOST_COLUMNS} fields of the filter's types.")

    def parts(self) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        if self.filter:
            parts["filter"] = self.filter.wanted()
        if self.order_by:
            parts |= {"order_by": self.order_by, "order_by_field": None}
        if self.order_by_field:
            parts["order_by_field"] = lists.FieldOrder(**vars(self.order_by_field))
        if self.columns is not None:
            parts["columns"] = tuple(self.columns)
        return parts


@strawberry.input(description="A new view.")
class CreateSavedViewInput(_DefinitionInput):
    name: str = given("No two of a member's views have the same.")
    shared: bool = option("Whether the team sees it.", False)


@strawberry.input(description="Parts of a view. One that is left out stays as it is.")
class UpdateSavedViewInput(_DefinitionInput):
    name: str | None = option("No two of a member's views have the same.")
    shared: bool | None = option("Whether the team sees it.")


@strawberry.type(description="The outcome of saving a view.")
class SavedViewPayload(Payload):
    view: SavedView | None = given("The view, as saved.")


def _payload(view: views.View | None, errors: list[UserError]) -> SavedViewPayload:
    return SavedViewPayload(view=SavedView(record=view) if view else None, user_errors=errors)


@strawberry.type
class ViewMutations:
    @guarded(f"Save a view. A member has up to {views.MOST_VIEWS}.", Ability.SELF_SERVE)
    async def create_saved_view(
        self, info: Info, input: Annotated[CreateSavedViewInput, about("The view.")]
    ) -> SavedViewPayload:
        view = (input.name, input.shared, Definition(**input.parts()))
        return _payload(*await attempt(info, views.create_view, *view))

    @guarded("Change or share one of the caller's views.", Ability.SELF_SERVE)
    async def update_saved_view(
        self, info: Info, id: Id, input: Annotated[UpdateSavedViewInput, about("The changes.")]
    ) -> SavedViewPayload:
        changes = views.Changes(input.name, input.shared, input.parts())
        return _payload(*await attempt(info, views.update_view, id, changes))

    @guarded("Delete one of the caller's views or, as an admin, a shared one.", Ability.SELF_SERVE)
    async def delete_saved_view(self, info: Info, id: Id) -> DeletionPayload:
        _, errors = await attempt(info, views.delete_view, id)
        return DeletionPayload.of(id, errors)
