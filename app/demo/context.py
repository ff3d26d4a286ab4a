"""What the fictional company's people have written down: notes, goals, memories and documents."""

from datetime import date, timedelta

from app.cli.client import Client
from app.demo.crm import as_csv

# Each has its account's id in the CRM. The second disagrees with the CRM's ARR.
_MEMORIES = (
    ("101", "PREFERENCE", "They want a call, not an email, when an export fails."),
    ("101", "FACT", "They added forty seats in the spring. ARR is now $196k."),
    ("103", "DECISION", "No discount above 10% at this renewal."),
    ("106", "INSIGHT", "Their use doubles in the last week of each quarter."),
)
_DOCUMENTS = (
    (
        "101",
        "Alder Freight: service agreement",
        "# Ending the agreement\n\n"
        "Either party may terminate before the end of the term by giving 60 days' notice.\n\n"
        "# Service credits\n\n"
        "If exports fail on three days of a month, a tenth of that month's fee is refunded.",
    ),
    (
        "103",
        "Cedar Credit: data processing addendum",
        "# Sub-processors\n\n"
        "Customer data may not be sent to a language model without written consent.\n\n"
        "# Incidents\n\n"
        "Larkspur reports any unauthorised access to customer data within 48 hours.",
    ),
    (
        None,
        "Renewal playbook",
        "# Timing\n\nOpen the conversation 90 days before the contract ends.\n\n"
        "# Pricing\n\nA discount of more than 15% needs the approval of the finance team.",
    ),
)


def notes_export(today: date) -> dict[str, str]:
    moved_to = today + timedelta(120)
    notes = (
        ("Outage call", "Exports failed three times this week, and they are unhappy.", 101),
        ("Renewal", f"The renewal date moved to {moved_to:%d %B %Y}. Legal is content.", 103),
        ("Quarterly review", "Two more clinics open soon. If they join, ARR is $120k.", 102),
        ("Check-in", "All is well. Headcount is now 340.", 105),
    )
    rows = ((n, *note, "yes") for n, note in enumerate(notes, 1))
    return {"notes.csv": as_csv(("Note ID", "Title", "Body", "Company ID", "Shared"), rows)}


def goals_export(today: date) -> dict[str, str]:
    goals = (
        ("Move every depot to the new exports", "At risk", 35, 20, 101),
        ("Train the front desks", "On track", 70, 45, 102),
        ("Turn on single sign-on", "Done", 100, -10, 103),
    )
    return {
        "goals.csv": as_csv(
            ("Goal ID", "Goal", "Status", "Progress", "Due Date", "Company ID"),
            (
                (n, name, status, progress, today + timedelta(days), account)
                for n, (name, status, progress, days, account) in enumerate(goals, 1)
            ),
        ),
    }


def keep_memories_and_documents(client: Client) -> None:
    accounts = {one["sourceId"]: one["id"] for one in client.run("account_ids")["nodes"]}
    for account, kind, text in _MEMORIES:
        memory = {"entityId": accounts[account], "kind": kind, "text": text}
        client.mutate("create_memory", input=memory)
    for about, title, text in _DOCUMENTS:
        document = {"title": title, "text": text, "entityIds": [accounts[about]] if about else []}
        client.mutate("create_document", input=document)
