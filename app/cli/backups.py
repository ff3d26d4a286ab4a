"""`spine backup` and `spine restore`."""

from pathlib import Path

from app.backups.manifest import SECRETS, Manifest, open_backup
from app.backups.restoring import restore_backup
from app.backups.taking import take_backup
from app.cli.operator import explaining_database_errors, migrate_database
from app.cli.terminal import CommandError, out, plain, say
from app.deployment import deployed, has_server_urls
from app.local.home import Home
from app.local.servers import has_database
from app.settings import SECRET_NAMES, Settings


def back_up(settings: Settings, folder: Path) -> None:
    home = Home(settings.home)
    if not has_server_urls(settings) and not has_database(home):
        raise CommandError(f"{home.path} has no database. Set SPINE_HOME or SPINE_DATABASE_URL.")
    with deployed(settings, say) as deployment, explaining_database_errors():
        manifest = take_backup(deployment, folder)
    out.print(plain(f"{folder} holds the data as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC."))
    if manifest.secrets:
        say("It holds secrets too, and is not encrypted: keep it private.")
    for name in SECRET_NAMES:
        if name not in manifest.secrets:
            say(f"It does not hold SPINE_{name.upper()}: keep that safe yourself.")


def restore(settings: Settings, folder: Path) -> None:
    manifest = open_backup(folder)
    with deployed(settings, say) as deployment:
        with explaining_database_errors():
            restore_backup(deployment, folder, manifest)
        try:
            migrate_database(deployment)
        except CommandError as error:
            advice = "All the data is restored. Fix this, and then run `spine migrate`."
            raise CommandError(f"{advice} {error}") from error
    out.print(f"Restored the data as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
    _say_what_is_left(settings, folder, manifest)


def _say_what_is_left(settings: Settings, folder: Path, manifest: Manifest) -> None:
    for name in SECRET_NAMES:
        given = getattr(settings, name)
        if name not in manifest.secrets:
            say(f"The backup does not hold SPINE_{name.upper()}: set it as it was.")
        elif given and given.get_secret_value() != (folder / SECRETS / name).read_text():
            say(f"SPINE_{name.upper()} is not the backup's, which is in {folder / SECRETS / name}.")
    if manifest.sql_logins:
        say(f"Make the SQL logins ({manifest.sql_logins}) again, with `spine sql-logins create`.")
    say("Start Spine, and then run `spine doctor`.")
