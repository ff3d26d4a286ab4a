"""Where this installation's servers are, and how each process signs in to PostgreSQL."""

import hmac
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import SecretStr
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from app.databases import open_database
from app.local.children import Child
from app.local.home import Home
from app.local.servers import LocalServers, local_servers
from app.settings import Settings
from domain.errors import Invalid
from models.roles import Role, is_confined


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    children: list[Child] = field(default_factory=list)  # the local servers, if we started them

    @property
    def redis_url(self) -> str:
        return _required(self.settings.redis_url, "SPINE_REDIS_URL")

    @property
    def owner_url(self) -> URL:
        return _parse(self.settings.database_url, "SPINE_DATABASE_URL")

    def url_for(self, role: Role) -> URL:
        """As it is set, or else a login whose password follows from the owner's."""
        setting = f"{role.name.lower()}_database_url"
        given: SecretStr | None = getattr(self.settings, setting)
        if given or not self.settings.database_url:
            return _parse(given, f"SPINE_{setting.upper()} or SPINE_DATABASE_URL")
        owner = self.owner_url
        user = f"{(owner.database or owner.username or '')[:40]}_{role.name.lower()}_login"
        secret = owner.password or Home(self.settings.home).secret("database")
        password = hmac.digest(secret.encode(), user.encode(), "sha256").hex()
        return owner.set(
            username=user, password=password, database=owner.database or owner.username
        )

    async def check_login(self, role: Role) -> None:
        """Refuse to run with more rights than the role's, which would void tenant isolation."""
        url = self.url_for(role)
        async with open_database(url) as database, database.engine.connect() as connection:
            if not await is_confined(connection, role):
                raise Invalid(
                    f"the database user {url.username} must be a member of {role} and "
                    "no other Spine role, and neither a superuser nor the tables' owner"
                )


@contextmanager
def deployed(settings: Settings, say: Callable[[str], None]) -> Iterator[Deployment]:
    """The servers that the settings name, or else the home's local ones."""
    if has_server_urls(settings):
        yield Deployment(settings)
        return
    with local_servers(Home(settings.home), say) as servers:
        yield on_local_servers(settings, servers)


def on_local_servers(settings: Settings, servers: LocalServers) -> Deployment:
    urls = {"database_url": servers.database_url, "redis_url": servers.redis_url}
    secrets = {name: SecretStr(url) for name, url in urls.items()}
    local = settings.model_copy(update={"metrics_on_loopback": True, **secrets})
    return Deployment(local, servers.children)


def has_server_urls(settings: Settings) -> bool:
    return any(value for name, value in settings if name.endswith(("database_url", "redis_url")))


def _required(value: SecretStr | None, name: str) -> str:
    if value is None:
        raise Invalid(f"set {name}, or unset the other server URLs to use local servers")
    return value.get_secret_value()


def _parse(value: SecretStr | None, name: str) -> URL:
    try:
        return make_url(_required(value, name))
    except (ArgumentError, ValueError):
        raise Invalid(f"{name} must look like postgresql://user:password@host/database") from None
