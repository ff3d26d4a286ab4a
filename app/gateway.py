"""The way out to vendors that the settings describe."""

from app.settings import Settings
from domain.connectors.gateway import Gateway
from domain.connectors.vault import Vault
from domain.errors import Invalid
from domain.vendors.catalogue import VENDORS
from domain.vendors.outbound import AllowList


def gateway_of(settings: Settings) -> Gateway:
    for name in settings.vendors.keys() - VENDORS.keys():
        raise Invalid(f"SPINE_VENDORS__{name.upper()}: the vendors are {', '.join(VENDORS)}")
    return Gateway(
        vault=vault_of(settings),
        registrations=settings.vendors,
        public_url=(settings.public_url or "").rstrip("/"),
        return_urls=settings.return_pages,
        most_records=settings.max_records,
        outbound=AllowList.of(settings.outbound_hosts),
    )


def vault_of(settings: Settings) -> Vault:
    retired = settings.retired_encryption_secret
    return Vault(
        settings.secret("encryption_secret"), [retired.get_secret_value()] if retired else []
    )
