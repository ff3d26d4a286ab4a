import re
import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from app.local.errors import LocalServerError
from app.local.home import Home


def test_a_secret_is_private_lasting_and_unique_to_its_name_and_home(tmp_path):
    secret = Home(tmp_path / "a").secret("signing")

    assert re.fullmatch(r"[\w-]{43}", secret)
    assert Home(tmp_path / "a").secret("signing") == secret
    assert stat.S_IMODE((tmp_path / "a/secrets/signing").stat().st_mode) == 0o600
    assert Home(tmp_path / "a").secret("other") != secret
    assert Home(tmp_path / "b").secret("signing") != secret


def test_racers_agree_on_a_secret(tmp_path):
    start = Barrier(8)

    def race(_):
        start.wait()
        return Home(tmp_path).secret("signing")

    with ThreadPoolExecutor(8) as pool:
        seen = set(pool.map(race, range(8)))

    assert seen == {file.read_text() for file in (tmp_path / "secrets").iterdir()}
    assert len(seen) == 1


def test_a_home_that_cannot_keep_a_secret_gets_advice(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(LocalServerError, match=r"jwt_secret.*Set SPINE_HOME"):
        Home(tmp_path / "file").secret("jwt_secret")
