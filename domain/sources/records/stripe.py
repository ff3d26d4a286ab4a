"""The objects of Stripe's API, as records. Their amounts are in minor units."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

# Stripe's own exponents, which are not ISO's: it gives ISK, HUF and TWD two decimals.
_NO_DECIMALS = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf"
_THREE_DECIMALS = "bhd jod kwd omr tnd"
_DECIMALS = dict.fromkeys(_NO_DECIMALS.split(), 0) | dict.fromkeys(_THREE_DECIMALS.split(), 3)
_UNCERTAIN = "ugx"  # Stripe lists it both with and without decimals
_ADDRESS = ("line1", "line2", "city", "state", "postal_code", "country")


class Unsupported(Exception):
    pass


def as_record(item: Json) -> tuple[str, Json]:
    """Its type, and its values by field. The rest is left out: its headers would mislead."""
    if item["object"] not in _OBJECTS:
        readable = ", ".join(_OBJECTS)
        raise Unsupported(f"of Stripe's objects Spine reads {readable}, not {item['object'][:40]}")
    type_, particular = _OBJECTS[item["object"]]
    if item.get("deleted"):
        return type_, {"id": item.get("id"), "is_deleted": True}
    common = _same(item, "id", "description", "created", "metadata")
    return type_, common | particular(item)


def _customer(item: Json) -> Json:
    record = _same(item, "name", "email", "phone", "currency", "address")
    if "address" in item and item["address"] is None:  # a missing column would keep its old value
        record["address"] = dict.fromkeys(_ADDRESS)
    return record


def _product(item: Json) -> Json:
    return _same(item, "name", "active", "updated")


def _invoice(item: Json) -> Json:
    return _same(item, "number", "status", "currency", "due_date") | {
        "amount": _major(item.get("total"), item),
        "amount_due": _major(item.get("amount_remaining"), item),  # not Stripe's amount_due
        "amount_paid": _major(item.get("amount_paid"), item),
        "issued_on": item.get("effective_at") or _at(item, "status_transitions", "finalized_at"),
        "paid_at": _at(item, "status_transitions", "paid_at"),
        "account_id": _id(item.get("customer")),
        "account_name": item.get("customer_name"),  # Stripe's account_name is the seller's
    }


def _payment(item: Json) -> Json:
    return _same(item, "status", "currency") | {
        "amount": _major(item.get("amount"), item),
        "amount_refunded": _major(item.get("amount_refunded"), item),
        "method": _at(item, "payment_method_details", "type"),
        "account_id": _id(item.get("customer")),
        "invoice_id": _id(item.get("invoice")),
        "contact_email": item.get("receipt_email") or _at(item, "billing_details", "email"),
    }


def _subscription(item: Json) -> Json:
    lines = _at(item, "items", "data")
    lines = lines if isinstance(lines, list) else []
    first = lines[0] if lines else None
    count, unit = _interval(first)
    is_whole = not _at(item, "items", "has_more") and all(
        _interval(line) == (count, unit) for line in lines
    )
    return _same(item, "status", "currency", "start_date", "canceled_at") | {
        "amount": _major(_total(lines), item) if is_whole else None,
        "billing_interval": unit if count in (1, None) else f"{count} {unit}s",
        "quantity": _at(first, "quantity") if len(lines) == 1 else None,
        "renewal_date": item.get("current_period_end") or _at(first, "current_period_end"),
        "account_id": _id(item.get("customer")),
        "product_id": _id(_at(first, "price", "product")),
    }


def _interval(line: Any) -> tuple[Any, Any]:
    recurring = _at(line, "price", "recurring")
    return _at(recurring, "interval_count"), _at(recurring, "interval")


def _total(lines: list[Any]) -> int | None:
    """What one period costs before discounts. A tiered or metered price has no such figure."""
    factors = [(_at(line, "price", "unit_amount"), _at(line, "quantity")) for line in lines]
    if factors and all(isinstance(factor, int) for pair in factors for factor in pair):
        return sum(price * quantity for price, quantity in factors)
    return None


def _major(minor: Any, item: Json) -> str | None:
    if minor is None:
        return None
    currency = str(item.get("currency") or _UNCERTAIN).lower()
    if not isinstance(minor, int | float) or currency == _UNCERTAIN:
        return f"{minor} minor units"  # which is flagged as unreadable, and kept as it is
    return f"{Decimal(str(minor)).scaleb(-_DECIMALS.get(currency, 2)):f}"


def _same(item: Json, *keys: str) -> Json:
    return {key: item[key] for key in keys if key in item}


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _id(reference: Any) -> Any:
    """A request can have Stripe put the object itself in place of its id."""
    return reference.get("id") if isinstance(reference, dict) else reference


_OBJECTS: dict[str, tuple[str, Callable[[Json], Json]]] = {
    "customer": ("account", _customer),
    "product": ("product", _product),
    "invoice": ("invoice", _invoice),
    "charge": ("payment", _payment),
    "payment_intent": ("payment", _payment),
    "subscription": ("subscription", _subscription),
}
