"""Checks that need no server: settings, secrets and disk."""

import os
import shutil
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import partial

from pydantic import SecretStr
from redis.asyncio import Redis

from app.deployment import has_server_urls
from app.doctor.results import Result, Status, fault, ok, warning
from app.federation import outside_issuer, provider_flow
from app.gateway import gateway_of
from app.language import language_model_of
from app.local.home import Home
from app.settings import SECRET_NAMES, SecretName, Settings
from domain.connectors.vault import Vault
from domain.errors import Invalid
from domain.evidence.sealing import Signer
from domain.identity.tokens import Tokens

SETTINGS_ADVICE = "Correct it: docs/settings.md lists the settings."
_GIB = 1024**3
_LEAST_FREE, _AMPLE_FREE = _GIB, 5 * _GIB  # the write-ahead log alone can take 4
_VALIDATORS: dict[SecretName, Callable[[str], object]] = {
    "jwt_secret": Tokens,
    "signing_secret": Signer,
    "encryption_secret": Vault,
}


def check_settings(settings: Settings) -> list[Result]:
    problems = list(_unknown_variables())
    # With a secret of its own, so that the home is not asked to make one.
    trial = settings.model_copy(update={"encryption_secret": SecretStr("x" * 32)})
    idle_redis = Redis()
    for build in (
        gateway_of,
        language_model_of,
        outside_issuer,
        partial(provider_flow, redis=idle_redis),
    ):
        try:
            build(trial)
        except Invalid as error:
            problems.append(fault(str(error), SETTINGS_ADVICE))
    return problems or [ok("All are known and valid.")]


def _unknown_variables() -> Iterator[Result]:
    known = [f"SPINE_{name.upper()}" for name in Settings.model_fields]
    for name in sorted(os.environ):
        if name.upper().startswith("SPINE_") and name.upper().partition("__")[0] not in known:
            likely = get_close_matches(name.upper(), known, n=1, cutoff=0.8)
            advice = f"Did you mean {likely[0]}?" if likely else SETTINGS_ADVICE
            yield warning(f"{name} is not a setting, and is ignored.", advice)


def check_secrets(settings: Settings) -> list[Result]:
    problems = []
    for name in SECRET_NAMES:
        variable = f"SPINE_{name.upper()}"
        if secret := settings.find_secret(name):
            try:
                _VALIDATORS[name](secret)
            except Invalid:
                advice = "Make one with `openssl rand -hex 32`."
                problems.append(fault(f"{variable} is too short.", advice))
        elif has_server_urls(settings):
            message = f"{variable} is not set here, so each machine would make its own."
            problems.append(warning(message, "Set it, alike for every process that uses it."))
    folder = Home(settings.home).path / "secrets"
    if folder.exists() and folder.stat().st_mode & 0o077:
        problems.append(fault(f"Other users can enter {folder}.", f"Run `chmod 700 {folder}`."))
    return problems or [ok("Those in use are long enough, and private.")]


def check_disk(settings: Settings) -> list[Result]:
    data = Home(settings.home).path / "servers"
    if has_server_urls(settings) or not data.exists():
        return [Result(Status.SKIPPED, "Only a local database's disk can be seen from here.")]
    free = shutil.disk_usage(data).free
    message = f"{free / _GIB:,.1f} GB are free for {data.resolve()}."
    if free >= _AMPLE_FREE:
        return [ok(message)]
    advice = "Free some space, or keep less (docs/retention.md). A full disk stops PostgreSQL."
    return [(fault if free < _LEAST_FREE else warning)(message, advice)]
