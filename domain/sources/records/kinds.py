"""What a table is a table of, from its headers and its name."""

import re
from collections.abc import Sequence

from domain.errors import Invalid
from domain.registry.columns import header_key, map_columns
from domain.registry.model import EntityType
from domain.registry.schema import Schema
from domain.sources.records.sheet import Sheet
from domain.sources.records.signature import Signature, header_keys

_DATA_DICTIONARY = Signature("field + description, field name + description, column name")

# Tables mention the types below them: a ticket its order, an order its contact, a contact its
# account. So the first tier that matches says what the table is of.
_PLAIN_SIGNS = {
    "ticket": Signature(
        "ticket id, ticket number, ticket name, ticket subject, ticket status, case id,"
        " case number, subject + requester, subject + requester id, subject + requester email,"
        " hs ticket priority"
    ),
    "opportunity": Signature(
        "deal name, deal stage, opportunity stage, stage name, opportunity name + stage"
    ),
}
_TIERS = (
    {
        "payment": Signature("payment id, transaction id, amount refunded, payment date + method"),
        "activity": Signature("who id, activity id, task id, subject + activity date"),
        "lead": Signature("lead id, is converted"),
        "purchase_order": Signature("po number + vendor, po number + supplier, po date"),
    },
    {"invoice": Signature("invoice number, invoice date, invoice id + due date, amount due")},
    {
        "subscription": Signature("subscription id, current period end"),
        "order": Signature("order id, order number, order date"),
    },
    {"product": Signature("sku, product code, unit price, list price, product + sales price")},
    {
        "ticket": Signature("subject + status, subject + priority, summary + status + priority"),
        "opportunity": Signature(
            "deal id, opportunity id, opportunity name, opportunity, deal, deal value,"
            " stage + amount, stage + value, stage + close date, amount + close date"
        ),
        "team_member": Signature("sales agent + manager"),
    },
)
# Any table of people looks like contacts, and any table about companies like accounts.
_FAINT_SIGNS = {
    "contact": Signature(
        "contact id, first name, last name, surname, given name, full name, job title,"
        " name + email + company, name + phone + company, name + email + account"
    ),
    "account": Signature(
        "industry, sector, employees, number of employees, annual revenue, arr, health score,"
        " renewal date, company domain name, name + domain, company + domain, name + website,"
        " company + website, company name + website, company name + domain, total spend,"
        " company name + customer id, company name + company id, account name + account id"
    ),
}
# Too common to go against a table's name.
_LAST_RESORT = {
    "contact": Signature("email, email address, contact name"),
    "account": Signature("account name, company name, company, account, organization, domain"),
}
# Names that are not a type's own. A CRM's tasks are activities, and its users may be anybody.
_OTHER_NAMES = {
    "opportunity": "opp pipeline",
    "contact": "people person",
    "account": "organization organisation org",
    "activity": "task event",
    "team_member": "team staff",
}
_VAGUE_NAMES = ("user", "class", "story", "objective")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def chosen_type(schema: Schema, chosen: str) -> EntityType:
    name = re.sub(r"[\s-]+", "_", chosen.strip().casefold())
    entity_type = next(filter(None, map(schema.find, _singulars(name))), None)
    if entity_type is None or entity_type.is_graph:
        names = ", ".join(one.name for one in schema.record_types)
        raise Invalid(f"{chosen!r} is not a type of record: those are {names}", field="type")
    return entity_type


def type_called(schema: Schema, name: str) -> EntityType | None:
    """The type with this name or alias, ignoring underscores and plurals as file names do."""
    types = schema.types.values()
    known = {header_key(word): one for one in types for word in (one.name, *one.aliases)}
    return next(filter(None, map(known.get, _singulars(header_key(name)))), None)


def is_data_dictionary(columns: Sequence[str]) -> bool:
    return _DATA_DICTIONARY.match(header_keys(columns))


def likely_types(schema: Schema, sheet: Sheet, *, is_alone: bool) -> list[str]:
    """One type if the table is clear, several if it is ambiguous, none if it gives no sign."""
    if sheet.type:
        return [sheet.type]
    keys = header_keys(sheet.columns)
    by_name = _types_by_name(schema)
    # One sheet of many may be a summary: its file's name says little, and so does "Company".
    named = _named_in(sheet.title or "", by_name)
    named = named or (_named_in(sheet.file, by_name) if is_alone else [])
    tiers = (_matching(tier, keys) for tier in _TIERS)
    shown = _matching(_PLAIN_SIGNS, keys) or _led_by(sheet.columns, by_name)
    shown = shown or next(filter(None, tiers), [])
    faint = _matching(_FAINT_SIGNS, keys)[:1]
    if not named:
        return shown or faint or (_matching(_LAST_RESORT, keys)[:1] if is_alone else [])
    if agreed := [name for name in named if name in shown]:
        return agreed[:1]
    rival = next(iter(shown or faint), named[0])
    return _weigh(schema, named[0], rival, sheet.columns, is_faint=not shown)


def fitting_types(schema: Schema, columns: Sequence[str]) -> list[str]:
    """The tenant's types, those with fields for the most columns first."""
    kept = [one for one in schema.record_types if one.name in schema.kept]
    return [one.name for one in sorted(kept, key=lambda one: -_fit(one, columns))]


def _weigh(
    schema: Schema, named: str, shown: str, columns: Sequence[str], *, is_faint: bool
) -> list[str]:
    """A table's name against its headers: the type to believe, or both."""
    if {named, shown} == {"account", "contact"}:
        # Accounts may well list a person's name, and people an industry. The first column tells.
        if named == "contact":
            agrees = not _LAST_RESORT["account"].match(header_keys(columns[:1]))
        else:
            agrees = header_key(columns[0]).startswith(("account", "company", "organi"))
        return [named] if agrees else [shown, named]
    ours, theirs = (_fit(schema.types[name], columns) for name in (named, shown))
    if named == shown or ours > theirs or (is_faint and 3 * ours >= 2 * theirs):
        return [named]
    return [shown] if 2 * ours < theirs else [shown, named]


def _fit(entity_type: EntityType, columns: Sequence[str]) -> int:
    return len(columns) - len(map_columns(entity_type, columns).unmapped)


def _matching(signs: dict[str, Signature], keys: frozenset[str]) -> list[str]:
    return [name for name, signature in signs.items() if signature.match(keys)]


def _types_by_name(schema: Schema) -> dict[str, str]:
    """Personal types are never assumed, since nobody else would see their records."""
    shared = [one for one in schema.record_types if not one.is_personal]
    names = {word: name for name, words in _OTHER_NAMES.items() for word in words.split()}
    names |= {alias: one.name for one in shared for alias in one.aliases}
    names = {word: name for word, name in names.items() if word not in _VAGUE_NAMES}
    return {header_key(word): name for word, name in names.items()} | {
        header_key(one.name): one.name for one in shared
    }


def _named_in(title: str, by_name: dict[str, str]) -> list[str]:
    """The last word first: "account contacts" are contacts, but "deals by account" are deals."""
    words = [word.lower() for word in _WORD.findall(re.split(r"[/\\]", title)[-1])]
    end = next((at for at, word in enumerate(words) if word in ("by", "for", "of", "per")), None)
    words = words[:end] if end and words[0] not in ("copy", "list", "export") else words
    phrases = (
        "".join(words[start:stop])
        for stop in range(len(words), 0, -1)
        for start in range(max(stop - 3, 0), stop)
    )
    return [by_name[one] for phrase in phrases for one in _singulars(phrase) if one in by_name]


def _led_by(columns: Sequence[str], by_name: dict[str, str]) -> list[str]:
    """A table that starts with "Risk ID" is of risks. Any table may start with an account."""
    lead = re.fullmatch(r"(.+?)(?:id|number|name)", header_key(columns[0]))
    name = by_name.get(lead[1]) if lead else None
    return [name] if name and name not in _FAINT_SIGNS else []


def _singulars(word: str) -> tuple[str, ...]:
    return word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)
