"""Evidence packs, bundles and the keys that signed them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from migrations.access import APPEND, READ, WRITE, protect
from migrations.columns import KEY, MOMENT, NOW, tenant_id


def create() -> None:
    op.create_table(
        "evidence_packs",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("finding_id", KEY, nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("previous_pack_id", KEY),
        sa.Column("previous_hash", sa.Text()),
        sa.Column("sealed_at", MOMENT, nullable=False),
        sa.Column("format_version", sa.Integer(), nullable=False),
        sa.Column("sections_json", sa.Text(), nullable=False),
        sa.Column("integrity_hash", sa.Text(), nullable=False),
        sa.Column("key_id", KEY, nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
        sa.UniqueConstraint("tenant_id", "finding_id", "sequence"),
    )
    protect("evidence_packs", api=READ, pipeline=APPEND)

    op.create_table(
        "evidence_bundles",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("finding_ids", JSONB, nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("statement", JSONB),
        sa.Column("key_id", KEY),
        sa.Column("signature", sa.Text()),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("evidence_bundles", api=APPEND, pipeline=WRITE)

    op.create_table(
        "signing_keys",
        tenant_id(),
        sa.Column("id", KEY, nullable=False),
        sa.Column("public_key", sa.Text(), nullable=False),
        sa.Column("first_used_at", MOMENT, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    protect("signing_keys", api=READ, pipeline=APPEND)
