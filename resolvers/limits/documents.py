"""Parsing and validating a document, with bounded work, and once for each text."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache, cached
from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    OperationDefinitionNode,
    parse,
    specified_rules,
    validate,
)
from graphql.validation.rules import overlapping_fields_can_be_merged
from strawberry.schema.validation_rules.maybe_null import MaybeNullValidationRule
from strawberry.schema.validation_rules.one_of import OneOfInputValidationRule

from domain.errors import TooLarge
from resolvers.limits.bounds import TooCostly, TooDeep, TooManyTokens
from resolvers.limits.cost import measure

_RULES = (*specified_rules, MaybeNullValidationRule, OneOfInputValidationRule)
_MOST_ERRORS = 10  # each looks through the schema for what might have been meant
_CACHED_TOKENS = 50_000
_CHARACTERS_PER_TOKEN = 40  # white space is no token, yet each error counts the lines before it

# Fields of one name are compared in pairs. This is the library's way to bound that work.
overlapping_fields_can_be_merged.MAX_COMPLEXITY_BUDGET = 100_000


@dataclass
class Document:
    tree: DocumentNode
    size: int  # in tokens, or the like in memory
    _errors: Sequence[GraphQLError] | None = None
    _measured: tuple[Hashable, tuple[int, int, int]] | None = None

    def measure(
        self, schema: GraphQLSchema, operation: OperationDefinitionNode, variables: dict[str, Any]
    ) -> tuple[int, int, int]:
        """Depth, aliases and cost. The last stands while only variables of text differ."""
        if any(isinstance(value, dict | list) for value in variables.values()):
            return measure(schema, self.tree, operation, variables)
        sizes = [(name, v and "text" if isinstance(v, str) else v) for name, v in variables.items()]
        key = (id(operation), *sizes)
        if self._measured is None or self._measured[0] != key:
            self._measured = key, measure(schema, self.tree, operation, variables)
        return self._measured[1]

    def errors(self, schema: GraphQLSchema) -> list[GraphQLError]:
        """Copies, since each request marks its errors as its own."""
        if self._errors is None:
            self._errors = validate(schema, self.tree, _RULES, _MOST_ERRORS)
        for error in self._errors:
            if error.message == "Validation aborted.":
                raise TooCostly("the document repeats too many fields or fragments in one place")
            if error.message == "Maximum introspection depth exceeded":
                raise TooDeep("introspection may not list the fields of fields of fields")
        return list(map(copy, self._errors))


@cached(LRUCache(_CACHED_TOKENS, getsizeof=lambda document: document.size))
def read_document(text: str, most_tokens: int) -> Document:
    if len(text) > (most := most_tokens * _CHARACTERS_PER_TOKEN):
        raise TooLarge(f"a document has at most {most:,} characters: put long values in variables")
    try:
        tree = parse(text, max_tokens=most_tokens)
    except GraphQLSyntaxError as error:
        if error.description.startswith("Document contains more than"):
            raise TooManyTokens(f"a document has at most {most_tokens:,} tokens") from None
        if "too deeply" in error.description and "'" not in error.description:
            raise TooDeep("the document is nested too deeply to read") from None
        # Strawberry answers a GraphQLSyntaxError by closing the socket, and all else on it.
        raise GraphQLError(error.message, source=error.source, positions=error.positions) from None
    return Document(tree, tree.token_count + len(text) // 500)
