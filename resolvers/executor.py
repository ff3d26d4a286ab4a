"""A short cut through graphql-core's executor, for selections that only read attributes.

It sees nothing but what resolvers have returned, which visibility has already filtered. Whatever
it does not expect, errors included, is left to the stock executor, which reads the field again.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, cast

from cachetools import LRUCache
from graphql import (
    GraphQLBoolean,
    GraphQLEnumType,
    GraphQLID,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLString,
    OperationDefinitionNode,
    Undefined,
)
from graphql.execution.collect_fields import CollectedFields, FieldDetailsList
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext as StockExecutor

from resolvers.fields import StoredField

# Requests share these, so each is given the executor and holds none.
Projection = Callable[["Executor", Any], Any]


class _NotPlain(Exception):
    pass


@dataclass
class _Plan:
    """What has been worked out about one operation, by type and the ids of a field's nodes."""

    operation: OperationDefinitionNode  # held, so that no other node takes one of its ids
    subfields: dict[tuple[Any, ...], CollectedFields] = field(default_factory=dict)
    projections: dict[tuple[Any, ...], Projection | None] = field(default_factory=dict)


_NEED_NO_COERCION = {GraphQLString: str, GraphQLID: str, GraphQLBoolean: bool}
_PLANS: LRUCache[int, _Plan] = LRUCache(128)


class Executor(StockExecutor):
    @cached_property
    def _plan(self) -> _Plan:
        """Kept for later requests, unless a directive could make their selections differ."""
        operation = self.operation
        if not operation.loc or "@" in operation.loc.source.body:
            return _Plan(operation)
        return _PLANS.get(id(operation)) or _PLANS.setdefault(id(operation), _Plan(operation))

    def collect_subfields(
        self, return_type: GraphQLObjectType, field_details_list: FieldDetailsList
    ) -> CollectedFields:
        known, key = self._plan.subfields, _key(return_type, field_details_list)
        if key not in known:
            known[key] = super().collect_subfields(return_type, field_details_list)
        return known[key]

    def execute_field(
        self,
        parent_type: GraphQLObjectType,
        source: Any,
        field_details_list: FieldDetailsList,
        path: Path,
        position_context: Any,
    ) -> Any:
        if project := self.projection_of(parent_type, field_details_list):
            with suppress(Exception):
                return project(self, source)
        return super().execute_field(
            parent_type, source, field_details_list, path, position_context
        )

    def projection_of(
        self, parent: GraphQLObjectType, details: FieldDetailsList
    ) -> Projection | None:
        """From an object to one field of its reply. None if the field has a resolver."""
        known, key = self._plan.projections, _key(parent, details)
        if key not in known:
            known[key] = _field(parent, details)
        return known[key]


def _key(type_: GraphQLObjectType, details: FieldDetailsList) -> tuple[Any, ...]:
    return type_, *[id(one.node) for one in details]


def _field(parent: GraphQLObjectType, details: FieldDetailsList) -> Projection | None:
    name = details[0].node.name.value
    if name == "__typename":
        return lambda executor, source: parent.name
    served = parent.fields.get(name)
    declared = served.extensions.get("strawberry-definition") if served else None
    if not (served and declared and declared.is_basic_field):
        return None
    read: Callable[[Any], Any] = partial(declared.get_result, info=None, args=[], kwargs={})
    if type(declared) is StoredField:
        read = attrgetter(f"record.{declared.python_name}")
    return _value(read, served.type, details)


def _value(read: Callable[[Any], Any], type_: Any, details: FieldDetailsList) -> Projection:
    is_required = isinstance(type_, GraphQLNonNull)
    type_ = type_.of_type if is_required else type_
    is_leaf = isinstance(type_, GraphQLScalarType | GraphQLEnumType)
    coerce = type_.coerce_output_value if is_leaf else None
    ready = _NEED_NO_COERCION.get(type_)
    complete = _list(type_, details) if isinstance(type_, GraphQLList) else _object(type_, details)

    def project(executor: Executor, source: Any) -> Any:
        value = read(source)
        if type(value) is ready or (value is None and not is_required):
            return value
        if value is not None and value is not Undefined:
            value = coerce(value) if coerce else complete(executor, value)
        if value is None or value is Undefined:
            raise _NotPlain
        return value

    return project


def _list(type_: GraphQLList[Any], details: FieldDetailsList) -> Projection:
    item = _value(lambda value: value, type_.of_type, details)

    def project(executor: Executor, values: Any) -> list[Any]:
        if not isinstance(values, list | tuple):  # anything else might be used up by reading it
            raise _NotPlain
        return [item(executor, value) for value in values]

    return project


def _object(type_: Any, details: FieldDetailsList) -> Projection:
    by_class: dict[type, list[tuple[str, Projection]] | None] = {}

    def project(executor: Executor, value: Any) -> dict[str, Any]:
        if (class_ := type(value)) not in by_class:
            by_class[class_] = _selected(executor, type_, class_, details)
        if (selected := by_class[class_]) is None:
            raise _NotPlain
        return {key: of_field(executor, value) for key, of_field in selected}

    return project


def _selected(
    executor: Executor, promised: Any, class_: Any, details: FieldDetailsList
) -> list[tuple[str, Projection]] | None:
    """The fields that are asked of one class of object, if all of them are plain."""
    schema, actual = executor.schema, promised
    named = schema.type_map.get(class_.__strawberry_definition__.name)
    if not isinstance(promised, GraphQLObjectType):
        if not (isinstance(named, GraphQLObjectType) and schema.is_sub_type(promised, named)):
            return None
        actual = named
    elif promised.is_type_of and named is not promised:
        return None
    groups = executor.collect_subfields(actual, details).grouped_field_set
    selected = [(key, executor.projection_of(actual, group)) for key, group in groups.items()]
    return cast(Any, selected) if all(found for _, found in selected) else None
