"""`spine serve`: every part, on this machine, under one command."""

import os
import re
import socket
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress

import httpx

from app.cli.client import client_for
from app.cli.operator import admit, migrate_database, on_database
from app.cli.terminal import CommandError, out, say
from app.demo.loading import COMPANY, load_demo
from app.deployment import Deployment, deployed, has_server_urls
from app.local.children import Child, stopping_on_signals, supervise
from app.local.home import Home
from app.local.sign_in import SignIn, offered
from app.settings import Settings
from app.web import console
from domain.tenancy.tenants import TenantSettings
from models.roles import Role

HOST = "127.0.0.1"
_USER = "operator"
_TOKEN_DAYS = 365
_START_SECONDS = 60
_SECRET_SETTING = re.compile(
    r"SPINE_(?!VENDORS__)(PROVIDERS.*|.*(DATABASE_URL|REDIS_URL|SECRET|TOKEN))", re.I
)


def serve(settings: Settings, port: int, demo: bool) -> None:
    home = Home(settings.home)
    with stopping_on_signals(), ExitStack() as stack:
        deployment = stack.enter_context(deployed(settings, say))
        if not deployment.children and not has_server_urls(settings):
            raise CommandError(f"Spine is already running in {home.path}. Set another SPINE_HOME.")
        port = _free(port)
        migrate_database(deployment)
        tokens = {"local": on_database(admit(deployment, "local", _USER, _TOKEN_DAYS))}
        if demo:
            fictional = TenantSettings(fictional=True)
            tokens["demo"] = on_database(
                admit(deployment, "demo", _USER, _TOKEN_DAYS, name=COMPANY, settings=fictional)
            )
        worker = stack.enter_context(_worker(deployment))
        api = stack.enter_context(_api(deployment, port, tokens.get("demo")))
        sign_in = SignIn(url=f"http://{HOST}:{port}", tokens=tokens)
        stack.enter_context(offered(home, sign_in))
        _wait_for(sign_in.url, api, worker)
        if demo:
            with client_for(sign_in.url, tokens["demo"]) as client:
                load_demo(client, say)
        _welcome(sign_in)
        supervise([*deployment.children, worker, api], say, settings.log_rotation_bytes)


def _free(port: int) -> int:
    """The port, or any free one for 0."""
    try:
        with socket.create_server((HOST, port)) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CommandError(f"Cannot listen on port {port}: {cause}. Try --port.") from error


def _api(deployment: Deployment, port: int, demo_token: str | None) -> Child:
    billing, metrics = deployment.settings.billing_secret, deployment.settings.metrics_token
    secrets = {
        "jwt_secret": deployment.settings.secret("jwt_secret"),
        "billing_secret": billing.get_secret_value() if billing else None,
        "demo_token": demo_token,
        "metrics_token": metrics.get_secret_value() if metrics else None,
        "metrics_on_loopback": str(deployment.settings.metrics_on_loopback),
    }
    for name, value in os.environ.items():
        if name.upper().startswith("SPINE_PROVIDERS__"):
            secrets[name.upper().removeprefix("SPINE_")] = value
    return _child(deployment, ["api", "--port", str(port)], (Role.API,), secrets)


def _worker(deployment: Deployment) -> Child:
    secrets = {"signing_secret": deployment.settings.secret("signing_secret")}
    return _child(deployment, ["worker"], (Role.PIPELINE, Role.DISPATCHER), secrets)


def _child(
    deployment: Deployment,
    command: list[str],
    roles: tuple[Role, ...],
    secrets: Mapping[str, str | None],
) -> Child:
    """A child gets its own credentials and no others."""
    settings = deployment.settings
    retired = settings.retired_encryption_secret
    given = {
        "redis_url": deployment.redis_url,
        "encryption_secret": settings.secret("encryption_secret"),
        "retired_encryption_secret": retired.get_secret_value() if retired else None,
        # A line for each sync would bury the welcome.
        "log_level": settings.log_level if "log_level" in settings.model_fields_set else "warning",
        **secrets,
    }
    for role in roles:
        url = deployment.url_for(role).render_as_string(hide_password=False)
        given[f"{role.name}_database_url"] = url
    environment = {
        name: value for name, value in os.environ.items() if not _SECRET_SETTING.fullmatch(name)
    }
    environment |= {f"SPINE_{name.upper()}": value for name, value in given.items() if value}
    # -P, or a folder called `app` or `graphql` in the working directory would be imported.
    return Child(command[0], [sys.executable, "-P", "-m", "app.cli", *command], environment)


def _wait_for(url: str, *children: Child) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False) as http:
        while time.monotonic() < deadline:
            for child in children:
                if child.exit_code is not None:
                    raise CommandError(f"The {child.name} stopped as it started; see above.")
            with suppress(httpx.TransportError):
                http.get(f"{url}/health")
                return
            time.sleep(0.05)
    raise CommandError(f"The API did not answer within {_START_SECONDS} seconds.")


def _welcome(sign_in: SignIn) -> None:
    out.print(f"\nSpine is ready at {sign_in.url}/", style="bold green")
    out.print(f"The API, and GraphiQL: {sign_in.url}/graphql")
    if not console.is_built():
        out.print(f"\nThe console was not built. {console.build_failure().strip()}", style="yellow")
    if "demo" in sign_in.tokens:
        out.print(f"\nThe demo: {COMPANY}", style="bold")
        out.print("  Open either address, with no password, or run")
        out.print("  spine query --tenant demo '{ signals { nodes { severity title } } }'")
    out.print("\nYour own data: the tenant `local`", style="bold")
    out.print("  spine import FILE...")
    out.print(f"  spine token --tenant local --link    prints {sign_in.url}/#token=TOKEN")
    out.print("  The token also opens /graphql#token=TOKEN, or goes in `Authorization: Bearer`")
    out.print("\nCtrl-C stops everything.", style="dim")
