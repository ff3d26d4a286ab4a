"""The fictional company's CRM, as CSV exports. Its dates follow the day of the first start."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple


class _Customer(NamedTuple):
    id: int
    name: str
    industry: str
    arr: int
    health: int
    days_to_renewal: int
    open_tickets: int

    @property
    def domain(self) -> str:
        return f"{self.name.lower().replace(' ', '-')}.example"


_CUSTOMERS = (
    _Customer(101, "Alder Freight", "Logistics", 184_000, 82, 24, 6),
    _Customer(102, "Birch Clinics", "Healthcare", 96_000, 91, 210, 1),
    _Customer(103, "Cedar Credit", "Finance", 240_000, 74, 55, 2),
    _Customer(104, "Dogwood Schools", "Education", 38_500, 68, 140, 0),
    _Customer(105, "Elm Outfitters", "Retail", 57_000, 88, 85, 1),
    _Customer(106, "Fir Energy", "Utilities", 132_000, 79, 300, 3),
    _Customer(107, "Ginkgo Studios", "Media", 21_000, 95, 175, 0),
    _Customer(108, "Hazel Hotels", "Hospitality", 74_000, 61, 260, 2),
)
_DESKS = (("Buying", "Procurement"), ("Admin", "Administration"), ("Billing", "Accounts payable"))
_TROUBLES = (
    "Exports time out",
    "Single sign-on loops",
    "Invoice shows the wrong plan",
    "Webhook deliveries are late",
    "Report totals differ",
    "Cannot invite a colleague",
)


def crm_export(today: date) -> dict[str, str]:
    def day(offset: int) -> date:
        return today + timedelta(offset)

    return {
        "companies.csv": as_csv(
            (
                "Company ID",
                "Name",
                "Domain",
                "Industry",
                "ARR (USD)",
                "Health Score",
                "Renewal Date",
            ),
            (
                (c.id, c.name, c.domain, c.industry, c.arr, c.health, day(c.days_to_renewal))
                for c in _CUSTOMERS
            ),
        ),
        "contacts.csv": as_csv(
            ("Email", "First Name", "Last Name", "Job Title", "Company ID"),
            (
                (f"{desk.lower()}@{c.domain}", desk, "Desk", job, c.id)
                for c in _CUSTOMERS
                for desk, job in _DESKS
            ),
        ),
        "deals.csv": as_csv(
            ("Deal Name", "Deal Stage", "Amount (USD)", "Close Date", "Company ID"),
            (
                (f"{c.name} {deal}", stage, amount, day(c.days_to_renewal + offset), c.id)
                for c in _CUSTOMERS
                for deal, stage, amount, offset in (
                    ("subscription", "Closed won", c.arr, -365),
                    ("renewal", "Negotiation", c.arr * 11 // 10, 0),
                )
            ),
        ),
        "tickets.csv": as_csv(
            ("Ticket ID", "Subject", "Status", "Company ID"),
            (
                (c.id * 10 + n, subject, "Open" if n < c.open_tickets else "Closed", c.id)
                for c in _CUSTOMERS
                for n, subject in enumerate(_TROUBLES[: c.open_tickets + 1])
            ),
        ),
    }


def billing_export(today: date) -> dict[str, str]:
    """Another system's word on two of the same customers, which makes them merge candidates."""
    billed = _CUSTOMERS[0], _CUSTOMERS[2]
    return {
        "accounts.csv": as_csv(
            ("Account ID", "Account Name", "Website", "Country"),
            ((f"B{c.id}", f"{c.name} Ltd", f"www.{c.domain}", "United Kingdom") for c in billed),
        ),
        "invoices.csv": as_csv(
            ("Invoice Number", "Account ID", "Amount (USD)", "Status", "Due Date"),
            (
                (f"INV-{c.id}-{n}", f"B{c.id}", c.arr // 4, status, today - timedelta(days))
                for c in billed
                for n, (status, days) in enumerate((("Paid", 110), ("Open", 20)), 1)
            ),
        ),
    }


def health_update() -> dict[str, str]:
    """A later export of one column, in which the first customer's health has fallen."""
    return {"companies.csv": as_csv(("Company ID", "Health Score"), [(_CUSTOMERS[0].id, 55)])}


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows((header, *rows))
    return text.getvalue()
