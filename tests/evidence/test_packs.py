from base64 import b64decode
from hashlib import sha256

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from domain.evidence import publishing
from domain.evidence.markdown import escape
from domain.findings import evaluation
from tests.harness.graphs import automation, automations, edge, graph, node, owned

PACK = """findingId sequence sealedAt formatVersion sections integrityHash previousHash keyId
    signature markdown"""
TIMELESS = ("authority", "blast_radius", "chain_and_egress", "remediation")
SENSITIVE = 'types: ["reachable_sensitive_domain"], onPaths: false'


def canonical_hash(value):
    return sha256(rfc8785.dumps(value)).hexdigest()


async def test_each_revision_is_sealed_in_a_chain_that_the_documented_method_verifies(acme):
    awkward = node("payroll", "workload") | {"displayName": 'Lön "€" \U0001f4b6\u2028\x7f'}
    for sensitivity in ("restricted", "internal"):
        await acme.ingest(graph([*automation(sensitivity=sensitivity), awkward]))

    selection = f"evidencePack {{ {PACK} previous {{ {PACK} previous {{ id }} }} }}"
    [finding] = await acme.findings(SENSITIVE, selection)
    [key] = await acme.query("{ signingKeys { keyId publicKey } }")

    last, first = finding["evidencePack"], finding["evidencePack"]["previous"]
    assert (first["previous"], first["previousHash"]) == (None, None)
    assert last["previousHash"] == first["integrityHash"]
    for pack in (first, last):
        header = ("formatVersion", "findingId", "sequence", "previousHash")
        covered = {name: pack[name] for name in header} | {
            "tenantId": str(acme.tenant_id),
            "sealedAt": pack["sealedAt"].replace("+00:00", "Z"),
            "sectionHashes": list(map(canonical_hash, pack["sections"])),
        }
        assert (canonical_hash(covered), key["keyId"]) == (pack["integrityHash"], pack["keyId"])
        public_key = Ed25519PublicKey.from_public_bytes(b64decode(key["publicKey"]))
        public_key.verify(b64decode(pack["signature"]), pack["integrityHash"].encode())
    assert "| payroll-data | read | restricted |" in first["markdown"]
    assert "| payroll-data | read | internal |" in last["markdown"]
    assert "Resolved. The rule no longer fires." in last["markdown"]


async def test_small_batches_give_the_same_findings_and_packs(acme, globex, monkeypatch):
    shared = [edge(f"job{number}-identity", "HAS_ROLE", "job0-role") for number in (1, 2)]
    scan = graph([*automations(3, sensitivity="restricted"), *shared, *owned("job1", "ann")])

    async def told(workspace):
        await workspace.ingest(scan)
        found = await workspace.findings("", "explanation advice evidencePack { sections }")
        for finding in found:  # the other sections name the tenant's own ids and times
            sections = finding.pop("evidencePack")["sections"]
            finding["pack"] = [one for one in sections if one["name"] in TIMELESS]
        return sorted(found, key=repr)

    at_once = await told(acme)
    monkeypatch.setattr(evaluation, "SUBJECTS_AT_ONCE", 1)
    monkeypatch.setattr(publishing, "PACKS_AT_ONCE", 4)

    assert len(at_once) > 8
    assert await told(globex) == at_once


async def test_a_pack_has_nine_sections_and_none_is_blank(acme):
    await acme.ingest(graph([node("idle", "workload")]))

    [finding] = await acme.findings('types: ["ownership_unknown"]', "evidencePack { sections }")

    sections = finding["evidencePack"]["sections"]
    assert len(sections) == 9
    assert all(section["text"] or section["tables"] for section in sections)


@given(st.text(alphabet="ab1 \n\\`*_[]()<>!#|~&;:/.-+=@$w", min_size=1).filter(str.strip))
def test_any_name_stays_text_in_markdown(text):
    _, inline, _ = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(escape(text))

    assert {token.type for token in inline.children} == {"text"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())
