"""Every setting, from `SPINE_*` environment variables. docs/settings.md describes them."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AnyHttpUrl,
    BaseModel,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.local.home import Home, default_home
from domain.connectors.registration import Registration
from domain.identity.addresses import SecureUrl


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class ProviderSettings(BaseModel, frozen=True, extra="forbid"):
    client_id: str
    client_secret: SecretStr
    url: SecureUrl | None = None
    api_url: SecureUrl | None = None
    label: str | None = None


SecretName = Literal["jwt_secret", "signing_secret", "encryption_secret"]
SECRET_NAMES: tuple[SecretName, ...] = get_args(SecretName)
Days = Annotated[int, Field(ge=0, le=36_500)]
ProviderName = Annotated[str, Field(pattern=r"^[a-z0-9_]+$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SPINE_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        hide_input_in_errors=True,
        frozen=True,
    )

    home: Path = Field(default_factory=default_home)
    database_url: SecretStr | None = None
    api_database_url: SecretStr | None = None
    pipeline_database_url: SecretStr | None = None
    dispatcher_database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    jwt_secret: SecretStr | None = None
    signing_secret: SecretStr | None = None
    encryption_secret: SecretStr | None = None
    retired_encryption_secret: SecretStr | None = None
    vendors: Annotated[dict[str, Registration], NoDecode] = {}
    outbound_hosts: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    billing_secret: SecretStr | None = None

    model_url: AnyHttpUrl | None = None
    model_name: str | None = None
    model_key: SecretStr | None = None
    model_timeout_seconds: PositiveFloat = 120
    model_tool_rounds: Annotated[int, Field(ge=0, le=10)] = 3
    model_requests_per_tenant: PositiveInt = 10

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_cutoff: Annotated[float, Field(ge=0, lt=1)] = 0.25

    passwords: bool = True
    providers: Annotated[dict[ProviderName, ProviderSettings], NoDecode] = {}
    public_url: SecureUrl | None = None
    return_urls: Annotated[list[SecureUrl], NoDecode, BeforeValidator(_split)] = []
    outside_issuer: SecureUrl | None = None  # an address, and so never the issuer "password"
    outside_audience: str | None = None
    outside_jwks_url: SecureUrl | None = None
    outside_tenant_claim: str = "tenant"

    sign_up: bool = True
    sign_up_plan: str | None = None
    sign_ups_per_hour: PositiveInt = 60
    allowed_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = []
    requests_per_address: PositiveInt = 100
    requests_per_credential: PositiveInt = 6_000
    max_request_bytes: PositiveInt = 1024 * 1024
    max_tokens: PositiveInt = 5_000
    max_depth: PositiveInt = 12
    max_aliases: PositiveInt = 50
    max_cost: PositiveInt = 1_000_000
    max_anonymous_cost: PositiveInt = 150_000
    max_variable_values: PositiveInt = 20_000
    max_socket_operations: PositiveInt = 100
    max_upload_bytes: PositiveInt = 512 * 1024 * 1024
    max_records: PositiveInt = 2_000_000
    max_nesting: PositiveInt = 64
    statement_timeout_seconds: PositiveInt = 30
    payload_retention_days: Days = 90
    feed_retention_days: Days = 30
    log_retention_days: Days = 90
    log_rotation_bytes: PositiveInt = 10 * 1024 * 1024
    api_connections: PositiveInt = 10
    worker_threads: PositiveInt = 3
    retry_backoff_seconds: NonNegativeFloat = 2
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning"] = "info"
    metrics_token: Annotated[SecretStr, Field(min_length=32)] | None = None
    metrics_on_loopback: bool = False  # local servers turn it on
    demo_token: SecretStr | None = None  # `serve --demo` passes it to the API, for browsers

    url: str | None = None
    token: SecretStr | None = None

    @property
    def return_pages(self) -> list[str]:
        """Where a trip to a provider or a vendor may end. The console is always one."""
        console = [f"{self.public_url.rstrip('/')}/"] if self.public_url else []
        return [*console, *self.return_urls]

    def secret(self, name: SecretName) -> str:
        """As it is set, or else as the home generated it. There is no default."""
        given: SecretStr | None = getattr(self, name)
        return given.get_secret_value() if given else Home(self.home).secret(name)

    def find_secret(self, name: SecretName) -> str | None:
        """Likewise, but without making one."""
        return self.secret(name) if getattr(self, name) else Home(self.home).find_secret(name)


def describe_problems(error: ValidationError) -> list[str]:
    return [
        f"SPINE_{'__'.join(one for one in problem['loc'] if isinstance(one, str)).upper()}: "
        f"{problem['msg']}"
        for problem in error.errors()
    ]
