"""The installation under examination, through connections that cannot write."""

from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

from sqlalchemy import URL

from app.databases import open_database
from app.deployment import Deployment
from models.database import Database


class Patient(NamedTuple):
    deployment: Deployment
    owner: Database


def read_only(url: URL) -> AbstractAsyncContextManager[Database]:
    return open_database(url, postgresql_readonly=True)
