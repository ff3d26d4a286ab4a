import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import asyncpg
import psutil
import pytest
import redis
from sqlalchemy import make_url

from app.local import postgres
from app.local.account import Account
from app.local.errors import LocalServerError
from app.local.home import Home
from app.local.layout import Layout
from app.local.programs import find_programs
from app.local.servers import local_servers
from tests.local.processes import all_end, descendants, python

OWNER = """
import pathlib, sys, time
from app.local.home import Home
from app.local.servers import local_servers
with local_servers(Home(pathlib.Path(sys.argv[1])), lambda _: None) as servers:
    print(servers.database_url)
    time.sleep(60)
"""


async def run(url, statement, **login):
    connection = await asyncpg.connect(url, **login)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="class")
def servers(home):
    """A class shares one start. A test outside any gets its own."""
    with local_servers(home, print) as servers:
        yield servers


class TestWhileTheyRun:
    async def test_the_database_is_durable_utf8_in_byte_order(self, servers):
        url = servers.database_url

        assert make_url(url).database == await run(url, "SELECT current_database()") == "spine"
        assert await run(url, "SHOW server_encoding") == "UTF8"
        assert await run(url, "SHOW fsync") == "on"
        assert await run(url, "SELECT 'Z' < 'a'")

    async def test_every_login_needs_its_password(self, servers):
        url = servers.database_url
        await run(url, "CREATE ROLE reader LOGIN PASSWORD 'right'")

        assert await run(url, "SELECT current_user", user="reader", password="right") == "reader"
        for user in ("reader", "postgres"):
            with pytest.raises(asyncpg.InvalidPasswordError):
                await run(url, "SELECT 1", user=user, password="wrong")
        assert redis.from_url(servers.redis_url).ping()
        with pytest.raises(redis.AuthenticationError):
            redis.Redis(unix_socket_path=servers.redis_url.partition("@")[2], retry=None).ping()

    def test_no_server_is_root_or_on_the_network(self, servers):
        processes = [psutil.Process(child.pid) for child in servers.children]

        assert len(processes) == 2
        assert all(0 not in process.uids() for process in processes)
        assert [process.net_connections("inet") for process in processes] == [[], []]

    async def test_a_second_user_attaches_and_leaves_the_servers_running(self, home, servers):
        with local_servers(home, print) as attached:
            assert attached.children == []
            assert attached.database_url == servers.database_url
            assert attached.redis_url == servers.redis_url

        assert await run(servers.database_url, "SELECT 1") == 1


async def test_a_stop_is_clean_despite_clients_and_the_next_start_has_the_data(home):
    with local_servers(home, print) as first:
        client = await asyncpg.connect(first.database_url)
        await client.execute("CREATE TABLE kept AS SELECT 7 AS number")
    client.terminate()
    assert [child.exit_code for child in first.children] == [0, 0]

    said = []
    with local_servers(home, said.append) as second:
        assert await run(second.database_url, "SELECT number FROM kept") == 7
    assert said == []


def test_a_server_that_cannot_start_shows_its_log(home):
    with local_servers(home, print):
        settings = home.path / "servers/postgres/postgresql.auto.conf"
    settings.write_text("wal_level = sideways\n")

    try:
        with pytest.raises(LocalServerError, match="sideways"), local_servers(home, print):
            pass
    finally:
        settings.write_text("")


def test_a_home_that_is_a_file_gets_advice(tmp_path):
    (tmp_path / "file").touch()

    starting = local_servers(Home(tmp_path / "file"), print)
    with pytest.raises(LocalServerError, match="Set SPINE_HOME"), starting:
        pass


@pytest.mark.slow
async def test_racers_share_one_set_of_servers_in_a_deep_oddly_named_home(open_folder, servers):
    path = open_folder / "Zoë's 100%, a?b" / ("deep" * 30)
    path.mkdir(parents=True)
    for folder in (path, path.parent):
        folder.chmod(0o755)

    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        starts = [local_servers(Home(path), print) for _ in range(3)]
        racers = list(pool.map(stack.enter_context, starts))

        assert sorted(len(racer.children) for racer in racers) == [0, 0, 2]
        for racer in racers:
            data = await run(racer.database_url, "SHOW data_directory")
            assert data == str(path / "servers/postgres")
            assert redis.from_url(racer.redis_url).incr("visits")
        assert redis.from_url(servers.redis_url).get("visits") is None


@pytest.mark.slow
async def test_a_deleted_home_starts_empty(tmp_path):
    home = Home(tmp_path / "home")
    with local_servers(home, print) as servers:
        await run(servers.database_url, "CREATE TABLE old ()")

    shutil.rmtree(home.path)

    with local_servers(home, print) as servers:
        assert await run(servers.database_url, "SELECT to_regclass('old')") is None


@pytest.mark.slow
@pytest.mark.parametrize("victims", ["parent", "everything"])
async def test_after_a_kill_nothing_stays_and_the_next_start_has_the_data(home, victims):
    with python(OWNER, home.path) as owner:
        url = owner.stdout.readline().strip()
        await run(url, f"CREATE TABLE {victims} AS SELECT 7 AS number")
        family = descendants(owner)
        if victims == "everything":
            for send in (psutil.Process.suspend, psutil.Process.kill):
                for process in reversed(family):
                    with suppress(psutil.NoSuchProcess):  # the statement's backend ends by itself
                        send(process)

    with local_servers(home, print) as servers:
        assert len(servers.children) == 2
        assert await run(servers.database_url, f"SELECT number FROM {victims}") == 7
        assert redis.from_url(servers.redis_url).ping()
        assert all_end(family)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_a_killed_server_that_nobody_reaps_does_not_block_the_next(home):
    with local_servers(home, print) as servers:
        killed = psutil.Process(servers.children[0].pid)
        backends = killed.children()
        killed.kill()
        assert all_end([killed, *backends])
        assert killed.status() == psutil.STATUS_ZOMBIE

        layout = Layout(home, Account.for_servers())
        programs = find_programs(layout.account, postgres.data_major(layout), print)
        with postgres.running(layout, programs):
            assert await run(servers.database_url, "SELECT 1") == 1
