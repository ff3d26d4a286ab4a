"""Reading evidence packs."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import orjson
from sqlalchemy import select

from domain.evidence.section import Section
from domain.ids import Prefix, derive_id
from domain.tenancy.visibility import Visibility
from models.bulk import select_among
from models.database import Transaction
from models.findings import evidence_packs, signing_keys


class Pack(NamedTuple):
    id: str
    finding_id: str
    sequence: int
    previous_pack_id: str | None
    previous_hash: str | None
    sealed_at: datetime
    format_version: int
    sections_json: str
    integrity_hash: str
    key_id: str
    signature: str

    @property
    def sections(self) -> Sequence[Section]:
        sections: list[Section] = orjson.loads(self.sections_json)
        return sections


class SigningKey(NamedTuple):
    id: str
    public_key: str
    first_used_at: datetime


def pack_id(finding_id: str, sequence: int) -> str:
    """A finding's revisions and its packs are numbered alike."""
    return derive_id(Prefix.PACK, finding_id, sequence)


async def load_packs(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Pack]:
    statement = select(*evidence_packs.c[Pack._fields]).where(visibility.of_graph())
    rows = await select_among(tx, statement, evidence_packs.c.id, ids)
    return {row.id: Pack._make(row) for row in rows}


async def load_signing_keys(tx: Transaction) -> list[SigningKey]:
    statement = select(*signing_keys.c[SigningKey._fields]).order_by(signing_keys.c.first_used_at)
    return list(map(SigningKey._make, await tx.all(statement)))
