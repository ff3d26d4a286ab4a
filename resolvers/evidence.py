"""Evidence packs."""

from datetime import datetime
from typing import Optional

import orjson
import strawberry
from strawberry.scalars import JSON

from domain.evidence import bundles, markdown, packs
from domain.evidence.sealing import as_pem
from domain.evidence.section import Section, cell_text
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.fields import FindingIds, Id, Node, given, resolver, stored
from resolvers.mutations import Payload, attempt
from resolvers.permissions import guarded


@strawberry.type(description="A table in a pack.")
class EvidenceTable:
    columns: list[str] = given("Its headings.")
    rows: list[list[str]] = given("Its cells, as plain text.")
    omitted_count: int = given("Rows that the pack leaves out.")


@strawberry.type(description="One section of a pack.")
class EvidenceSection:
    record: strawberry.Private[Section]
    name: str = given("Such as `blast_radius`.")
    title: str = given("Its heading.")
    text: list[str] = given("Its paragraphs, as plain text.")

    @resolver("The tables that follow them.")
    def tables(self) -> list[EvidenceTable]:
        return [
            EvidenceTable(
                columns=list(one["columns"]),
                rows=[list(map(cell_text, row)) for row in one["rows"]],
                omitted_count=one["omitted"],
            )
            for one in self.record["tables"]
        ]


@strawberry.type(description="The signed, unchangeable record of one revision of a finding.")
class EvidencePack(Node):
    record: strawberry.Private[packs.Pack]

    finding_id: strawberry.ID = stored("The finding whose chain it is in.")
    sequence: int = stored("Its place in that chain, from 1.")
    sealed_at: datetime = stored("When it was signed.")
    format_version: int = stored("Of the way in which it is hashed.")
    sections: JSON = stored("Its nine sections, exactly as they were hashed.")
    integrity_hash: str = stored("SHA-256 over its sections, its tenant and the previous hash.")
    previous_hash: str | None = stored("The integrity hash of the pack before it.")
    key_id: str = stored("Which of the `signingKeys` signed it.")
    signature: str = stored("Ed25519 over the integrity hash, in base64.")

    @resolver("The same sections, typed, for a page to show.")
    def contents(self) -> list[EvidenceSection]:
        return [
            EvidenceSection(record=one, name=one["name"], title=one["title"], text=[*one["text"]])
            for one in self.record.sections
        ]

    @resolver("The same sections, for people to read.")
    def markdown(self) -> str:
        return markdown.render(self.record)

    @resolver("The pack before it in the chain.")
    async def previous(self, info: Info) -> Optional["EvidencePack"]:
        return await find_pack(info, self.record.previous_pack_id)


@strawberry.type(description="The public half of a key that has signed this tenant's packs.")
class SigningKey:
    record: strawberry.Private[packs.SigningKey]

    id: str = stored("As packs name it.", name="keyId")
    public_key: str = stored("The raw Ed25519 key, in base64.")
    first_used_at: datetime = stored("When it signed its first pack.")

    @resolver("The same key, as `spine evidence verify` reads it.")
    def pem(self) -> str:
        return as_pem(self.record.public_key)


@strawberry.type(description="Whole chains of packs, which can be verified without Spine.")
class EvidenceBundle(Node):
    record: strawberry.Private[bundles.Bundle]

    @resolver("The bundle, as JSON text to save. Null for the moment until a worker has signed it.")
    async def document(self, info: Info) -> str | None:
        async with info.context.transaction() as tx:
            document = await bundles.bundle_document(tx, self.record)
        return orjson.dumps(document, option=orjson.OPT_SORT_KEYS).decode() if document else None


@strawberry.type(description="The outcome of asking for an export.")
class EvidenceBundlePayload(Payload):
    bundle: EvidenceBundle | None = given("Fetch it with `node` until it has a `document`.")


async def find_bundle(info: Info, id: str) -> EvidenceBundle | None:
    record = await info.context.load(bundles.load_bundles, id)
    return EvidenceBundle(record=record) if record else None


async def find_pack(info: Info, id: str | None) -> EvidencePack | None:
    record = await info.context.load(packs.load_packs, id)
    return EvidencePack(record=record) if record else None


@strawberry.type
class EvidenceQueries:
    @resolver("One evidence pack.")
    async def evidence_pack(self, info: Info, id: Id) -> EvidencePack | None:
        return await find_pack(info, id)

    @resolver("The keys that have signed this tenant's packs, the oldest first.")
    async def signing_keys(self, info: Info) -> list[SigningKey]:
        async with info.context.transaction() as tx:
            return [SigningKey(record=key) for key in await packs.load_signing_keys(tx)]


@strawberry.type
class EvidenceMutations:
    @guarded(
        "Export findings' packs. Anyone who can read them may; it goes in the audit log.",
        Ability.READ,
    )
    async def export_evidence(self, info: Info, ids: FindingIds) -> EvidenceBundlePayload:
        record, errors = await attempt(info, bundles.request_bundle, ids)
        bundle = EvidenceBundle(record=record) if record else None
        return EvidenceBundlePayload(bundle=bundle, user_errors=errors)
