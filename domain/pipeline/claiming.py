"""Saying whose data is where, and taking it back. The evaluation that follows makes the links."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select

from domain.audit import log as audit
from domain.errors import Forbidden, Invalid, NotFound
from domain.exposure.claims import Claim, Origin, load_claims, sees_exposure
from domain.exposure.links import find_problems
from domain.exposure.matching import Cause
from domain.ids import Prefix, derive_id
from domain.pipeline.requests import Request, start_request
from domain.pipeline.syncs import Sync
from domain.pipeline.writing import mark_outdated
from domain.registry.columns import header_key
from domain.registry.text import tidy
from domain.sources.records.link_lists import LONGEST_NAME
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.bulk import among, upsert_rows
from models.database import Transaction
from models.exposure import data_claims

MOST_CLAIMS = 100_000
MOST_TAG_RULES = 20
_ENTITY_ID = re.compile(r"[0-9a-f]{24}")
_AMBIGUITIES = {Cause.AMBIGUOUS_RESOURCE: "resource", Cause.AMBIGUOUS_ACCOUNT: "account"}
_ABSENCES = {Cause.UNKNOWN_RESOURCE: "resource", Cause.UNKNOWN_ACCOUNT: "account"}


async def link_data(
    tx: Transaction, member: Member, resource: str, account: str, source_system: str | None
) -> tuple[Claim, Sync | None]:
    """A name that fits nothing waits. An id that does, or a name that fits several, is refused."""
    await begin_claiming(tx, member)
    said = {"resource": _given(resource, "resource"), "account": _given(account, "account")}
    claim = new_claim(tx, member, Origin.MUTATION, **said, source_system=_system(source_system))
    for cause, message in (await find_problems(tx, [claim]))[claim.id]:
        if cause in _AMBIGUITIES:
            raise Invalid(f"{message}. Give its id", field=_AMBIGUITIES[cause])
        if _ENTITY_ID.fullmatch(said[side := _ABSENCES[cause]]):
            raise NotFound(f"there is no {side} with this id", field=side)
    return await _add(tx, member, claim)


async def add_tag_rule(
    tx: Transaction, member: Member, tag: str, source_system: str | None
) -> tuple[Claim, Sync | None]:
    await begin_claiming(tx, member)
    if not header_key(tag := _given(tag, "tag")):
        raise Invalid("a tag's key has a letter or a digit", field="tag")
    claim = new_claim(tx, member, Origin.TAG_RULE, tag=tag, source_system=_system(source_system))
    others = data_claims.c.tag.is_not(None) & (data_claims.c.id != claim.id)
    if await _count(tx, others) >= MOST_TAG_RULES:
        raise Invalid(f"a tenant has at most {MOST_TAG_RULES} tag rules", field="tag")
    return await _add(tx, member, claim)


async def remove_claims(
    tx: Transaction, member: Member, ids: Sequence[str] | None, source: str | None
) -> Sync | None:
    await begin_claiming(tx, member)
    if bool(ids) == bool(source):
        raise Invalid("give either ids or a source")
    named = among(data_claims.c.id, ids) if ids else data_claims.c.source == source
    removed = await tx.scalars(delete(data_claims).where(named).returning(data_claims.c.id))
    for missing in sorted(set(ids or ()).difference(removed)):
        raise NotFound(f"there is no claim {missing}", field="ids")
    if not removed:
        raise NotFound(f"no list has been imported as {source!r}", field="source")
    details = {"ids": ids, "source": source, "count": len(removed)}
    audit.record(tx, member.user_id, "data_claim.remove", None, details)
    return await relink(tx, member)


def check_may_claim(member: Member) -> None:
    member.require(Ability.TRIAGE)
    if not sees_exposure(member.visibility):
        raise Forbidden("only a member who sees accounts and the access graph may link them")


async def begin_claiming(tx: Transaction, member: Member) -> None:
    check_may_claim(member)
    await tx.lock("claims")


def new_claim(tx: Transaction, member: Member, origin: Origin, **said: Any) -> Claim:
    """Saying the same again, in whatever case and on whatever line, is the same claim."""
    claim = Claim("", origin, member.user_id, datetime.now(UTC), **said)
    words = (claim.resource, claim.source_system, claim.account, claim.tag)
    caseless = [one and one.casefold() for one in words]
    return claim._replace(id=derive_id(Prefix.CLAIM, tx.tenant_id, origin, claim.source, caseless))


async def save_claims(tx: Transaction, claims: Sequence[Claim]) -> None:
    await upsert_rows(tx, data_claims, Claim._fields, claims, overwrite=("line",))
    if await _count(tx) > MOST_CLAIMS:
        raise Invalid(f"a tenant has at most {MOST_CLAIMS:,} claims; a tag rule counts as one")


async def relink(tx: Transaction, member: Member) -> Sync | None:
    await mark_outdated(tx, (), {"resource": []})
    return await start_request(tx, member.user_id, Request.EVALUATION)


async def _add(tx: Transaction, member: Member, claim: Claim) -> tuple[Claim, Sync | None]:
    await save_claims(tx, [claim])
    said = {name: getattr(claim, name) for name in ("resource", "source_system", "account", "tag")}
    audit.record(tx, member.user_id, "data_claim.add", claim.id, said)
    stored = await load_claims(tx, member.visibility, [claim.id])
    return stored[claim.id], await relink(tx, member)


async def _count(tx: Transaction, *where: ColumnElement[bool]) -> int:
    return int(await tx.scalar(select(func.count()).select_from(data_claims).where(*where)))


def _given(text: str, field: str) -> str:
    if not 0 < len(text := tidy(text)) <= LONGEST_NAME:
        raise Invalid(f"{field} has 1 to {LONGEST_NAME:,} characters", field=field)
    return text


def _system(text: str | None) -> str | None:
    return None if text is None else _given(text, "sourceSystem")
