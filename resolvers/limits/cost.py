"""An operation's depth, aliases and cost, which is about the number of values in its reply.

Each fragment is measured once, however often it is spread. The document must be valid.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, cast

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    Undefined,
    VariableNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
    is_object_type,
    value_from_ast_untyped,
)

from domain.paging import MAX_PAGE_SIZE
from resolvers.limits import weights
from resolvers.limits.variables import count_values


class Measure(NamedTuple):
    depth: int = 0
    aliases: int = 0
    cost: float = 0
    # Of lists that are as long as the field above them says, for each item.
    item_cost: float = 0
    # Of the same lists, if it does not say.
    assumed_cost: float = 0


def measure(
    schema: GraphQLSchema,
    document: DocumentNode,
    operation: OperationDefinitionNode,
    variables: Mapping[str, Any],
) -> tuple[int, int, int]:
    """Depth, aliases and cost."""
    defaults = {
        one.variable.name.value: value_from_ast_untyped(one.default_value)
        for one in operation.variable_definitions or ()
        if one.default_value
    }
    root = cast(GraphQLObjectType, schema.get_root_type(operation.operation))
    whole = _Meter(schema, document, defaults | dict(variables)).of(operation.selection_set, root)
    return whole.depth, whole.aliases, round(min(whole.cost + whole.assumed_cost, 2**53))


class _Meter:
    def __init__(
        self, schema: GraphQLSchema, document: DocumentNode, variables: dict[str, Any]
    ) -> None:
        self._schema = schema
        self._variables = variables
        self._variable_sizes = {name: count_values(value) for name, value in variables.items()}
        self._fragments = {
            one.name.value: one
            for one in document.definitions
            if isinstance(one, FragmentDefinitionNode)
        }
        self._measured: dict[str, Measure] = {}

    def of(self, selections: SelectionSetNode, parent: GraphQLNamedType) -> Measure:
        """An object is of one type, so of the fragments for each, only the dearest count."""
        common: list[Measure] = []
        by_type: dict[str, list[Measure]] = {}
        for selection in selections.selections:
            if isinstance(selection, FieldNode):
                common.append(self._field(selection, parent))
            else:
                type_, found = self._fragment(cast(Any, selection), parent)
                is_one_case = type_ is not parent and is_object_type(type_)
                (by_type.setdefault(type_.name, []) if is_one_case else common).append(found)
        if by_type:
            common.append(Measure(*map(max, Measure(), *map(_together, by_type.values()))))
        return _together(common)

    def _fragment(
        self, node: InlineFragmentNode | FragmentSpreadNode, parent: GraphQLNamedType
    ) -> tuple[GraphQLNamedType, Measure]:
        types = self._schema.type_map
        if isinstance(node, InlineFragmentNode):
            type_ = types[node.type_condition.name.value] if node.type_condition else parent
            return type_, self.of(node.selection_set, type_)
        name = node.name.value
        type_ = types[self._fragments[name].type_condition.name.value]
        if name not in self._measured:
            self._measured[name] = self.of(self._fragments[name].selection_set, type_)
        return type_, self._measured[name]

    def _field(self, node: FieldNode, parent: GraphQLNamedType) -> Measure:
        name, aliases = node.name.value, int(node.alias is not None)
        path = f"{parent.name}.{name}"
        own = weights.WEIGHTS.get(path) or weights.WEIGHTS.get(name, 1)
        given: dict[str, Any] = {}
        if node.arguments:
            given = {
                one.name.value: value_from_ast_untyped(one.value, self._variables)
                for one in node.arguments
            }
            own += self._cost_of_arguments(node, given)
        if not node.selection_set:
            return Measure(0, aliases, own)

        field = cast(GraphQLField, self._schema.get_field(cast(Any, parent), name))
        inner = self.of(node.selection_set, get_named_type(field.type))
        depth, aliases = inner.depth + (path != "__Type.ofType"), inner.aliases + aliases
        asked = _size_asked(field, given)
        assumed = self._size_assumed(path, name)
        if not is_list_type(get_nullable_type(field.type)):
            lists = inner.item_cost * asked if asked else inner.assumed_cost
            return Measure(depth, aliases, own + (inner.cost + lists) * (assumed or 1))
        item = inner.cost + inner.assumed_cost
        if size := asked or assumed:
            return Measure(depth, aliases, own + item * size)
        return Measure(depth, aliases, own, item, item * weights.LIST_SIZE)

    def _size_assumed(self, path: str, name: str) -> float | None:
        if path == "__Schema.types":
            return len(self._schema.type_map)
        return weights.SIZES.get(path) or weights.SIZES.get(name)

    def _cost_of_arguments(self, node: FieldNode, given: dict[str, Any]) -> int:
        """Arguments are read again for each object that has the field."""
        wanted = given.get("filter", given)
        tests = ("where",) if wanted is given else ("where", "text")
        scans = given.get("orderByField") or (
            isinstance(wanted, dict) and any(map(wanted.get, tests))
        )
        cost = weights.SCAN if scans else 0
        waiting: list[Any] = [one.value for one in node.arguments or ()]
        while waiting:
            value = waiting.pop()
            is_variable = isinstance(value, VariableNode)
            cost += self._variable_sizes.get(value.name.value, 1) if is_variable else 1
            waiting += getattr(value, "values", ())
            waiting += (one.value for one in getattr(value, "fields", ()))
        return cost


def _size_asked(field: GraphQLField, given: dict[str, Any]) -> int | None:
    """Variables are not checked yet. One that is out of range is refused where it is used."""
    if "first" in field.args:
        first = given.get("first", Undefined)
        if not isinstance(first, int | float):
            first = field.args["first"].default_value
        return int(max(1, min(first, MAX_PAGE_SIZE)))
    for name in ("ids", "inputs"):
        if name in field.args:
            return max(1, len(given[name])) if isinstance(given.get(name), list) else 1
    return None


def _together(measures: Iterable[Measure]) -> Measure:
    depths, *others = zip(*measures, strict=True)
    return Measure(max(depths), *map(sum, others))
