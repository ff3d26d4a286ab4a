import pytest

from domain.errors import Invalid, UnreadableFile
from domain.sources.records.choices import InDoubt
from tests.sources.records.reading import accept, table


def with_a_row(header):
    return header + "\n" + ",".join("1" for _ in header.split(",")) + "\n"


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("export.csv", "Name,Domain", "account"),
        ("export.csv", "Id,ARR", "account"),
        ("export.csv", "Name,Email,Industry", "account"),
        ("MyAccounts.csv", "Id,Name", "account"),
        ("accounts.csv", "Company,First name,Last name,ARR", "account"),
        ("export.csv", "Name,Email", "contact"),
        ("customers.csv", "Customer ID,First name,Company,Industry", "contact"),
        ("account_contacts.csv", "Name,Email,Industry", "contact"),
        ("export.csv", "Name,Company,Stage,Amount,Contact ID", "opportunity"),
        ("product_feedback.csv", "Ticket ID,Order ID,Deal ID,Subject", "ticket"),
        ("export.csv", "Id,Subject,Status,Priority", "ticket"),
        ("company.csv", "Deal name,Amount", "opportunity"),
        ("deals by account.csv", "Name,Account,Amount", "opportunity"),
        ("export.csv", "Order ID,Company,Amount", "order"),
        ("export.csv", "SKU,Name,Description", "product"),
        ("export.csv", "Invoice number,Order ID,Amount due", "invoice"),
        ("export.csv", "id,Customer ID,Plan,Current Period End (UTC)", "subscription"),
        ("export.csv", "Risk ID,Account,Severity", "risk"),
        ("vendors.csv", "Name,Website", "vendor"),
        ("leads.csv", "First name,Last name,Email", "lead"),
        ("PurchaseOrders.csv", "Number,Supplier,Total", "purchase_order"),
        ("contracts.csv", "Title,Company,Renewal date", "contract"),
        ("tasks.csv", "Subject,Due date", "activity"),
    ],
)
def test_the_type_follows_from_headers_and_name(name, header, expected):
    assert table(with_a_row(header), name).type == expected


@pytest.mark.parametrize(
    ("name", "header", "first_choices"),
    [
        ("export.csv", "Name,Severity,Mitigation", ["risk"]),
        ("export.csv", "Id,Name", ["account", "contact"]),
        ("contacts.csv", "Company,Domain,Industry", ["account", "contact"]),
        ("notes.csv", "Title,Body", ["article", "note"]),  # nobody else would see a note
    ],
)
def test_a_type_in_doubt_is_asked_about(name, header, first_choices):
    with pytest.raises(InDoubt, match=f"{name}: its (rows|headers)") as doubt:
        accept(with_a_row(header), name)
    [question] = doubt.value.questions
    assert (question.setting, question.choices[: len(first_choices)]) == ("type", first_choices)


@pytest.mark.parametrize("chosen", [None, "account"])
def test_a_data_dictionary_is_never_records(chosen):
    with pytest.raises(UnreadableFile, match=r"^accounts fields\.csv: "):
        accept(with_a_row("Table,Field,Description"), "accounts fields.csv", type=chosen)


@pytest.mark.parametrize("chosen", ["account", "Company", "companies", "accounts"])
def test_a_chosen_type_wins(chosen):
    assert table(with_a_row("Name,Website"), "vendors.csv", type=chosen).type == "account"


def test_a_chosen_type_must_be_a_record_type_that_fits():
    with pytest.raises(Invalid, match="those are account, contact"):
        accept(with_a_row("Name,Website"), type="role")
    with pytest.raises(UnreadableFile, match="no header names a field"):
        accept(with_a_row("Colour,Weight"), type="deal")


@pytest.mark.parametrize(
    ("header", "vendor"),
    [
        ("Record ID,Company name,Create Date", "hubspot"),
        ("Id,Name,StageName", "salesforce"),
        ("id,Email,Name,Created (UTC),Total Spend,Payment Count", "stripe"),
        ("Id,Subject,Requester,Assignee,Group", "zendesk"),
    ],
)
def test_a_vendor_is_known_by_its_headers(header, vendor):
    assert accept(with_a_row(header)).source == vendor


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("Key_Accounts_2026-03-01.CSV", "key_accounts"),
        ("key_accounts-20260401T0930.csv.gz", "key_accounts"),
        ("2026-03 key_accounts (2).csv", "key_accounts"),
        ("Copy of key_accounts 01.03.2026 - Copy.csv", "key_accounts"),
        ("out/key_accounts March 2026 copy 2.csv", "key_accounts"),
        ("key_accounts_Q1_2026.csv", "key_accounts"),
        ("marketing: top 100.csv", "marketing-top 100"),
        ("copyright_office365.csv", "copyright_office365"),
        ("2026-03-01.csv", "records"),
    ],
)
def test_next_months_file_has_this_months_source(name, source):
    assert accept(with_a_row("Company,ARR"), name).source == source
