"""Reads all that the schema offers one member, so that later fields are covered too.

Lists give only the ids of their nodes. Each node is then read once, whole, until none is new.
"""

import asyncio
import json
import re
from base64 import urlsafe_b64decode
from collections import defaultdict
from functools import cache

from graphql import get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from resolvers.schema import schema
from tests.harness.everything import ROOTS

SCHEMA = schema._schema
NODE, ENTITY = SCHEMA.type_map["Node"], SCHEMA.type_map["Entity"]
LISTS = [
    name for name, field in ROOTS.items() if not any(map(is_required_argument, field.args.values()))
]
# A survey is larger than anything that a client may ask.
ROOMY = {"max_tokens": 10**6, "max_depth": 50, "max_aliases": 10**4, "max_cost": 10**15}

_RANDOM = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z]*"
    r"|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b"
    r'|(?<=job:)\d+|(?<=^\["\w{4}",)\d+(?=]$)|(?<=sealed\.)[\w=-]+'
)
_REPEATED = ("endCursor", "node")  # `edges` has every cursor, and `nodes` every node
_KEYS = ("signature", "publicKey", "pem")


def is_node(type_):
    return type_ is NODE or NODE in getattr(type_, "interfaces", ())


@cache
def selection(type_, within=(), but=()):
    """Every field that needs no argument, all the way down to the next node."""
    if within and is_node(type_):
        return "__typename id" + " name fields" * ("fields" in type_.fields)
    parts = ["__typename"]
    for name, field in type_.fields.items():
        inner = get_named_type(field.type)
        if any(map(is_required_argument, field.args.values())) or name in (*_REPEATED, *but):
            continue
        if is_leaf_type(inner):
            parts.append(name)
        elif is_node(inner) or inner not in (*within, type_):
            parts.append(call(name, field, within=(*within, type_)))
    if is_abstract_type(type_):
        kinds = SCHEMA.get_possible_types(type_)
        parts += (
            f"... on {one.name} {{ {selection(one, within, tuple(type_.fields))} }}"
            for one in kinds
        )
    return " ".join(parts)


def call(name, field, arguments="", within=(SCHEMA.query_type,)):
    arguments += " first: 200" * ("after" in field.args and "first" in field.args)
    inner = get_named_type(field.type)
    return f"{name}{arguments and f'({arguments})'} {{ {selection(inner, within)} }}"


async def ask(member, name, arguments=""):
    """A root field's whole reply, be it data or a refusal."""
    reply = await member.execute(f"{{ {call(name, ROOTS[name], arguments)} }}")
    assert "INTERNAL" not in str(reply.get("errors")), reply
    return reply


async def survey(member, lists=LISTS, skipped=()):
    """By root field: its reply. By the name of a type: its nodes."""
    found = dict(
        zip(lists, await asyncio.gather(*(ask(member, one) for one in lists)), strict=True)
    )
    read = set()
    while unread := {one for one in nodes_in(found) if one[1] not in skipped} - read:
        read |= unread
        by_type = defaultdict(list)
        for type_name, key in unread:
            is_entity = ENTITY in SCHEMA.type_map[type_name].interfaces
            by_type[ENTITY.name if is_entity else type_name].append(key)
        for type_name, keys in by_type.items():
            found.setdefault(type_name, []).extend(await _read(member, type_name, keys))
    return found


async def _read(member, type_name, keys):
    ids = {f"n{n}": key for n, key in enumerate(keys)}
    declared = " ".join(f"${name}: ID!" for name in ids)
    calls = " ".join(f"{name}: node(id: ${name}) {{ ...Whole }}" for name in ids)
    whole = selection(SCHEMA.type_map[type_name])
    reply = await member.execute(
        f"query({declared}) {{ {calls} }} fragment Whole on {type_name} {{ {whole} }}", **ids
    )
    assert "errors" not in reply, reply["errors"]
    assert [one and one["id"] for one in reply["data"].values()] == keys
    return reply["data"].values()


def nodes_in(value):
    if isinstance(value, dict):
        if "id" in value and is_node(SCHEMA.type_map.get(value.get("__typename"))):
            yield value["__typename"], value["id"]
        value = list(value.values())
    for one in value if isinstance(value, list) else ():
        yield from nodes_in(one)


def normalised(value, ordered=False):
    """Without what two tenants never share: ids, times, keys, and the order that ids settle."""
    if isinstance(value, dict):
        if "cursor" in value and ":" not in value["cursor"]:
            value = value | {"cursor": urlsafe_b64decode(value["cursor"]).decode()}
        return {key: normalised(one, ordered) for key, one in value.items() if key not in _KEYS}
    if isinstance(value, list | tuple):
        items = [normalised(one, ordered) for one in value]
        return items if ordered else sorted(items, key=json.dumps)
    if isinstance(value, str):
        lines = _RANDOM.sub("#", value).split("\n")
        return "\n".join(lines if ordered else sorted(lines))
    return value


def differences(one, other, path=""):
    """Where two normalised values differ, and how."""
    if one == other:
        return []
    if isinstance(one, dict) and isinstance(other, dict):
        pairs = ((key, one.get(key), other.get(key)) for key in one | other)
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        pairs = zip(range(len(one)), one, other, strict=True)
    else:
        return [f"{path}: {one!r:.300} != {other!r:.300}"]
    return [found for key, *both in pairs for found in differences(*both, f"{path}/{key}")]
