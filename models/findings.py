"""Findings, their revisions and groups, and the evidence packs that seal them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    SmallInteger,
    Text,
    UniqueConstraint,
)

from models.base import NOW, Json, Key, Moment, required, tenant_table

findings = tenant_table(
    "findings",
    Column("id", Key, primary_key=True),
    required("type", Key),
    required("entity_id", Key),
    Column("path_id", Key),
    required("group_id", Key),
    required("revision", Integer),
    required("digest", Text),  # of all that a new revision would differ in
    required("status", Text),
    required("triage", Text),
    required("severity", SmallInteger),
    required("rank", Integer),
    required("explanation", Text),
    required("advice", Json),
    required("platform_managed", Boolean),
    required("first_opened_at", Moment),
    required("opened_at", Moment),
    required("updated_at", Moment),
    Column("resolution", Text),
    Index("findings_by_rank", "tenant_id", "rank", "id"),
    Index("findings_by_entity", "tenant_id", "entity_id"),
    Index("findings_by_path", "tenant_id", "path_id"),
    Index("findings_by_group", "tenant_id", "group_id"),
)

finding_revisions = tenant_table(
    "finding_revisions",
    Column("finding_id", Key, primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    required("entity_id", Key),
    required("evaluated_at", Moment),
    required("rule_version", Integer),
    required("opened_at", Moment),
    required("group_id", Key),
    required("status", Text),
    required("triage", Text),
    required("severity", SmallInteger),
    required("rank", Integer),
    required("explanation", Text),
    required("advice", Json),
    Column("resolution", Text),
    Index("finding_revisions_by_entity", "tenant_id", "entity_id"),
)

# The revisions that have no pack yet.
pending_packs = tenant_table(
    "pending_packs",
    Column("evaluated_at", Moment, primary_key=True),
    Column("entity_id", Key, primary_key=True),
    Column("finding_id", Key, primary_key=True),
)

finding_decisions = tenant_table(
    "finding_decisions",
    Column("finding_id", Key, primary_key=True),
    Column("decided_at", Moment, primary_key=True),
    required("triage", Text),
    required("severity", SmallInteger),
    required("rank", Integer),
    required("decided_by", Text),
    Column("comment", Text),
    Column("proposed_by", Text),
    Column("expires_at", Moment),
)

# What evaluation remembers of each workload and identity.
finding_subjects = tenant_table(
    "finding_subjects",
    Column("entity_id", Key, primary_key=True),
    Column("baseline_at", Moment),
    Column("baseline_digest", Text),
    required("provisional", Boolean),  # taken before its identity was imported
    required("not_evaluable", Json),
)

posture_snapshots = tenant_table(
    "posture_snapshots",
    Column("taken_at", Moment, primary_key=True),
    required("counts", Json),
)

# The findings that share a root cause. Its figures count the active ones.
finding_groups = tenant_table(
    "finding_groups",
    Column("id", Key, primary_key=True),
    required("type", Key),
    required("title", Text),
    Column("cause_id", Key),
    required("severity", SmallInteger),
    required("rank", BigInteger),
    required("finding_count", Integer),
    required("entity_count", Integer),
    required("platform_managed", Boolean),
    Index("finding_groups_by_rank", "tenant_id", "rank", "id"),
)

evidence_packs = tenant_table(
    "evidence_packs",
    Column("id", Key, primary_key=True),
    required("finding_id", Key),
    required("sequence", Integer),
    Column("previous_pack_id", Key),
    Column("previous_hash", Text),
    required("sealed_at", Moment),
    required("format_version", Integer),
    required("sections_json", Text),  # the very text that was hashed
    required("integrity_hash", Text),
    required("key_id", Key),
    required("signature", Text),
    UniqueConstraint("tenant_id", "finding_id", "sequence"),  # a chain cannot fork
)

# A request to export some chains, and then the signed statement of their heads.
evidence_bundles = tenant_table(
    "evidence_bundles",
    Column("id", Key, primary_key=True),
    required("finding_ids", Json),
    required("requested_by", Text),
    Column("statement", Json),
    Column("key_id", Key),
    Column("signature", Text),
)

# The public halves only.
signing_keys = tenant_table(
    "signing_keys",
    Column("id", Key, primary_key=True),
    required("public_key", Text),
    required("first_used_at", Moment, server_default=NOW),
)
