"""Keyset pages. A cursor holds a row's sort values, so writes between pages shift nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Generic, TypeVar, cast

import orjson
from cachetools import LRUCache
from pydantic import TypeAdapter
from sqlalchemy import (
    ColumnElement,
    bindparam,
    func,
    literal_column,
    select,
    true,
    tuple_,
)

from domain.errors import Invalid
from domain.ids import digest
from models.base import AnyRow, AnySelect, Key
from models.database import Transaction
from models.reads import Read, few

T = TypeVar("T")

MAX_PAGE_SIZE = 200

# Stands for an id in a listing that is read for many parents in one statement.
EACH_PARENT: ColumnElement[str] = literal_column("parents.id", Key)
# The table that it runs through. Bind `parent_ids`.
PARENTS = func.unnest(few("parent_ids")).table_valued("id").render_derived(name="parents")

_LISTINGS_KEPT = 512
_LONGEST_KEPT = 1_000  # characters of arguments
_SHAPES_KEPT = 4  # of each: a count, a first page, a later one


@dataclass(frozen=True)
class Ordering:
    columns: Iterable[ColumnElement[Any]]  # never null, and unique together
    descending: bool = False

    @cached_property
    def tag(self) -> str:
        return digest([column.key for column in self.columns], self.descending)[:4]

    @cached_property
    def labels(self) -> dict[str, ColumnElement[Any]]:
        return {f"sort_{place}": key for place, key in enumerate(self.columns)}

    def clauses(self, columns: Iterable[ColumnElement[Any]] | None = None) -> list[Any]:
        return [key.desc() if self.descending else key for key in columns or self.columns]


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    places: Sequence[tuple[Ordering, AnyRow]]  # of each item
    has_next: bool

    def cursor(self, position: int) -> str:
        ordering, row = self.places[position]
        values = (getattr(row, name) for name in ordering.labels)
        return urlsafe_b64encode(orjson.dumps([ordering.tag, *values])).decode()


@dataclass(frozen=True)
class Listing(Generic[T]):
    """A filtered, ordered list that has not been read yet."""

    statement: AnySelect
    ordering: Ordering
    build: Callable[[AnyRow], T]
    then: "Listing[T] | None" = None  # what follows its end, such as rows with nothing to sort by

    def where(self, test: ColumnElement[bool]) -> "Listing[T]":
        then = self.then.where(test) if self.then else None
        return replace(self, statement=self.statement.where(test), then=then)

    async def count(self, tx: Transaction) -> int:
        [(own, *_)] = await tx.all(self._read(_counting))
        return int(own) + (await self.then.count(tx) if self.then else 0)

    async def page(self, tx: Transaction, first: int, after: str | None = None) -> Page[T]:
        if self.then and after is not None and _read_cursor(after)[0] != self.ordering.tag:
            return await self.then.page(tx, first, after)
        rows = await tx.all(self._read(_paging, first, after is not None), **self._last(after))
        page = self._page_of(rows, first)
        if self.then is None or page.has_next:
            return page
        rest = await self.then.page(tx, first - len(page.items))
        return Page([*page.items, *rest.items], [*page.places, *rest.places], rest.has_next)

    async def count_each(self, tx: Transaction, parent_ids: Collection[str]) -> dict[str, int]:
        rows = await tx.all(self._read(_counting_each), parent_ids=list(parent_ids))
        return {row[0]: row[1] for row in rows}

    async def page_each(
        self, tx: Transaction, parent_ids: Collection[str], first: int, after: str | None
    ) -> dict[str, Page[T]]:
        read, rows = self._read(_paging_each, first, after is not None), defaultdict(list)
        for row in await tx.all(read, parent_ids=list(parent_ids), **self._last(after)):
            rows[row.parent_id].append(row)
        return {parent_id: self._page_of(rows[parent_id], first) for parent_id in parent_ids}

    @cached_property
    def _reads(self) -> LRUCache[tuple[Hashable, ...], Read]:
        return LRUCache(_SHAPES_KEPT)

    def _read(self, shape: Callable[..., AnySelect], *arguments: Hashable) -> Read:
        key = (shape, *arguments)
        return self._reads.get(key) or self._reads.setdefault(key, Read(shape(self, *arguments)))

    def _page_of(self, rows: Sequence[AnyRow], first: int) -> Page[T]:
        shown = rows[:first]
        places = [(self.ordering, row) for row in shown]
        return Page(list(map(self.build, shown)), places, len(rows) > first)

    def _last(self, cursor: str | None) -> dict[str, Any]:
        """The sort values in a cursor, as `_paging` names them."""
        if cursor is None:
            return {}
        tag, values = _read_cursor(cursor)
        if tag != self.ordering.tag:
            raise _not_a_cursor()
        try:
            return {
                f"after_{name}": _reader_of(cast(Any, key.type).python_type).validate_python(value)
                for (name, key), value in zip(self.ordering.labels.items(), values, strict=True)
            }
        except (ValueError, TypeError) as error:
            raise _not_a_cursor() from error


def kept(build: Callable[..., Listing[T]], visibility: Hashable, *asked: Hashable) -> Listing[T]:
    """A listing with the statements that it has built. It may depend only on its arguments."""
    if len(repr(asked)) > _LONGEST_KEPT:  # or callers could fill the memory with their filters
        return build(visibility, *asked)
    return _kept(build, visibility, *asked)


@lru_cache(_LISTINGS_KEPT)
def _kept(build: Callable[..., Listing[T]], *arguments: Hashable) -> Listing[T]:
    return build(*arguments)


def _counting(listing: Listing[Any]) -> AnySelect:
    return select(func.count()).select_from(listing.statement.subquery())


def _counting_each(listing: Listing[Any]) -> AnySelect:
    return select(EACH_PARENT, _counting(listing).scalar_subquery()).select_from(PARENTS)


def _paging(listing: Listing[Any], first: int, is_after: bool) -> AnySelect:
    ordering = listing.ordering
    statement = (
        listing.statement.add_columns(*(key.label(name) for name, key in ordering.labels.items()))
        .order_by(*ordering.clauses())
        .limit(literal_column(str(int(first) + 1)))  # written out, so that the plan can be kept
    )
    if not is_after:
        return statement
    keys = tuple_(*ordering.columns)
    last = tuple_(*(bindparam(f"after_{n}", type_=key.type) for n, key in ordering.labels.items()))
    return statement.where(keys < last if ordering.descending else keys > last)


def _paging_each(listing: Listing[Any], first: int, is_after: bool) -> AnySelect:
    paging = _paging(listing, first, is_after).lateral()
    return (
        select(paging, EACH_PARENT.label("parent_id"))
        .select_from(PARENTS.join(paging, true()))
        .order_by(*listing.ordering.clauses([paging.c[name] for name in listing.ordering.labels]))
    )


@cache
def _reader_of(type_: Any) -> TypeAdapter[Any]:
    return TypeAdapter(type_)


def check_page_size(first: int) -> None:
    if not 0 <= first <= MAX_PAGE_SIZE:
        raise Invalid(f"first must be between 0 and {MAX_PAGE_SIZE}", field="first")


def _read_cursor(cursor: str) -> tuple[object, list[Any]]:
    try:
        tag, *values = orjson.loads(urlsafe_b64decode(cursor))
    except (ValueError, TypeError) as error:
        raise _not_a_cursor() from error
    return tag, values


def _not_a_cursor() -> Invalid:
    return Invalid("after is not a cursor of this list in this order", field="after")
