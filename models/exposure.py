"""Whose data is where, and who can reach it. People write claims; evaluation derives the rest."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Text

from models.base import NOW, Key, Moment, required, tenant_table

# What a person said, in their words. Either side may not exist yet.
data_claims = tenant_table(
    "data_claims",
    Column("id", Key, primary_key=True),
    required("origin", Key),
    Column("source", Key),  # of a file's row: the list that the next such file replaces
    Column("line", Integer),
    Column("resource", Text),
    Column("source_system", Key),
    Column("account", Text),
    Column("tag", Text),
    required("stated_by", Text),
    required("stated_at", Moment, server_default=NOW),
    Index("data_claims_by_source", "tenant_id", "source"),
)

data_links = tenant_table(
    "data_links",
    Column("id", Key, primary_key=True),
    required("resource_id", Key),
    required("account_id", Key),  # a survivor, or `*` for every account
    required("record_id", Key),  # the account that was named, which may since have been merged
    required("named", Text),  # and what it was called
    required("origin", Key),
    required("basis", Key),  # a claim, or the connector whose graph has the edge
    Index("data_links_by_resource", "tenant_id", "resource_id"),
    Index("data_links_by_account", "tenant_id", "account_id"),
    Index("data_links_by_basis", "tenant_id", "basis"),
)

# Linked resources that are within reach together. Many findings share one set, so that no row is
# kept for each finding and account. Its id follows from its members; its figures are for ranking.
holder_sets = tenant_table(
    "holder_sets",
    Column("id", Key, primary_key=True),
    required("holds_everyone", Boolean),
    required("account_count", Integer),
    required("own_arr", Double),  # in the tenant's currency
    required("other_arr", Double),  # the largest sum in another
)

holder_set_members = tenant_table(
    "holder_set_members",
    Column("set_id", Key, primary_key=True),
    Column("resource_id", Key, primary_key=True),
    Index("holder_set_members_by_resource", "tenant_id", "resource_id"),
)

# The set that a subject, a path or a group of findings reaches, if it reaches any.
reached_sets = tenant_table(
    "reached_sets",
    Column("id", Key, primary_key=True),
    required("entity_id", Key),  # the subject, or a path's; empty for a group
    required("set_id", Key),
    Index("reached_sets_by_entity", "tenant_id", "entity_id"),
    Index("reached_sets_by_set", "tenant_id", "set_id"),
)

# The workloads, and identities without one, that are in `reached_sets`.
exposing_automations = tenant_table(
    "exposing_automations",
    Column("id", Key, primary_key=True),
    required("ownerless", Boolean),
    required("calls_model", Boolean),
    required("calls_outside", Boolean),
    required("platform_managed", Boolean),
)
