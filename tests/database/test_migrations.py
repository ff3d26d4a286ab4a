import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from app.cli.operator import admit
from app.cli.terminal import CommandError
from models import metadata
from models.database import create_engine
from models.roles import Role
from tests.harness.operator import command
from tests.harness.plain_owner import deploy_with_plain_owner


def differences(connection):
    return compare_metadata(MigrationContext.configure(connection), metadata)


async def test_a_plain_owner_migrates_to_the_models_but_not_from_an_unknown_revision(stack):
    deployment = await deploy_with_plain_owner(stack)
    engine = create_engine(deployment.owner_url)
    async with engine.begin() as connection:
        drift = await connection.run_sync(differences)
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    await engine.dispose()

    assert drift == []
    for _ in range(2):
        assert await admit(deployment, "first", "operator", 1)
    await deployment.check_login(Role.API)
    with pytest.raises(CommandError, match=r"9999, is unknown to this release.*Install the"):
        await command(deployment, "migrate")
