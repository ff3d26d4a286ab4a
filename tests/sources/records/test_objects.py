import json

import pytest

from domain.errors import UnreadableFile
from domain.sources.scan import ScanMode
from tests.sources.records.reading import accept, records, scan, table, values_of

ALDER = {"id": 1, "name": "Alder", "arr": 1.234, "address": {"city": "Leeds"}}
BIRCH = {"id": 2, "name": "Birch", "address": None}
WRAPPED = {
    "list": json.dumps([ALDER, BIRCH]),
    "lines": f"{json.dumps(ALDER)}\n\n{json.dumps(BIRCH)}\n",
    "envelope": json.dumps({"name": "Export", "data": [ALDER, BIRCH]}),
    "named": json.dumps({"count": 2, "companies": [ALDER, BIRCH]}),
    "pages": "\n".join(json.dumps({"results": [one]}) for one in (ALDER, BIRCH)),
}


def stripe(object, **values):
    return {"id": "x_1", "object": object, "livemode": True, "currency": "eur", **values}


def read(*objects):
    return records(json.dumps({"object": "list", "data": objects}), "page.json")


@pytest.mark.parametrize("wrapped", WRAPPED)
def test_records_read_the_same_however_they_are_wrapped(wrapped):
    assert records(WRAPPED[wrapped], "export.json") == [
        {"name": "Alder", "arr": {"amount": "1.234", "currency": None}, "city": "Leeds"},
        {"name": "Birch", "arr": None, "city": None},
    ]


def test_each_named_list_is_a_table():
    document = {"vendors": [{"name": "A", "city": "B"}], "leads": [{"email": "a@a.example"}]}
    assert [one.type for one in scan(json.dumps(document), "all.json").tables] == ["vendor", "lead"]


def test_a_record_with_a_list_of_its_own_is_one_record():
    order = {"orderNumber": "7", "total": {"amount": 5, "currency": "GBP"}, "items": [{"sku": "a"}]}
    assert records(json.dumps(order), "a.jsonl") == [
        {"number": "7", "amount": {"amount": "5", "currency": "GBP"}}
    ]


def test_one_page_of_several_removes_nothing():
    page = json.dumps({"data": [ALDER], "has_more": True})
    assert scan(page, "a.json", ScanMode.FULL).errors == ["a.json is one page of a longer list"]


def test_secrets_are_not_stored_at_any_depth():
    record = ALDER | {"login": {"api_key": "hunter1"}, "users": [{"password": "hunter2"}]}
    assert b"hunter" not in accept(json.dumps([record]), "a.json").part.content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"data": []}', "its list is empty"),
        ("[{}]", "its objects are empty"),
        (json.dumps([ALDER, 3]), "something that is no object"),
        (json.dumps(stripe("payout", amount=5)), "not payout"),
        (
            '[{"name": "A", "arr": "1,5"}, {"name": "B", "arr": "2.5"}]',
            "record 2: .*not written as",
        ),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(UnreadableFile, match=message):
        accept(content, "a.json")


@pytest.mark.parametrize(
    ("currency", "amount"), [("usd", "12.34"), ("jpy", "1234"), ("kwd", "1.234"), ("isk", "12.34")]
)
def test_stripes_amounts_are_in_minor_units_and_its_times_in_seconds(currency, amount):
    [payment] = read(stripe("charge", amount=1234, currency=currency, created=1_767_225_600))
    assert payment["amount"]["amount"] == amount
    assert payment["created_at"] == "2026-01-01T00:00:00+00:00"


def test_a_stripe_invoice_is_its_customers_and_is_due_what_remains():
    amounts = {"total": 1000, "amount_due": 1000, "amount_paid": 400, "amount_remaining": 600}
    [invoice] = read(stripe("invoice", account_name="Seller", customer={"id": "cus_1"}, **amounts))
    assert (invoice["account_id"], invoice["account_name"]) == ("cus_1", None)
    assert [invoice[name]["amount"] for name in ("amount", "amount_due")] == ["10", "6"]


def test_a_stripe_subscription_costs_the_sum_of_its_items():
    quarterly = {"interval": "month", "interval_count": 3}
    items = [
        {"quantity": quantity, "price": {"unit_amount": price, "recurring": quarterly}}
        for quantity, price in ((3, 1000), (1, 250))
    ]
    [one] = read(stripe("subscription", items={"data": items}))
    assert (one["amount"]["amount"], one["billing_interval"]) == ("32.5", "3 months")


def test_stripes_objects_in_a_table_are_not_read_as_major_units():
    with pytest.raises(UnreadableFile, match="minor units"):
        accept("id,object,amount,currency,livemode\nch_1,charge,1234,usd,true", type="payment")


def test_customer_is_an_id_in_stripes_own_table():
    text = "id,Date (UTC),Amount Due,Customer,Customer Name\nin_1,2026-01-05 10:00,4.50,cus_1,Alder"
    [invoice] = values_of(table(text))
    assert (invoice["account_id"], invoice["account_name"]) == ("cus_1", "Alder")
