"""A database whose owner is no superuser, and so is under row-level security too."""

from uuid import uuid4

from pydantic import SecretStr
from sqlalchemy import text

from app.cli.operator import upgrade
from app.deployment import Deployment
from domain.sql_views.logins import READERS
from models.roles import Role


async def deploy_with_plain_owner(stack):
    """No API or worker serves it."""
    deployment = await new_database(stack)
    await upgrade(deployment)
    return deployment


async def new_database(stack):
    """With no tables."""
    name = f"db_{uuid4().hex}"
    async with stack.owner.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as su:
        await su.execute(text(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD 'for-a-test'"))
        await su.execute(text(f"GRANT {', '.join(Role)}, {READERS} TO {name} WITH ADMIN OPTION"))
        await su.execute(text(f"CREATE DATABASE {name} OWNER {name}"))
    url = stack.deployment.owner_url.set(username=name, password="for-a-test", database=name)
    address = SecretStr(url.render_as_string(hide_password=False))
    return Deployment(stack.deployment.settings.model_copy(update={"database_url": address}))
