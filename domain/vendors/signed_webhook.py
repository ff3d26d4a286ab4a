"""Any other source, which sends its records itself, signed as Standard Webhooks are."""

from base64 import b64encode
from secrets import token_bytes

from standardwebhooks import Webhook, WebhookVerificationError

from domain.errors import Unauthenticated
from domain.vendors.vendor import Vendor
from domain.vendors.webhooks import Delivery


class SignedWebhook(Vendor):
    name = "webhook"
    label = "A signed webhook"
    token_help = None

    @classmethod
    def verify(cls, delivery: Delivery, secret: str) -> str:
        headers = dict(delivery.headers)
        try:
            Webhook(secret).verify(delivery.body, headers, json_parse=False)
        except (WebhookVerificationError, ValueError, OverflowError) as error:
            raise Unauthenticated("the signature is missing, wrong or stale") from error
        return f"{headers['webhook-id']}.{float(headers['webhook-timestamp']):.0f}"


def new_signing_secret() -> str:
    return f"whsec_{b64encode(token_bytes(32)).decode()}"
