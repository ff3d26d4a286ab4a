"""Seals a pack for each revision of a finding, in the order that they were made."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import bindparam, delete, func, select, tuple_

from domain.evidence.contents import build_sections
from domain.evidence.dossier import Dossier, load_dossiers
from domain.evidence.packs import Pack, pack_id
from domain.evidence.sealing import FORMAT_VERSION, Signer, canonical, integrity_hash, pack_header
from models.bulk import insert_rows, select_among, upsert_rows
from models.database import Transaction
from models.findings import evidence_packs, pending_packs, signing_keys

PACKS_AT_ONCE = 5_000

_pending = pending_packs.c
_OLDEST = select(func.min(_pending.evaluated_at))
_IS_NEXT = _pending.evaluated_at == bindparam("oldest")
_NEXT = (
    select(*_pending["entity_id", "finding_id"])
    .where(_IS_NEXT)
    .order_by(*_pending["entity_id", "finding_id"])  # so that a subject's facts are loaded once
)
_DONE = delete(pending_packs).where(
    _IS_NEXT,
    tuple_(*_pending["entity_id", "finding_id"])
    <= tuple_(bindparam("last_entity"), bindparam("last_finding")),
)


async def publish_batch(tx: Transaction, signer: Signer) -> bool:
    """Whether more revisions are waiting."""
    oldest = await tx.scalar(_OLDEST)
    if oldest is None:
        return False
    taken = await tx.all(_NEXT.limit(PACKS_AT_ONCE), oldest=oldest)
    dossiers = await load_dossiers(tx, [row.finding_id for row in taken], oldest)
    packs = _seal(tx.tenant_id, dossiers, await _previous_hashes(tx, dossiers), signer)
    await register_key(tx, signer)
    await insert_rows(tx, evidence_packs, Pack._fields, packs)
    await tx.execute(_DONE, oldest=oldest, last_entity=taken[-1][0], last_finding=taken[-1][1])
    return await tx.scalar(_OLDEST) is not None


async def register_key(tx: Transaction, signer: Signer) -> None:
    key = [(signer.key_id, signer.public_key)]
    await upsert_rows(tx, signing_keys, ("id", "public_key"), key, overwrite=())


async def _previous_hashes(tx: Transaction, dossiers: Sequence[Dossier]) -> dict[str, str]:
    revisions = (dossier.revision for dossier in dossiers)
    ids = (pack_id(one.finding_id, one.revision - 1) for one in revisions if one.revision > 1)
    hashes = select(evidence_packs.c.finding_id, evidence_packs.c.integrity_hash)
    rows = await select_among(tx, hashes, evidence_packs.c.id, ids)
    return {row.finding_id: row.integrity_hash for row in rows}


def _seal(
    tenant_id: UUID, dossiers: Sequence[Dossier], previous_hashes: Mapping[str, str], signer: Signer
) -> Iterator[Pack]:
    sealed_at = datetime.now(UTC).replace(microsecond=0)
    for dossier, sections in zip(dossiers, build_sections(dossiers), strict=True):
        finding_id, sequence = dossier.revision.finding_id, dossier.revision.revision
        previous_hash = previous_hashes[finding_id] if sequence > 1 else None
        header = pack_header(tenant_id, finding_id, sequence, previous_hash, sealed_at)
        texts = list(map(canonical, sections))
        sealed = integrity_hash(header, texts)
        yield Pack(
            id=pack_id(finding_id, sequence),
            finding_id=finding_id,
            sequence=sequence,
            previous_pack_id=pack_id(finding_id, sequence - 1) if previous_hash else None,
            previous_hash=previous_hash,
            sealed_at=sealed_at,
            format_version=FORMAT_VERSION,
            sections_json=(b"[%b]" % b",".join(texts)).decode(),
            integrity_hash=sealed,
            key_id=signer.key_id,
            signature=signer.sign(sealed),
        )
