"""The providers and the outside issuer that the settings name."""

from redis.asyncio import Redis

from app.settings import ProviderSettings, Settings
from domain.errors import Invalid
from domain.identity.federation.flow import ProviderFlow
from domain.identity.federation.github import GITHUB, GitHubProvider
from domain.identity.federation.issuer import OutsideIssuer
from domain.identity.federation.key_sets import KeySet
from domain.identity.federation.oauth import Client, Provider
from domain.identity.federation.openid import GOOGLE, OpenIdProvider


def provider_flow(settings: Settings, redis: Redis) -> ProviderFlow:
    if settings.providers and not settings.public_url:
        raise Invalid("a provider needs SPINE_PUBLIC_URL")
    public_url = (settings.public_url or "").rstrip("/")
    providers = {
        name: _provider(name, given, f"{public_url}/auth/{name}/callback")
        for name, given in sorted(settings.providers.items())
    }
    return ProviderFlow(providers, public_url, settings.return_pages, redis)


def outside_issuer(settings: Settings) -> OutsideIssuer | None:
    name, audience = settings.outside_issuer, settings.outside_audience
    if name and audience and settings.outside_jwks_url:
        keys = KeySet(settings.outside_jwks_url)
        return OutsideIssuer(name, audience, keys, settings.outside_tenant_claim)
    if name or audience or settings.outside_jwks_url:
        raise Invalid(
            "set all of SPINE_OUTSIDE_ISSUER, SPINE_OUTSIDE_AUDIENCE and SPINE_OUTSIDE_JWKS_URL"
        )
    return None


def _provider(name: str, given: ProviderSettings, callback_url: str) -> Provider:
    client = Client(given.client_id, given.client_secret.get_secret_value(), callback_url)
    if name == "github":
        return GitHubProvider(given.label or "GitHub", client, given.url or GITHUB, given.api_url)
    is_google = name == "google"
    if not (is_google or given.url):
        raise Invalid(f"set SPINE_PROVIDERS__{name.upper()}__URL to the provider's issuer")
    label = given.label or name.replace("_", " ").title()
    return OpenIdProvider(label, client, given.url or GOOGLE, is_google=is_google)
