from pathlib import Path

import pytest
from graphql import Undefined, is_required_argument, validate
from strawberry.utils.str_converters import to_camel_case

from domain.registry.catalogue import TYPES
from resolvers.entities.business import Record
from resolvers.entities.objects import OBJECTS
from resolvers.schema import schema
from tests.harness.shipped import SHIPPED

SERVED_AS = {
    "integer": "Int",
    "number": "Float",
    "money": "Money",
    "date": "Date",
    "timestamp": "DateTime",
    "boolean": "Boolean",
    "text_list": "[String!]",
    "json": "JSON",
}
EXPORTED = Path(__file__).parents[2] / "schema.graphql"
SERVED = schema._schema


def test_the_exported_schema_is_current():
    assert EXPORTED.read_text(encoding="utf-8").strip() == str(schema), "run `make schema`"


def test_everything_has_a_description():
    lacking = []
    for name, type_ in SERVED.type_map.items():
        members = getattr(type_, "fields", None) or getattr(type_, "values", {})
        parts = {name: type_} | {f"{name}.{key}": member for key, member in members.items()}
        for key, member in members.items():
            parts |= {f"{name}.{key}({n})": one for n, one in getattr(member, "args", {}).items()}
        lacking += [key for key, part in parts.items() if not part.description]

    assert [key for key in lacking if not key.startswith("__")] == []


@pytest.mark.parametrize("name", TYPES)
def test_each_field_of_an_object_is_one_of_its_type_and_of_the_right_kind(name):
    entity_type, types = TYPES[name], SERVED.type_map
    served = types[OBJECTS.get(name, Record).__name__].fields
    kinds = {
        to_camel_case(one.name): SERVED_AS.get(one.kind, "String") for one in entity_type.fields
    }
    relations = {to_camel_case(one.relation) for one in entity_type.references}

    for field in served.keys() - types["Entity"].fields.keys() - relations:
        assert str(served[field].type) == kinds[field], field


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_operations_are_valid(name):
    assert validate(SERVED, SHIPPED[name]) == []


def test_every_argument_that_may_be_left_out_has_a_default():
    lacking = [
        f"{name}.{field_name}({argument_name})"
        for name, type_ in SERVED.type_map.items()
        for field_name, field in getattr(type_, "fields", {}).items()
        for argument_name, argument in getattr(field, "args", {}).items()
        if not is_required_argument(argument) and argument.default_value is Undefined
    ]

    assert [key for key in lacking if not key.startswith("__")] == []
