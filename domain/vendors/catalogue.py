"""The vendor registry."""

from domain.vendors.endpoint import Endpoint
from domain.vendors.github import GitHub
from domain.vendors.hubspot import HubSpot
from domain.vendors.salesforce import Salesforce
from domain.vendors.signed_webhook import SignedWebhook
from domain.vendors.slack import Slack
from domain.vendors.stripe import Stripe
from domain.vendors.vendor import Vendor
from domain.vendors.zendesk import Zendesk

_LISTED: tuple[type[Vendor], ...] = (
    HubSpot,
    Salesforce,
    Zendesk,
    Stripe,
    GitHub,
    Slack,
    SignedWebhook,
    Endpoint,
)
VENDORS = {vendor.name: vendor for vendor in _LISTED}
