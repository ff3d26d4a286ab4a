"""Create the roles and every table, with its indexes, rights and row-level security."""

from migrations.first import (
    assistant,
    authority,
    connectors,
    evidence,
    exposure,
    files,
    findings,
    jobs,
    knowledge,
    matching,
    members,
    monitoring,
    plans,
    review,
    roles,
    search,
    signals,
    spine,
    sql_views,
    syncs,
    tenancy,
    workspace,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    # Each comes after those that it refers to.
    roles.create()
    tenancy.create()
    members.create()
    plans.create()
    jobs.create()
    syncs.create()
    files.create()
    spine.create()
    authority.create()
    review.create()
    findings.create()
    evidence.create()
    exposure.create()
    matching.create()
    signals.create()
    workspace.create()
    connectors.create()
    knowledge.create()
    search.create()
    assistant.create()
    sql_views.create()
    monitoring.create()
