"""Checks a bundle against public keys. It needs no server and no database."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from domain.errors import Invalid
from domain.evidence.sealing import (
    FORMAT_VERSION,
    canonical,
    canonical_hash,
    integrity_hash,
    key_id,
)

Keys = Mapping[str, Ed25519PublicKey]

_PEM = re.compile(rb"-----BEGIN PUBLIC KEY-----[^-]+-----END PUBLIC KEY-----")
_NOT_HASHED = ("sections", "integrityHash", "keyId", "signature")


class Verified(NamedTuple):
    tenant_id: str
    exported_at: str
    findings: int
    packs: int


def read_keys(pem: bytes) -> Keys:
    try:
        found = map(load_pem_public_key, _PEM.findall(pem))
        keys = {key_id(key): key for key in found if isinstance(key, Ed25519PublicKey)}
    except (ValueError, UnsupportedAlgorithm):
        keys = {}
    if not keys:
        raise Invalid("the key file holds no Ed25519 public key in PEM form")
    return keys


def verify_bundle(content: bytes, keys: Keys) -> Verified:
    """Raises `Invalid`, naming the first fault."""
    try:
        bundle = json.loads(content, object_pairs_hook=_without_repeats)
        if bundle.keys() != {"statement", "keyId", "signature", "packs"}:
            raise ValueError("it has other keys than a bundle's")
        statement, packs = bundle["statement"], bundle["packs"]
        _check_signature("the statement", bundle, canonical_hash(statement), keys)
        if statement["formatVersion"] != FORMAT_VERSION:
            raise Invalid(f"format {statement['formatVersion']} needs a newer Spine")
        _check_chains(statement, packs, keys)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Invalid(f"this is not a whole evidence bundle: {error!r}") from None
    return Verified(
        statement["tenantId"], statement["exportedAt"], len(statement["heads"]), len(packs)
    )


def _check_chains(statement: dict[str, Any], packs: list[dict[str, Any]], keys: Keys) -> None:
    previous = None
    for pack, place in zip_longest(packs, _places(statement)):
        if place is None:
            raise Invalid("it holds more packs than its statement names")
        head, sequence = place
        name = f"pack {sequence} of {head['findingId']}"
        if pack is None or (pack["findingId"], pack["sequence"]) != (head["findingId"], sequence):
            raise Invalid(f"{name} is missing or out of order")
        header = {key: value for key, value in pack.items() if key not in _NOT_HASHED}
        sealed = integrity_hash(header, map(canonical, pack["sections"]))
        if sealed != pack["integrityHash"] or "sectionHashes" in header:
            raise Invalid(f"{name} has been changed")
        _check_signature(name, pack, sealed, keys)
        is_linked = pack["previousHash"] == (previous if sequence > 1 else None)
        is_stated = sequence < head["sequence"] or sealed == head["integrityHash"]
        if not (is_linked and is_stated and pack["tenantId"] == statement["tenantId"]):
            raise Invalid(f"{name} belongs to another chain")
        previous = sealed


def _places(statement: dict[str, Any]) -> Iterator[tuple[dict[str, Any], int]]:
    for head in statement["heads"]:
        yield from ((head, sequence) for sequence in range(1, head["sequence"] + 1))


def _check_signature(name: str, signed: dict[str, Any], hex_hash: str, keys: Keys) -> None:
    if signed["keyId"] not in keys:
        raise Invalid(f"{name} is signed with a key that is not in the key file")
    signature = b64decode(signed["signature"])
    try:
        if b64encode(signature).decode() != signed["signature"]:  # base64 has spare bits
            raise InvalidSignature
        keys[signed["keyId"]].verify(signature, hex_hash.encode())
    except InvalidSignature:
        raise Invalid(f"the signature of {name} does not hold") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Two readers could see different values under a repeated key."""
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return unique
