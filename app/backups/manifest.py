"""A backup is a folder. docs/backup.md gives its format."""

import hashlib
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from packaging.version import Version
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from app.settings import SecretName
from domain.errors import Invalid
from migrations.runner import known_revisions

MANIFEST, DUMP, SECRETS = "manifest.json", "database.dump", "secrets"
FORMAT_VERSION = 1


class _Heading(BaseModel):
    """What every later format keeps, so that this release can tell that it is later."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True
    )

    format: Literal["spine-backup"]
    format_version: int
    release: str = Field(pattern=r"^\d+(\.\d+)*((a|b|rc|\.dev|\.post)\d+)*$")


class Manifest(_Heading):
    taken_at: datetime
    database_revision: str
    postgres_major: int
    owner: str  # of the tables, whom some policies name
    sql_logins: int
    dump_sha256: str
    secrets: dict[SecretName, str]  # the SHA-256 of each one's file


def this_release() -> str:
    return version("spine-workspace")


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def open_backup(folder: Path) -> Manifest:
    """Refuses one that is damaged, or that this release could not serve."""
    try:
        manifest = _read((folder / MANIFEST).read_bytes())
        files = {folder / SECRETS / name: digest for name, digest in manifest.secrets.items()}
        for file, digest in {folder / DUMP: manifest.dump_sha256, **files}.items():
            if sha256_of(file) != digest:
                raise Invalid(f"{file} is damaged: its checksum is not the manifest's")
    except OSError as error:
        raise Invalid(f"cannot read {error.filename}: {error.strerror}") from None
    except ValidationError:
        raise Invalid(f"{folder / MANIFEST} is not the manifest of a Spine backup") from None
    return manifest


def _read(content: bytes) -> Manifest:
    heading = _Heading.model_validate_json(content)
    is_newer = Version(heading.release) > Version(this_release())
    if not is_newer and heading.format_version <= FORMAT_VERSION:
        manifest = Manifest.model_validate_json(content)
        if manifest.database_revision in known_revisions():
            return manifest
    raise Invalid(
        f"the backup is of a newer Spine ({heading.release}) than this one ({this_release()}): "
        "install that release or a later one to restore it"
    )
