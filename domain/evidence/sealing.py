"""Hashing and signing. docs/evidence.md gives the format, for anyone who verifies it."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

import orjson
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from domain.errors import Invalid
from domain.evidence.section import moment

FORMAT_VERSION = 1
_SHORTEST_SECRET = 32


def canonical(value: Any) -> bytes:
    """Sorted, compact JSON is RFC 8785 for what packs hold: ASCII keys, and no fractions."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def canonical_hash(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()


def integrity_hash(header: Mapping[str, Any], canonical_sections: Iterable[bytes]) -> str:
    hashes = [sha256(section).hexdigest() for section in canonical_sections]
    return canonical_hash({**header, "sectionHashes": hashes})


def pack_header(
    tenant_id: UUID, finding_id: str, sequence: int, previous_hash: str | None, sealed_at: datetime
) -> dict[str, Any]:
    return {
        "formatVersion": FORMAT_VERSION,
        "tenantId": str(tenant_id),
        "findingId": finding_id,
        "sequence": sequence,
        "previousHash": previous_hash,
        "sealedAt": moment(sealed_at),
    }


def key_id(key: Ed25519PublicKey) -> str:
    return sha256(key.public_bytes_raw()).hexdigest()[:16]


def as_pem(public_key: str) -> str:
    key = Ed25519PublicKey.from_public_bytes(b64decode(public_key))
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


class Signer:
    def __init__(self, secret: str) -> None:
        if len(secret) < _SHORTEST_SECRET:
            raise Invalid(f"the signing secret must have at least {_SHORTEST_SECRET} characters")
        self._key = Ed25519PrivateKey.from_private_bytes(sha256(secret.encode()).digest())
        self.public_key = b64encode(self._key.public_key().public_bytes_raw()).decode()
        self.key_id = key_id(self._key.public_key())

    def sign(self, hex_hash: str) -> str:
        return b64encode(self._key.sign(hex_hash.encode())).decode()
