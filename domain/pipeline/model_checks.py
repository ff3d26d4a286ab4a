"""Asks the language model about a sync's high-value records, one at a time and within limits."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from time import monotonic

from sqlalchemy import select

from domain.errors import RateLimited, Unavailable
from domain.ids import digest
from domain.language.model import LanguageModel
from domain.pipeline.records import doubts
from domain.pipeline.records.batch import Batch, Record, Verdict
from domain.pipeline.records.sanity import hold_doubted
from domain.pipeline.syncs import Sync
from domain.sources.correction import CORRECTION
from domain.store.assertions import Assertion
from domain.store.entity import Fields, Flag, is_by_model
from domain.throttle import Rate, Throttle
from models.database import Transaction
from models.syncs import quarantine

# The tenant's other syncs and edits wait meanwhile.
MOST_RECORDS = 20
MOST_SECONDS = 30


@dataclass(frozen=True)
class Checker:
    model: LanguageModel
    throttle: Throttle
    rate: Rate  # for each tenant


@dataclass
class ModelChecks:
    """Those of one sync. Without a checker, as in a dry run, only earlier verdicts count."""

    checker: Checker | None
    tenant_id: str
    today: date
    is_reviewed: bool  # a person sent it on from quarantine, and so overrules the model
    verdicts: dict[str, list[Flag]]  # by question
    made: int = 0
    skipped: int = 0
    failed: int = 0
    _seconds_spent: float = 0
    _limit: str | None = None  # that was reached
    _outage: str | None = None
    _failures: dict[str, None] = field(default_factory=dict)

    @classmethod
    async def load(cls, tx: Transaction, sync: Sync, checker: Checker | None) -> "ModelChecks":
        """A quarantined record is read anew by each import, but is not asked about again."""
        held = select(quarantine.c.verdict).filter_by(connector_id=sync.connector_id)
        verdicts = dict(await tx.scalars(held.where(quarantine.c.verdict.is_not(None))))
        is_reviewed = sync.importer == CORRECTION.name
        return cls(checker, str(tx.tenant_id), sync.scanned_at.date(), is_reviewed, verdicts)

    async def check(self, batch: Batch, stored: Mapping[str, Assertion]) -> None:
        if batch.is_edit or batch.private_to or batch.entity_type.is_graph:
            return
        for _, record in sorted(_due(batch, stored), key=lambda due: due[0], reverse=True):
            shown = doubts.shown_of(batch, record)
            asked = digest(record.entity_id, shown)
            flags = self.verdicts.get(asked)
            if flags is None and not self.is_reviewed:
                flags = await self._ask(batch.entity_type.name, shown)
            if flags is not None:
                self.verdicts[asked] = flags
                record.verdict = Verdict(asked, flags)
        if not self.is_reviewed:
            hold_doubted(batch)

    @property
    def metrics(self) -> dict[str, int]:
        return {
            "model_checks_made": self.made,
            "model_checks_skipped": self.skipped,
            "model_checks_failed": self.failed,
        }

    @property
    def warnings(self) -> Iterator[str]:
        for count, cause in ((self.skipped, self._limit), (self.failed, "; ".join(self._failures))):
            if count:
                yield f"{count:,} high-value records were not checked by the model: {cause}."

    async def _ask(self, type_: str, shown: Fields) -> list[Flag] | None:
        if self.checker is None:
            self._limit = "a dry run sends it nothing"
        elif opinion := await self._call(self.checker, type_, shown):
            return self._believe(opinion, shown)
        if self._outage:
            self._fail(self._outage)
        else:
            self.skipped += 1
        return None

    async def _call(self, checker: Checker, type_: str, shown: Fields) -> doubts.Opinion | None:
        """None ends the sync's calls, and leaves the cause in `_limit` or `_outage`."""
        if self._limit or self._outage:
            return None
        answered, started = self.made + self.failed, monotonic()
        if answered >= MOST_RECORDS:
            self._limit = f"a sync asks about at most {MOST_RECORDS}"
            return None
        try:
            async with asyncio.timeout(MOST_SECONDS - self._seconds_spent):
                await checker.throttle.count(checker.rate, self.tenant_id)
                messages = doubts.question(type_, shown, self.today)
                return await checker.model.answer(messages, doubts.Opinion)
        except RateLimited:
            self._limit = f"the tenant may make {checker.rate.most:,} requests to it a minute"
        except TimeoutError:
            if answered:
                self._limit = f"a sync waits for it for {MOST_SECONDS:g} s in all"
            else:
                self._outage = f"the language model did not answer within {MOST_SECONDS:g} s"
        except Unavailable as failure:
            self._outage = str(failure)
        finally:
            self._seconds_spent += monotonic() - started
        return None

    def _believe(self, opinion: doubts.Opinion, shown: Fields) -> list[Flag] | None:
        flags = doubts.flags_in(opinion, shown)
        if flags is None:
            self._fail("the language model named a field that it was not shown")
        else:
            self.made += 1
        return flags

    def _fail(self, cause: str) -> None:
        self.failed += 1
        self._failures[cause] = None


def add_model_flags(batch: Batch, stored: Mapping[str, Assertion]) -> None:
    """Those of a new verdict. Earlier ones stay until a value that they may rest on changes."""
    for record in batch.records:
        before = stored.get(record.entity_id)
        if flags := record.verdict.flags if record.verdict else _lasting(batch, before, record):
            record.flags = [*(record.flags or ()), *flags]


def _lasting(batch: Batch, before: Assertion | None, record: Record) -> list[Flag]:
    if before is None or not (flags := list(filter(is_by_model, before.flags or ()))):
        return []
    return flags if _shown(batch, before.fields).items() <= record.fields.items() else []


def _due(batch: Batch, stored: Mapping[str, Assertion]) -> Iterator[tuple[Decimal, Record]]:
    """The high-value records that say something new, each with its worth."""
    for record in batch.records:
        if not record.placeholder and (worth := doubts.worth(batch, record)) is not None:
            before = stored.get(record.entity_id)
            if not before or _shown(batch, before.fields) != _shown(batch, record.fields):
                yield worth, record


def _shown(batch: Batch, fields: Fields) -> Fields:
    return doubts.showable(batch.entity_type, fields)
