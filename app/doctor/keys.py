"""Checks that the secrets are those that the stored data was made with."""

from sqlalchemy import select

from app.doctor.patient import Patient
from app.doctor.results import Result, fault, ok, some_of, warning
from app.gateway import vault_of
from app.settings import Settings
from domain.errors import SpineError
from domain.evidence.sealing import Signer
from domain.operations.tenants import list_tenants
from models.connectors import connectors
from models.database import Transaction
from models.findings import signing_keys


async def check_keys(patient: Patient) -> list[Result]:
    settings = patient.deployment.settings
    locked_out, other_key = [], []
    for tenant in await list_tenants(patient.owner):
        async with patient.owner.transaction(tenant.id) as tx:
            if not await _opens_its_secrets(tx, settings):
                locked_out.append(tenant.slug)
            if not await _has_signed_before(tx, settings):
                other_key.append(tenant.slug)
    problems = []
    if locked_out:
        message = f"SPINE_ENCRYPTION_SECRET does not open the connectors of {some_of(locked_out)}."
        advice = (
            "Set it as it was, or set the old one as SPINE_RETIRED_ENCRYPTION_SECRET and run "
            "`spine reseal`. If it is lost, they must be connected again."
        )
        problems.append(fault(message, advice))
    if other_key:
        message = f"SPINE_SIGNING_SECRET has signed none of the packs of {some_of(other_key)}."
        advice = "Set it as it was. If you meant to change it, give auditors the new public key."
        problems.append(warning(message, advice))
    return problems or [ok("The secrets fit the stored connectors and packs.")]


async def _opens_its_secrets(tx: Transaction, settings: Settings) -> bool:
    theirs = select(*connectors.c["credentials", "webhook_secret"])
    rows = await tx.all(theirs.where(connectors.c.tenant_id == tx.tenant_id))
    try:
        for sealed in (one for row in rows for one in row if one):
            if not settings.find_secret("encryption_secret"):
                return False
            vault_of(settings).open(tx.tenant_id, sealed)
    except SpineError:
        return False
    return True


async def _has_signed_before(tx: Transaction, settings: Settings) -> bool:
    used = await tx.scalars(select(signing_keys.c.id).filter_by(tenant_id=tx.tenant_id))
    try:
        return not used or Signer(settings.find_secret("signing_secret") or "").key_id in used
    except SpineError:
        return False
