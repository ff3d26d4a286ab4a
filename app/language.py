"""The language model that the settings describe."""

from app.settings import Settings
from domain.errors import Invalid
from domain.language.model import LanguageModel
from domain.throttle import Rate


def language_model_of(settings: Settings) -> LanguageModel | None:
    if not (settings.model_url or settings.model_name):
        return None
    if not (settings.model_url and settings.model_name):
        raise Invalid("set both SPINE_MODEL_URL and SPINE_MODEL_NAME, or neither")
    return LanguageModel(
        url=str(settings.model_url).rstrip("/").removesuffix("/chat/completions"),
        name=settings.model_name,
        key=settings.model_key.get_secret_value() if settings.model_key else None,
        seconds=settings.model_timeout_seconds,
        tool_rounds=settings.model_tool_rounds,
    )


def model_rate_of(settings: Settings) -> Rate:
    """For each tenant. The API and the worker keep one count."""
    return Rate("requests to the language model", settings.model_requests_per_tenant, 60)
