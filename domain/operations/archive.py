"""A tenant's rows as one zip file, written as they are read. docs/operator.md has its form."""

from hashlib import sha256
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from sqlalchemy import Column, ColumnElement, LargeBinary, Table, Text, cast, func, select, text

from domain.audit import log as audit
from domain.operations.catalogue import tenant_tables
from domain.operations.tenants import within
from domain.tenancy.tenants import load_tenant
from models.database import Database, Transaction

FORMAT = "spine-tenant-archive"
FORMAT_VERSION = 1

_ROWS_AT_ONCE = 200
_SNAPSHOT = {"isolation_level": "REPEATABLE READ", "postgresql_readonly": True}


async def export_tenant(owner: Database, named: str, output: IO[bytes]) -> dict[str, Any]:
    """Gives the manifest. `output` need not be seekable."""
    async with within(owner, named) as tx:  # first, so that no export goes unrecorded
        audit.record(tx, audit.OPERATOR, "tenant.export", None, {})
    snapshots = Database(owner.engine.execution_options(**_SNAPSHOT))
    async with within(snapshots, named) as tx:
        manifest = await _heading(tx)
        with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            manifest["tables"] = {
                str(table.name): await _write_table(tx, archive, table, tenant_column)
                for table, tenant_column in sorted(tenant_tables(), key=lambda one: one[0].name)
            }
            archive.writestr("manifest.json", orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return manifest


async def _heading(tx: Transaction) -> dict[str, Any]:
    tenant, taken_at = await load_tenant(tx), await tx.scalar(select(func.now()))
    return {
        "format": FORMAT,
        "formatVersion": FORMAT_VERSION,
        "databaseRevision": await tx.scalar(text("SELECT version_num FROM alembic_version")),
        "tenant": {"id": str(tx.tenant_id), "slug": tenant.slug, "name": tenant.name},
        "takenAt": taken_at.isoformat(),
    }


async def _write_table(
    tx: Transaction, archive: ZipFile, table: Table, tenant_column: Column[Any]
) -> dict[str, Any]:
    kept = [column for column in table.c if not column.info.get("secret")]
    rows = select(*map(_printable, kept)).where(tenant_column == tx.tenant_id)
    ordered = rows.order_by(*table.primary_key).subquery()
    lines = select(cast(func.row_to_json(ordered.table_valued()), Text))
    has_payloads = any(isinstance(column.type, LargeBinary) for column in kept)
    at_once = {"yield_per": 1 if has_payloads else _ROWS_AT_ONCE}

    name, count, digest = f"tables/{table.name}.jsonl", 0, sha256()
    with archive.open(name, "w", force_zip64=True) as file:
        async with (await tx.connection()).stream_scalars(
            lines, execution_options=at_once
        ) as result:
            async for some in result.partitions():
                content = "".join(f"{line}\n" for line in some).encode()
                file.write(content)
                digest.update(content)
                count += len(some)
    return {
        "file": name,
        "rows": count,
        "sha256": digest.hexdigest(),
        "columns": [column.name for column in kept],
        "omittedColumns": [column.name for column in table.c if column.info.get("secret")],
    }


def _printable(column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, LargeBinary):
        return func.replace(func.encode(column, "base64"), "\n", "").label(column.name)
    return column
